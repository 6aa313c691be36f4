// Faults that write the wrong bits for NaN, infinity, zero or a finished result.

#include "faults/fault_state.hpp"
#include "halfulp/catalogue.hpp"
#include "oracle/codec.hpp"
#include "oracle/rounding.hpp"

namespace halfulp {
namespace {

enum class NanPayload : std::uint8_t { truncated, rounded, ignored };

void nan_to_inf(FaultState& a, int treatment) {
  const Format& to = a.to();
  if (!a.is_nan() || !to.has_infinity) return;
  const auto payload = static_cast<NanPayload>(treatment);
  const oracle::RoundingRule rule = payload == NanPayload::rounded
                                        ? oracle::rounding_rule(a.conversion, a.index)
                                        : oracle::RoundingRule{Rounding::rtz};
  // With an integer's parity, since a payload is a plain count.
  const oracle::Integer kept =
      oracle::round_to_step(a.input, -to.mantissa_bits, u64, rule).magnitude.numerator;
  if (kept == 0 || payload == NanPayload::ignored) {
    a.write(detail::top_code(to), a.input.negative);
  } else if (kept > detail::ones(to.mantissa_bits)) {
    a.write(0, !a.input.negative);
  }
}

enum class WrittenSign : std::uint8_t { kept, positive, negative };

bool is_written_negative(const FaultState& a, int sign) {
  return static_cast<WrittenSign>(sign) == WrittenSign::kept
             ? a.input.negative
             : static_cast<WrittenSign>(sign) == WrittenSign::negative;
}

void nan_saturates(FaultState& a, int sign) {
  if (a.is_nan() && detail::is_float(a.to()))
    a.write(detail::max_code(a.to()), is_written_negative(a, sign));
}

void nan_to_zero(FaultState& a, int sign) {
  if (a.is_nan()) a.write(0, is_written_negative(a, sign) && detail::has_negative_zero(a.to()));
}

void infinity_to_nan(FaultState& a, int /*parameter*/) {
  if (a.is_infinite()) a.result = a.exact_result(oracle::quiet_nan(a.input.negative));
}

void infinity_saturates(Conversion& conversion) { conversion.policy.infinity = OnInfinity::max; }

enum class Zeros : std::uint8_t { all, rounded, exact };

bool is_negative_zero(const FaultState& a, int which) {
  const auto zeros = static_cast<Zeros>(which);
  return detail::is_float(a.to()) && a.to().has_zero && a.input.negative && a.input.is_finite() &&
         !a.result.flags.overflow && detail::code_of(a.to(), a.result.bits) == 0 &&
         (zeros == Zeros::all || a.input.is_zero() == (zeros == Zeros::exact));
}

void negative_zero_is_nan(FaultState& a, int which) {
  if (is_negative_zero(a, which)) a.write(0, true);
}

void lost_zero_sign(FaultState& a, int which) {
  if (is_negative_zero(a, which)) a.write(0, false);
}

void lost_sign(FaultState& a, int /*parameter*/) {
  if (detail::is_float(a.to()) && !detail::is_nan(a.to(), a.result.bits))
    a.result.bits &= ~detail::sign_bit(a.to());
}

void result_bits_as_value(FaultState& a, int /*parameter*/) {
  if (detail::is_float(a.to())) a.result = a.exact_result(oracle::decode(u64, a.result.bits));
}

/// These results are constants, which the code casts where it should copy their bits.
void special_bits_as_value(FaultState& a, int parameter) {
  if (a.is_nonzero_number() || !detail::is_float(a.to())) return;
  if (a.is_nan() && a.to().nan == NanEncoding::ieee)
    a.write(detail::code_mask(a.to()), a.input.negative);
  result_bits_as_value(a, parameter);
}

void swapped_bytes(FaultState& a, int /*parameter*/) {
  std::uint64_t swapped = 0;
  for (std::size_t byte = 0; byte < a.to().element_size(); ++byte)
    swapped = (swapped << 8U) | ((a.result.bits >> (8 * byte)) & 0xffU);
  a.result.bits = swapped;
}

}  // namespace

std::vector<Fault> writing_faults() {
  return {
      on_result("nan-to-inf", "", nan_to_inf,
                "A NaN whose payload lies wholly in the dropped bits becomes infinity.",
                NanPayload::truncated),
      on_result("nan-to-inf", "rounded", nan_to_inf,
                "A NaN is rounded like a number, down to infinity or up into a zero.",
                NanPayload::rounded),
      on_result("nan-to-inf", "all", nan_to_inf, "Every NaN becomes infinity.",
                NanPayload::ignored),
      monotonic(on_result("nan-saturates", "", nan_saturates,
                          "NaN becomes the largest value, with its sign.", WrittenSign::kept)),
      monotonic(on_result("nan-saturates", "positive", nan_saturates,
                          "NaN becomes the largest value.", WrittenSign::positive)),
      monotonic(on_result("nan-saturates", "negative", nan_saturates,
                          "NaN becomes the most negative value.", WrittenSign::negative)),
      monotonic(
          on_result("nan-to-zero", "", nan_to_zero, "NaN becomes +0.", WrittenSign::positive)),
      monotonic(on_result("nan-to-zero", "signed", nan_to_zero, "NaN becomes zero, with its sign.",
                          WrittenSign::kept)),
      on_result("infinity-to-nan", "", infinity_to_nan, "An infinite input becomes NaN."),
      {"infinity-saturates", "",
       "An infinite input becomes the largest value, though overflow does not.",
       infinity_saturates},
      on_result("negative-zero-is-nan", "", negative_zero_is_nan,
                "Zero keeps a negative sign, in a target where that code is NaN.", Zeros::all),
      on_result("negative-zero-is-nan", "underflow", negative_zero_is_nan,
                "A negative value that rounds to zero keeps its sign, in a target where that code "
                "is NaN.",
                Zeros::rounded),
      on_result("negative-zero-is-nan", "input", negative_zero_is_nan,
                "An input of -0 keeps its sign, in a target where that code is NaN.", Zeros::exact),
      monotonic(
          on_result("lost-zero-sign", "", lost_zero_sign, "Every zero result is +0.", Zeros::all)),
      monotonic(on_result("lost-zero-sign", "underflow", lost_zero_sign,
                          "A negative value that rounds to zero becomes +0.", Zeros::rounded)),
      monotonic(on_result("lost-zero-sign", "input", lost_zero_sign, "An input of -0 becomes +0.",
                          Zeros::exact)),
      on_result("lost-sign", "", lost_sign, "Every result is positive."),
      on_result("bits-used-as-value", "", result_bits_as_value,
                "The result's bits are taken for an integer, and converted again."),
      on_result("bits-used-as-value", "specials", special_bits_as_value,
                "For zero, infinity and NaN, the result's bits are taken for an integer, and "
                "converted again."),
      on_result("swapped-bytes", "", swapped_bytes, "The result's bytes are in reverse order."),
  };
}

}  // namespace halfulp
