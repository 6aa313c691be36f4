#include "model/engine.hpp"

#include <array>

#include "halfulp/bulk.hpp"
#include "halfulp/scalar.hpp"
#include "halfulp/text.hpp"
#include "halfulp/arithmetic.hpp"
#include "halfulp/calculator.hpp"
#include "impl/elements.hpp"
#include "model/exact_input.hpp"

namespace halfulp {
namespace {

using Element = std::array<std::byte, sizeof(std::uint64_t)>;

/// Keeps the calculator of the last operation, since it is costly to make.
class OneCalculator {
 public:
  Result run(const Operation& operation, Operands operands, std::uint64_t index) {
    const auto& [op, conversion] = operation;
    if (!calculator_ || op != op_ || conversion.random != random_) calculator_.emplace(operation);
    op_ = op;
    random_ = conversion.random;
    std::array<Element, 3> in = {};
    for (std::size_t i = 0; const std::uint64_t bits : {operands.a, operands.b, operands.c})
      store_element(in.at(i++).data(), conversion.from.element_size(), 0, bits);
    Element out{};
    calculator_->compute(in[0].data(), in[1].data(), in[2].data(), out.data(), 1, index);
    return {load_element(out.data(), conversion.to.element_size(), 0)};
  }

 private:
  std::optional<Calculator> calculator_;
  Op op_ = Op::convert;
  Random random_;
};

}  // namespace

oracle::Answer ask_oracle(const Conversion& conversion, const Operand& operand) {
  const Conversion applied = operand.applied_to(conversion);
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input))
    return oracle::convert(applied, *bits, operand.index);
  const oracle::Exact exact = exact_input(applied, operand);
  oracle::Answer answer = oracle::convert_value(applied, exact.value, operand.index);
  answer.result.flags = merged(answer.result.flags, exact.flags);
  return answer;
}

Number number_of(const Conversion& conversion, const Operand& operand) {
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input))
    return Number::of(conversion.from, *bits);
  if (const auto* text = std::get_if<std::string_view>(&operand.input)) return Number::of(*text);
  return number_of(conversion, *std::get<const Terms*>(operand.input));
}

Engine oracle_engine(const Conversion& conversion) {
  return {"oracle",
          [conversion](const Operand& operand) { return ask_oracle(conversion, operand).result; }};
}

Engine scalar_engine(const Conversion& conversion) {
  return {"scalar", [conversion](const Operand& operand) {
            const Conversion applied = operand.applied_to(conversion);
            if (const auto* bits = std::get_if<std::uint64_t>(&operand.input))
              return convert(applied, *bits, operand.index);
            if (const auto* terms = std::get_if<const Terms*>(&operand.input))
              return compute({(*terms)->op, applied}, (*terms)->operands, operand.index);
            return convert_text(applied, std::get<std::string_view>(operand.input), operand.index);
          }};
}

Engine bulk_engine(const Conversion& conversion) {
  const auto run = [converter = Converter(conversion),
                    calculator = OneCalculator()](const Operand& operand) mutable {
    const Conversion& own = converter.conversion();
    if (const auto* terms = std::get_if<const Terms*>(&operand.input))
      return calculator.run({(*terms)->op, operand.applied_to(own)}, (*terms)->operands, operand.index);
    Element in{};
    Element out{};
    store_element(in.data(), own.from.element_size(), 0, std::get<std::uint64_t>(operand.input));
    if (operand.random) {
      Element random{};
      store_element(random.data(), detail::unsigned_integer(own.random.bits).element_size(), 0,
                    *operand.random);
      converter.convert_with_random(in.data(), out.data(), 1, random.data());
    } else {
      converter.convert(in.data(), out.data(), 1, operand.index);
    }
    return Result{load_element(out.data(), own.to.element_size(), 0)};
  };
  return {.name = "bulk", .run = run, .gives_flags = false};
}

std::vector<Engine> production_engines(const Conversion& conversion) {
  std::vector<Engine> engines = {scalar_engine(conversion)};
  if (conversion.from != decimal) engines.push_back(bulk_engine(conversion));
  return engines;
}

}  // namespace halfulp
