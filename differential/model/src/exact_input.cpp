#include "model/exact_input.hpp"

#include "format/numeral.hpp"
#include "oracle/codec.hpp"
#include "oracle/text.hpp"

namespace halfulp {
namespace {

oracle::Exact exact_dot(const Conversion& conversion, const Terms& terms) {
  Conversion of_addend = conversion;
  of_addend.from = conversion.to;
  oracle::Exact sum{oracle::read_input(of_addend, terms.operands.c), {}};
  for (std::size_t i = 0; i < terms.a.size(); ++i) {
    const bool was_invalid = sum.flags.invalid;
    sum = oracle::exact_value(Op::fma, conversion.round, oracle::read_input(conversion, terms.a[i]),
                              oracle::read_input(conversion, terms.b[i]), sum.value);
    sum.flags.invalid = sum.flags.invalid || was_invalid;
  }
  return sum;
}

}  // namespace

oracle::Exact exact_input(const Conversion& conversion, const Operand& operand) {
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input))
    return {oracle::read_input(conversion, *bits), {}};
  if (const auto* text = std::get_if<std::string_view>(&operand.input))
    return {oracle::value_of(require_numeral(*text)), {}};
  const Terms& terms = *std::get<const Terms*>(operand.input);
  if (terms.op == Op::dot) return exact_dot(conversion, terms);
  const auto& [a, b, c] = terms.operands;
  return oracle::exact_value(terms.op, conversion.round, oracle::read_input(conversion, a),
                             oracle::read_input(conversion, b), oracle::read_input(conversion, c));
}

}  // namespace halfulp
