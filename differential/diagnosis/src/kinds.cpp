#include "kinds.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "model/comparison.hpp"
#include "model/exact_input.hpp"
#include "oracle/codec.hpp"
#include "support/ordering.hpp"

namespace halfulp::diagnosis {
namespace {

oracle::Value input_value(const Format& from, const Operand& operand) {
  return exact_input({from, from}, operand).value;
}

Zone zone_of(const Conversion& conversion, const oracle::Magnitude& x, std::int64_t binade) {
  const Format& to = conversion.to;
  if (detail::is_float(conversion.from) && binade < detail::min_exponent(conversion.from))
    return Zone::source_subnormal;
  if (!detail::is_float(to)) {
    if (binade < 0) return Zone::below_least;
    return binade < to.mantissa_bits ? Zone::normal : Zone::overflow;
  }
  if (binade < detail::min_exponent(to) - (to.has_zero ? to.mantissa_bits : 0))
    return Zone::below_least;
  if (binade < detail::min_exponent(to)) return Zone::subnormal;
  if (binade > detail::max_exponent(to)) return Zone::overflow;
  return oracle::compare(x, oracle::max_magnitude(to)) > 0 ? Zone::just_above_max : Zone::normal;
}

}  // namespace

Position position_of(const Conversion& conversion, const Row& row) {
  const oracle::Value x = input_value(conversion.from, row.operand());
  if (x.kind == oracle::Value::Kind::nan) return {Zone::nan, x.negative};
  if (!x.is_finite()) return {Zone::infinity, x.negative};
  if (x.is_zero()) return {Zone::zero, x.negative};
  const std::int64_t binade = oracle::floor_log2(x.magnitude);
  const std::int64_t step =
      detail::is_float(conversion.to) ? oracle::step_exponent(conversion.to, binade) : 0;
  Conversion rounding = conversion;
  if (std::holds_alternative<const Terms*>(row.observation.input)) rounding.from = decimal;
  const Zone zone = zone_of(rounding, x.magnitude, binade);
  if (zone == Zone::overflow || binade < step - 1) return {zone, x.negative};
  const oracle::Quotient steps = oracle::count_steps(x.magnitude, step);
  const int versus_half = (steps.remainder << 1U).compare(steps.divisor);
  return {.zone = zone,
          .negative = x.negative,
          .is_exact = steps.remainder == 0,
          .is_tie = versus_half == 0,
          .is_past_half = versus_half > 0,
          .is_at_carry = (steps.whole & (steps.whole + 1)) == 0};
}

ErrorKind error_kind_of(const FaultModel& model, const Row& row) {
  const Format& to = model.conversion().to;
  const Result expected = model.predict(row.operand(), row.history).result;
  if (shows_value(row.observation, to, expected.bits))
    return row.observation.flags.value_or(expected.flags) == expected.flags ? ErrorKind::none
                                                                            : ErrorKind::flags;
  const auto bits = observed_bits(row.observation, to);
  if (!bits || !shows_a_code(row.observation, to)) return ErrorKind::no_code;
  if (detail::is_nan(to, *bits)) return ErrorKind::nan;
  if ((*bits ^ expected.bits) == detail::sign_bit(to)) return ErrorKind::sign;
  if (detail::is_infinite(to, *bits)) return ErrorKind::infinity;
  if (steps_between(to, *bits, expected.bits) == 1) return ErrorKind::neighbour;
  return to.has_zero && detail::code_of(to, *bits) == 0 ? ErrorKind::zero : ErrorKind::far;
}

std::string describe_kind(Zone zone, ErrorKind error) {
  constexpr std::array inputs = {"NaNs",
                                 "infinities",
                                 "zeros",
                                 "subnormal inputs",
                                 "values below the target's least",
                                 "values in the target's subnormal range",
                                 "values in the target's normal range",
                                 "values just above the target's largest",
                                 "values beyond the target's range"};
  constexpr std::array errors = {"of which the file contradicts itself",
                                 "with other flags",
                                 "that gave no code of the target",
                                 "that gave NaN",
                                 "that gave infinity",
                                 "with the wrong sign",
                                 "that gave zero",
                                 "that are one code off",
                                 "that are far off"};
  return std::string(inputs.at(static_cast<std::size_t>(zone))) + ' ' +
         errors.at(static_cast<std::size_t>(error));
}

Rows shuffled(Rows rows, std::size_t most) {
  // std::shuffle differs between libraries.
  std::mt19937_64 generator(1);
  most = std::min(most, rows.size());
  for (std::size_t i = 0; i < most; ++i)
    std::swap(rows[i], rows[i + generator() % (rows.size() - i)]);
  rows.resize(most);
  return rows;
}

Rows spread(const FaultModel& model, const Rows& rows, std::size_t most) {
  std::map<std::pair<Position, ErrorKind>, std::size_t> counts;
  Rows chosen = shuffled(rows, 32 * most);
  // The first of each kind, then the second of each, and so on.
  sort_by(chosen, [&](const Row* row) {
    return counts[{position_of(model.conversion(), *row), error_kind_of(model, *row)}]++;
  });
  chosen.resize(std::min(most, chosen.size()));
  return chosen;
}

bool is_smaller_input(const Format& from, const Operand& a, const Operand& b) {
  const oracle::Value x = input_value(from, a);
  const oracle::Value y = input_value(from, b);
  if (x.kind != y.kind) return x.kind < y.kind;
  const int order = oracle::compare(x.magnitude, y.magnitude);
  return order != 0 ? order < 0 : y.negative && !x.negative;
}

}  // namespace halfulp::diagnosis
