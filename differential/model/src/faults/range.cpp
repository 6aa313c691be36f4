// Faults with values that are too large or too small for the target's exponent.

#include "faults/fault_state.hpp"
#include "oracle/codec.hpp"
#include "oracle/rounding.hpp"

namespace halfulp {
namespace {

void flush_output(Conversion& conversion) {
  Policy& policy = conversion.policy;
  policy.flush = detail::flushes_input(policy) ? Flush::both : Flush::output;
}

void write_zero(FaultState& a) {
  a.write(0, a.input.negative && detail::has_negative_zero(a.to()));
  a.result.flags = {.inexact = true, .underflow = true};
}

void flush_subnormal_code(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.to()) && !a.result.flags.invalid &&
      detail::code_of(a.to(), a.result.bits) <= detail::ones(a.to().mantissa_bits))
    write_zero(a);
}

void underflow_check_before_rounding(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.to()) && a.binade() < detail::min_exponent(a.to()) - a.to().mantissa_bits)
    write_zero(a);
}

void overflow_ignores_mode(Conversion& conversion) {
  OnOverflow& overflow = conversion.policy.overflow;
  if (overflow == OnOverflow::by_rounding) overflow = OnOverflow::beyond;
}

void saturates_to_nan(Conversion& conversion) {
  if (conversion.to.nan != NanEncoding::all_ones || !detail::is_float(conversion.to)) return;
  Policy& policy = conversion.policy;
  if (policy.overflow != OnOverflow::max || conversion.to.has_infinity) return;
  policy.overflow = OnOverflow::beyond;
  policy.infinity = OnInfinity::beyond;
}

void range_check_before_rounding(FaultState& a, int /*parameter*/) {
  if (detail::is_float(a.to()) && a.is_nonzero_number() &&
      a.binade() >= detail::max_exponent(a.to()) &&
      oracle::compare(a.input.magnitude, oracle::max_magnitude(a.to())) > 0)
    a.result = a.result_under(Rounding::raz);
}

/// The input in whole steps of 2^step, as the conversion rounds. It must fit in 64 bits.
std::uint64_t rounded_steps(const FaultState& a, std::int64_t step) {
  const oracle::Rounded rounded =
      oracle::round_to_step(a.input, step, a.to(), oracle::rounding_rule(a.conversion, a.index));
  return (rounded.magnitude.numerator & detail::ones(64)).convert_to<std::uint64_t>();
}

/// One shift both makes the subnormal and drops the source's extra precision.
void whole_shift_wraps(FaultState& a, int modulus) {
  if (!detail::is_float(a.from()) || !a.is_subnormal_in(a.to())) return;
  const std::int64_t last_bit = oracle::step_exponent(a.from(), a.binade());
  const std::int64_t shift = oracle::step_exponent(a.to(), a.binade()) - last_bit;
  if (shift < modulus) return;
  const std::uint64_t code = rounded_steps(a, last_bit + shift % modulus);
  a.write(code & detail::ones(a.to().width()),
          a.input.negative && (code != 0 || detail::has_negative_zero(a.to())));
}

// How far a wrapping exponent goes.
constexpr int into_sign = 1;
constexpr int when_small = 2;
constexpr int for_specials = 4;

/// Exponent fields of all zeros and all ones stay so, and the second spills like any other.
void wrap_special_exponent(FaultState& a) {
  const Format& to = a.to();
  if (a.input.is_finite()) {
    oracle::Value shifted = a.input;
    shifted.magnitude.exponent += detail::min_exponent(to) - detail::min_exponent(a.from());
    a.result = a.exact_result(shifted);
    return;
  }
  const auto payload =
      oracle::count_steps(a.input.magnitude, -to.mantissa_bits).whole.convert_to<std::uint64_t>();
  a.write((detail::code_mask(to) - detail::ones(to.mantissa_bits)) | payload, true);
}

