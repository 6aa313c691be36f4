#include "model/subject.hpp"

namespace halfulp {

std::vector<std::uint64_t> results_of(Subject& subject, std::span<const Terms> cases,
                                      std::uint64_t first_index, const CallConditions& conditions) {
  if (cases.empty()) return {};
  const Op op = cases.front().op;
  std::vector<std::vector<std::uint64_t>> columns;
  const auto add = [&](const auto& operand_of) {
    std::ranges::transform(cases, columns.emplace_back(cases.size()).begin(), operand_of);
  };
  if (op == Op::dot) {
    for (const auto list : {&Terms::a, &Terms::b}) {
      for (std::size_t i = 0; i < cases.front().a.size(); ++i)
        add([&](const Terms& terms) { return (terms.*list).at(i); });
    }
  } else {
    add([](const Terms& terms) { return terms.operands.a; });
    if (operand_count(op) > 1) add([](const Terms& terms) { return terms.operands.b; });
  }
  if (operand_count(op) > 2) add([](const Terms& terms) { return terms.operands.c; });
  return subject.apply({columns.begin(), columns.end()}, first_index, conditions);
}

}  // namespace halfulp
