// Faults that choose the wrong neighbour, or mishandle the carry out of the mantissa.

#include "oracle/rounding.hpp"
#include "faults/fault_state.hpp"
#include "oracle/codec.hpp"

namespace halfulp {
namespace {

void ties_round_up(FaultState& a, int /*parameter*/) {
  const Rounding round = a.conversion.round;
  if (round == Rounding::rne || round == Rounding::rna || round == Rounding::rnz)
    a.result = a.result_under(a.input.negative ? Rounding::rnz : Rounding::rna);
}

void subnormal_rounding(FaultState& a, int round) {
  if (a.is_subnormal_in(a.to())) a.result = a.result_under(static_cast<Rounding>(round));
}

void subnormals_round_twice(FaultState& a, int /*parameter*/) {
  if (!a.is_subnormal_in(a.to())) return;
  oracle::Value first = a.input;
  first.magnitude = oracle::round_to_step(a.input, a.binade() - a.to().mantissa_bits, a.to(),
                                          oracle::rounding_rule(a.conversion, a.index))
                        .magnitude;
  a.result = a.exact_result(first);
}

void lowest_binade_rounds_up(FaultState& a, int /*parameter*/) {
  if (!a.to().has_zero && a.is_nonzero_number() && a.binade() == detail::min_exponent(a.to()))
    a.result = a.result_under(Rounding::raz);
}

void no_round_up_to_inf(FaultState& a, int /*parameter*/) {
  if (!a.result.flags.overflow || a.binade() > detail::max_exponent(a.to())) return;
  a.write(detail::max_code(a.to()), a.input.negative);
  a.result.flags = {.inexact = true};
}

/// Whether the result is the power of two above the input, or an overflow that stands for it.
bool has_carried(const FaultState& a) {
  if (!detail::is_float(a.to()) || !a.is_nonzero_number() || a.result.flags.invalid) return false;
  const oracle::Magnitude above = {1, a.binade() + 1};
  if (!a.result.flags.overflow)
    return oracle::compare(oracle::decode(a.to(), a.result.bits).magnitude, above) == 0;
  if (a.binade() != detail::max_exponent(a.to())) return false;
  const oracle::Rounded rounded =
      oracle::round_to_step(a.input, oracle::step_exponent(a.to(), a.binade()), a.to(),
                            oracle::rounding_rule(a.conversion, a.index));
  return oracle::compare(rounded.magnitude, above) == 0;
}

/// The target's least value has no half, and is spared.
void halve_if_carried(FaultState& a) {
  if (!a.to().has_zero || !has_carried(a) || detail::code_of(a.to(), a.result.bits) == 1) return;
  a.result.bits =
      oracle::encode(a.to(), {oracle::Value::Kind::finite, a.input.negative, {1, a.binade()}});
  a.result.flags.overflow = false;
}

void lost_subnormal_carry(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.to()) || a.is_subnormal_in(a.from())) halve_if_carried(a);
}

void stale_subnormal_flag(FaultState& a, int /*parameter*/) {
  if (a.follows_subnormal || a.is_subnormal_in(a.to()) || a.is_subnormal_in(a.from()))
    halve_if_carried(a);
}

enum class CarryFate : std::uint8_t { dropped, ored, refused };

void lost_carry(FaultState& a, int fate) {
  const Format& to = a.to();
  if (to.mantissa_bits == 0 || !has_carried(a) || a.binade() + 1 < detail::min_exponent(to)) return;
  const std::uint64_t mantissa = detail::ones(to.mantissa_bits);
  const auto field = static_cast<std::uint64_t>(a.binade() + to.bias);
  std::uint64_t code = field << to.mantissa_bits;
  if (static_cast<CarryFate>(fate) == CarryFate::ored) code |= mantissa + 1;
  if (static_cast<CarryFate>(fate) == CarryFate::refused) code |= mantissa;
  a.write(code & detail::code_mask(to),
          a.input.negative && (code != 0 || detail::has_negative_zero(to)));
  a.result.flags.overflow = false;
}

}  // namespace

std::vector<Fault> rounding_faults() {
  Fault stale = on_result("stale-subnormal-flag", "", stale_subnormal_flag,
                          "From the first subnormal of a buffer on, every value that rounds up to "
                          "a power of two gets half of that.");
  stale.depends_on_order = true;
  return {
      monotonic(on_result("ties-round-up", "", ties_round_up, "Ties round toward +infinity.")),
      monotonic(on_result("subnormal-rounding", "", subnormal_rounding,
                          "Subnormal results are truncated, whatever the mode.", Rounding::rtz)),
      monotonic(on_result("subnormal-rounding", "rne", subnormal_rounding,
                          "Subnormal results round to nearest even, whatever the mode.",
                          Rounding::rne)),
      monotonic(on_result("subnormal-rounding", "rna", subnormal_rounding,
                          "Subnormal results round to nearest with ties away, whatever the mode.",
                          Rounding::rna)),
      monotonic(on_result("subnormal-rounding", "raz", subnormal_rounding,
                          "Subnormal results round away from zero, whatever the mode.",
                          Rounding::raz)),
      on_result("subnormals-round-twice", "", subnormals_round_twice,
                "A subnormal result is first rounded to the precision of a normal one."),
      monotonic(on_result(
          "lowest-binade-rounds-up", "", lowest_binade_rounds_up,
          "In a target that has no zero, every value inside the lowest binade rounds up.")),
      monotonic(on_result(
          "no-round-up-to-inf", "", no_round_up_to_inf,
          "A value in the top binade stays finite when it should round up to an overflow.")),
      on_result("lost-subnormal-carry", "", lost_subnormal_carry,
                "A subnormal of either format that rounds up to a power of two gets half of that."),
      stale,
      on_result("lost-carry", "", lost_carry,
                "A carry out of the mantissa never reaches the exponent.", CarryFate::dropped),
      on_result("lost-carry", "or", lost_carry,
                "A carry out of the mantissa is ORed into the exponent, so an odd one loses it.",
                CarryFate::ored),
      on_result("lost-carry", "truncated", lost_carry,
                "A value is truncated if rounding would carry out of the mantissa.",
                CarryFate::refused),
  };
}

}  // namespace halfulp
