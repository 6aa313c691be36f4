#include "model/exact_input.hpp"

#include "format/numeral.hpp"
#include "oracle/dot.hpp"
#include "oracle/text.hpp"

namespace halfulp {

oracle::Exact exact_input(const Conversion& conversion, const Operand& operand) {
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input))
    return {oracle::read_input(conversion, *bits), {}};
  if (const auto* text = std::get_if<std::string_view>(&operand.input))
    return {oracle::value_of(require_numeral(*text)), {}};
  const Terms& terms = *std::get<const Terms*>(operand.input);
  if (terms.op == Op::dot)
    return oracle::exact_dot(conversion, {terms.a, terms.b, terms.operands.c});
  const auto& [a, b, c] = terms.operands;
  return oracle::exact_value(terms.op, conversion.round, oracle::read_input(conversion, a),
                             oracle::read_input(conversion, b), oracle::read_input(conversion, c));
}

}  // namespace halfulp
