#include "model/neighbours.hpp"

#include <cmath>

#include "format/numeral.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/codec.hpp"
#include "oracle/text.hpp"

namespace halfulp {

// Not rtz, which would stop an overflow at max.
Conversion to_lower_neighbour(Conversion conversion) {
  conversion.round = Rounding::sra;
  conversion.random = Random::fixed(1, 0);
  return conversion;
}

Conversion to_upper_neighbour(Conversion conversion) {
  conversion.round = Rounding::raz;
  conversion.random = {};
  return conversion;
}

Chance chance_in(const Format& to, std::uint64_t lower, bool negative, int binade,
                 double fraction) {
  const std::uint64_t code = detail::code_of(to, lower);
  Chance chance{fraction, negative, (code & 1U) != 0, Chance::Zone::normal, binade};
  if (!detail::is_float(to)) return chance;
  const std::uint64_t mantissa = detail::ones(to.mantissa_bits);
  if (binade < detail::min_exponent(to)) {
    chance.zone = Chance::Zone::subnormal;
  } else if ((code & mantissa) == mantissa || code == detail::max_code(to)) {
    chance.zone = Chance::Zone::carry;
  }
  return chance;
}

Neighbours neighbours_of(const Conversion& conversion, const Operand& operand) {
  const auto* bits = std::get_if<std::uint64_t>(&operand.input);
  const oracle::Value x =
      bits != nullptr
          ? oracle::read_input(conversion, *bits)
          : oracle::value_of(require_numeral(std::get<std::string_view>(operand.input)));
  const oracle::Answer lower = oracle::convert_value(to_lower_neighbour(conversion), x);
  const oracle::Answer upper = oracle::convert_value(to_upper_neighbour(conversion), x);
  Neighbours neighbours{lower.result, upper.result, {}};
  if (lower.result.bits == upper.result.bits || lower.open_case != oracle::OpenCase::none)
    return neighbours;

  const Format& to = conversion.to;
  const std::int64_t binade = oracle::floor_log2(x.magnitude);
  // A flushed value may still round up to the least normal one, but not by its fraction.
  if (detail::is_float(to) && binade < detail::min_exponent(to) &&
      detail::flushes_output(conversion.policy))
    return neighbours;
  constexpr int fraction_bits = 53;
  const std::int64_t step = detail::is_float(to) ? oracle::step_exponent(to, binade) : 0;
  const oracle::Integer fraction =
      binade < step - fraction_bits ? oracle::Integer(0)
                                    : oracle::count_steps(x.magnitude, step - fraction_bits).whole &
                                          detail::ones(fraction_bits);
  neighbours.chance = chance_in(
      to, lower.result.bits, x.negative, static_cast<int>(std::max(binade, step - 1)),
      std::ldexp(static_cast<double>(fraction.convert_to<std::uint64_t>()), -fraction_bits));
  return neighbours;
}

}  // namespace halfulp
