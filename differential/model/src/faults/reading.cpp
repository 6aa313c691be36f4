// Faults that make a converter start from another value than its input's.

#include <fmt/core.h>

#include <algorithm>

#include "faults/fault_state.hpp"
#include "format/validity.hpp"
#include "halfulp/catalogue.hpp"
#include "oracle/codec.hpp"

namespace halfulp {
namespace {

void ieee_top_exponent(Conversion& conversion) {
  for (Format* format : {&conversion.from, &conversion.to}) {
    Format ieee = *format;
    ieee.has_infinity = true;
    ieee.nan = NanEncoding::ieee;
    if (detail::is_float(ieee) && !format_defect(ieee)) *format = ieee;
  }
}

void specials_read_as_numbers(Conversion& conversion) {
  if (!detail::is_float(conversion.from)) return;
  conversion.from.has_infinity = false;
  conversion.from.nan = NanEncoding::none;
}

/// A scale of 2^s is the same as a bias that is lower by s.
void default_bias(Conversion& conversion) {
  for (Format* format : {&conversion.from, &conversion.to}) {
    if (!detail::is_float(*format)) continue;
    format->bias =
        (1 << (format->exponent_bits - 1)) - (format->nan == NanEncoding::neg_zero ? 0 : 1);
  }
}

void flush_input(Conversion& conversion) {
  Policy& policy = conversion.policy;
  policy.flush = detail::flushes_output(policy) ? Flush::both : Flush::input;
}

void reread(FaultState& a, std::uint64_t bits) {
  a.bits = bits;
  a.input = oracle::read_input(a.conversion, bits);
}

void input_bits_as_value(FaultState& a, int /*parameter*/) {
  if (detail::is_float(a.from())) a.input = oracle::decode(u64, a.bits);
}

void sign_leaks_into_exponent(FaultState& a, int /*parameter*/) {
  const std::uint64_t sign = detail::sign_bit(a.from());
  if (detail::is_float(a.from()) && (a.bits & sign) != 0) reread(a, a.bits | (sign >> 1U));
}

/// The test for infinity compares with what a saturating overflow would write.
void max_read_as_infinity(FaultState& a, int /*parameter*/) {
  if (!detail::is_float(a.from()) || !a.from().has_infinity) return;
  if (a.is_infinite()) {
    Format finite = a.from();
    finite.has_infinity = false;
    a.input = oracle::decode(finite, a.bits);
  } else if (detail::code_of(a.from(), a.bits) == detail::max_code(a.from())) {
    a.input = {oracle::Value::Kind::infinite, a.input.negative};
  }
}

void least_code_read_as_zero(FaultState& a, int /*parameter*/) {
  if (!a.from().has_zero && detail::code_of(a.from(), a.bits) == 0) a.input.magnitude = {};
}

void subnormals_not_normalised(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.from()) && detail::is_float(a.to()))
    a.input.magnitude.exponent += detail::min_exponent(a.to()) - detail::min_exponent(a.from());
}

void subnormals_read_as_normal(FaultState& a, int zero_too) {
  const bool is_hit = a.is_subnormal_in(a.from()) || (zero_too != 0 && a.input.is_zero());
  if (!is_hit || !detail::is_float(a.from())) return;
  Format normal = a.from();
  normal.has_zero = false;
  a.input = oracle::decode(normal, a.bits);
}

void subnormals_read_in_first_binade(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.from()))
    reread(a, a.bits | (std::uint64_t{1} << (a.from().mantissa_bits + a.from().padding_bits)));
}

void subnormals_halved(FaultState& a, int /*parameter*/) {
  if (a.is_subnormal_in(a.from())) --a.input.magnitude.exponent;
}

void cut_below(FaultState& a, std::int64_t step) {
  oracle::Magnitude& x = a.input.magnitude;
  if (x.denominator != 1U) {
    x = {oracle::count_steps(x, step).whole, step};
  } else if (step > x.exponent) {
    x.numerator >>= static_cast<unsigned>(step - x.exponent);
    x.exponent = step;
  }
}

/// A count of 0 stands for half of the element.
void lose_low_bits(FaultState& a, int count) {
  if (!detail::is_float(a.from()) || !a.is_nonzero_number()) return;
  if (count == 0) count = 4 * static_cast<int>(a.from().element_size()) - a.from().padding_bits;
  // To lose the half bit too is to truncate, which is a rounding mode.
  const int dropped =
      a.from().mantissa_bits - (detail::is_float(a.to()) ? a.to().mantissa_bits : 0);
  if (count > 0 && count < dropped)
    cut_below(a, oracle::step_exponent(a.from(), a.binade()) + count);
}

void keep_guard_bits(FaultState& a, int count) {
  if (!a.is_nonzero_number()) return;
  cut_below(a, (detail::is_float(a.to()) ? oracle::step_exponent(a.to(), a.binade()) : 0) - count);
}

void lost_subnormal_sticky(FaultState& a, int /*parameter*/) {
  if (detail::is_float(a.from()) && a.is_subnormal_in(a.to()))
    cut_below(a, detail::min_exponent(a.to()) - a.from().mantissa_bits);
}

std::uint64_t round_into(const Format& format, Rounding round, const FaultState& a) {
  return a.convert({decimal, format, round}, a.input).result.bits;
}