void exponent_wraps(FaultState& a, int reach) {
  const Format& to = a.to();
  if (!detail::is_float(to) || a.input.is_zero()) return;
  if ((reach & for_specials) != 0 && (!a.input.is_finite() || a.is_subnormal_in(a.from()))) {
    wrap_special_exponent(a);
    return;
  }
  if (!a.input.is_finite()) return;
  const bool is_small = (reach & when_small) != 0 && a.binade() < detail::min_exponent(to);
  if (!is_small && !a.result.flags.overflow) return;
  // The leading one of the significand adds 1 to the exponent field.
  const auto field = static_cast<std::uint64_t>(a.binade() + to.bias - 1);
  const std::uint64_t code =
      (field << to.mantissa_bits) + rounded_steps(a, a.binade() - to.mantissa_bits);
  a.write(code & ((reach & into_sign) != 0 ? detail::ones(to.width()) : detail::code_mask(to)),
          a.input.negative);
}

void exponent_clamps(FaultState& a, int when_large_too) {
  const Format& to = a.to();
  if (!detail::is_float(to) || !a.is_nonzero_number()) return;
  const bool is_small = a.binade() < detail::min_exponent(to);
  if (!is_small && (when_large_too == 0 || !a.result.flags.overflow)) return;
  const std::uint64_t mantissa = detail::ones(to.mantissa_bits);
  const std::uint64_t field = is_small ? 0 : detail::code_mask(to) - mantissa;
  a.write(field | (rounded_steps(a, a.binade() - to.mantissa_bits) & mantissa), a.input.negative);
}

void ieee_infinity_pattern(FaultState& a, int for_infinity_too) {
  const bool is_hit = a.result.flags.overflow || (for_infinity_too != 0 && a.is_infinite());
  if (is_hit && detail::is_float(a.to()) && detail::is_nan(a.to(), a.result.bits))
    a.write(detail::code_mask(a.to()) - detail::ones(a.to().mantissa_bits), a.input.negative);
}

}  // namespace

std::vector<Fault> range_faults() {
  return {
      monotonic(
          {"flush-output", "", "Results below the least normal value become zero.", flush_output}),
      monotonic(
          on_result("flush-output", "rounded", flush_subnormal_code,
                    "A result that is still subnormal once it is rounded to a code becomes zero.")),
      monotonic(
          on_result("underflow-check-before-rounding", "", underflow_check_before_rounding,
                    "A value below the least subnormal becomes zero, even if it should round up.")),
      on_result("shift-wraps", "whole-64", whole_shift_wraps,
                "The one shift from the input's significand to a subnormal is taken modulo 64.",
                64),
      on_result("shift-wraps", "whole-32", whole_shift_wraps,
                "The one shift from the input's significand to a subnormal is taken modulo 32.",
                32),
      monotonic({"overflow-ignores-mode", "",
                 "Overflow gives infinity or NaN even in the modes that should stop at the largest "
                 "value.",
                 overflow_ignores_mode}),
      monotonic({"saturates-to-nan", "",
                 "Saturation writes the highest code, which is NaN in this target.",
                 saturates_to_nan}),
      monotonic(on_result(
          "range-check-before-rounding", "", range_check_before_rounding,
          "Anything above the largest value overflows, even if it should round down to it.")),
      on_result("exponent-wraps", "", exponent_wraps,
                "The exponent is never range-checked, so it wraps around and spills into the sign, "
                "as infinity's does.",
                into_sign | when_small | for_specials),
      on_result("exponent-wraps", "finite", exponent_wraps,
                "A number's exponent is not range-checked, so it wraps around and spills into the "
                "sign.",
                into_sign | when_small),
      on_result("exponent-wraps", "masked", exponent_wraps,
                "A number's exponent is not range-checked, so it wraps around in its field.",
                when_small),
      on_result("exponent-wraps", "high", exponent_wraps,
                "An exponent that is too high wraps around and spills into the sign.", into_sign),
      on_result("exponent-wraps", "high-masked", exponent_wraps,
                "An exponent that is too high wraps around in its field."),
      on_result("exponent-clamps", "", exponent_clamps,
                "An exponent out of range is clamped to its field, and the mantissa is kept.", 1),
      on_result("exponent-clamps", "low", exponent_clamps,
                "An exponent that is too low is written as 0, and the mantissa is kept."),
      on_result("ieee-infinity-pattern", "", ieee_infinity_pattern,
                "Overflow writes the IEEE infinity pattern, which is a number in this target."),
      on_result("ieee-infinity-pattern", "infinity", ieee_infinity_pattern,
                "Overflow and infinity write the IEEE infinity pattern, which is a number in this "
                "target.",
                1),
  };
}

}  // namespace halfulp