template <const Format& between>
void go_through(FaultState& a, int round) {
  if (!a.is_nonzero_number() || a.to() == between) return;
  a.input = oracle::decode(between, round_into(between, static_cast<Rounding>(round), a));
}

void one_sided_round_to_odd(FaultState& a, int /*parameter*/) {
  if (!a.is_nonzero_number()) return;
  const std::uint64_t truncated = round_into(f32, Rounding::rtz, a);
  const bool is_raised = round_into(f32, Rounding::rne, a) != truncated;
  a.input = oracle::decode(f32, is_raised ? truncated | 1U : truncated);
}

/// As x86 takes an oversized shift count.
void shift_wraps(FaultState& a, int modulus) {
  if (!a.is_nonzero_number() || !detail::is_float(a.to())) return;
  std::int64_t binade = a.binade();
  if (detail::is_float(a.from()))
    binade = std::max<std::int64_t>(binade, detail::min_exponent(a.from()));
  const std::int64_t shift = detail::min_exponent(a.to()) - binade;
  if (shift >= modulus) a.input.magnitude.exponent += shift - shift % modulus;
}

void add_lost_sticky_bits(std::vector<Fault>& faults) {
  constexpr std::string_view name = "lost-sticky-bits";
  faults.push_back(monotonic(
      on_input(name, "", lose_low_bits, "Rounding ignores the low half of the input's bits.")));
  for (int count = 1; count <= 4; ++count) {
    faults.push_back(monotonic(on_input(
        name, fmt::format("guard-{}", count), keep_guard_bits,
        fmt::format("Rounding sees only {} of the bits below the result's last.", count), count)));
  }
  for (int count = 1; count < f64.mantissa_bits; ++count) {
    faults.push_back(monotonic(on_input(
        name, std::to_string(count), lose_low_bits,
        fmt::format("Rounding ignores the lowest {} of the input's bits.", count), count)));
  }
}

template <const Format& between>
void add_detours(std::vector<Fault>& faults, std::string_view name) {
  const auto add = [&](const char* variant, const char* how, Rounding round) {
    faults.push_back(monotonic(on_input(name, variant, go_through<between>,
                                        fmt::format("The value is rounded twice, first to {}{}.",
                                                    name.substr(name.find('-') + 1), how),
                                        round)));
  };
  add("", "", Rounding::rne);
  add("rtz", " toward zero", Rounding::rtz);
  add("rna", " with ties away from zero", Rounding::rna);
}

}  // namespace

std::vector<Fault> reading_faults() {
  std::vector<Fault> faults = {
      monotonic(
          {"ieee-top-exponent", "",
           "The top exponent holds IEEE infinities and NaNs, in the source and in the target.",
           ieee_top_exponent}),
      monotonic({"specials-read-as-numbers", "",
                 "The source's NaN and infinity codes are read as ordinary numbers.",
                 specials_read_as_numbers}),
      monotonic(
          {"default-bias", "",
           "Each format has the usual bias for its exponent's width, as when a scale is ignored.",
           default_bias}),
      monotonic({"flush-input", "", "Subnormal inputs are read as zero.", flush_input}),
      on_input("sign-leaks-into-exponent", "", sign_leaks_into_exponent,
               "A negative input is read with its top exponent bit set."),
      on_input("max-read-as-infinity", "", max_read_as_infinity,
               "The source's largest value is read as infinity, and infinity as a number."),
      on_input("least-code-read-as-zero", "", least_code_read_as_zero,
               "The least code of a source that has no zero is read as zero."),
      monotonic(
          on_input("subnormals-not-normalised", "", subnormals_not_normalised,
                   "A subnormal input keeps exponent field 0, and its mantissa is only shifted.")),
      monotonic(on_input("subnormals-read-as-normal", "", subnormals_read_as_normal,
                         "A subnormal input is read with a leading one.")),
      monotonic(on_input("subnormals-read-as-normal", "zero", subnormals_read_as_normal,
                         "Zero and subnormal inputs are read with a leading one.", 1)),
      monotonic(on_input("subnormals-read-as-normal", "first-binade",
                         subnormals_read_in_first_binade,
                         "A subnormal input is read as if its exponent field were 1.")),
      monotonic(on_input("subnormals-halved", "", subnormals_halved,
                         "A subnormal input is read with an exponent that is one too low.")),
      on_input("bits-used-as-value", "input", input_bits_as_value,
               "The input's bits are converted as an unsigned integer."),
  };
  add_lost_sticky_bits(faults);
  add_detours<f64>(faults, "via-f64");
  add_detours<f32>(faults, "via-f32");
  add_detours<f16>(faults, "via-f16");
  add_detours<bf16>(faults, "via-bf16");
  faults.insert(
      faults.end(),
      {monotonic(
           on_input("one-sided-round-to-odd", "", one_sided_round_to_odd,
                    "The value is cut to f32, and made odd only if rne would have raised it.")),
       monotonic(on_input("shift-wraps", "", shift_wraps,
                          "The shift that makes a subnormal is taken modulo 64.", 64)),
       monotonic(on_input("shift-wraps", "32", shift_wraps,
                          "The shift that makes a subnormal is taken modulo 32.", 32)),
       monotonic(on_input(
           "lost-subnormal-sticky", "", lost_subnormal_sticky,
           "The bits that are shifted out to make a subnormal play no part in rounding."))});
  return faults;
}

}  // namespace halfulp
