#include "profiles/faults.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "format/strings.hpp"
#include "format/validity.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/codec.hpp"
#include "oracle/convert.hpp"

namespace halfulp {
namespace {

using oracle::Value;

bool is_nonzero_number(const Value& x) { return x.is_finite() && !x.is_zero(); }

std::uint64_t with_code(const Format& format, bool negative, std::uint64_t code) {
  return (negative ? detail::sign_bit(format) : 0) | (code << format.padding_bits);
}

/// Every format is given IEEE infinities and NaNs, in both directions.
void ieee_top_exponent(Conversion& conversion) {
  for (Format* format : {&conversion.from, &conversion.to}) {
    Format ieee = *format;
    ieee.has_infinity = true;
    ieee.nan = NanEncoding::ieee;
    if (detail::is_float(ieee) && !format_defect(ieee)) *format = ieee;
  }
}

/// Everything below 2^(emax+1) stays finite.
void no_round_up_to_inf(const Conversion& conversion, const Value& input, Result& result) {
  const Format& to = conversion.to;
  if (result.flags.overflow && oracle::floor_log2(input.magnitude) <= detail::max_exponent(to)) {
    result = {with_code(to, input.negative, detail::max_code(to)), {.inexact = true}};
  }
}

/// A subnormal of either format that rounds up to a power of two gets half of that. The target's
/// least value has no half, and is spared.
void lost_subnormal_carry(const Conversion& conversion, const Value& input, Result& result) {
  const Format& to = conversion.to;
  if (!detail::is_float(to) || !to.has_zero || !is_nonzero_number(input) || result.flags.overflow ||
      result.flags.invalid)
    return;
  const std::int64_t binade = oracle::floor_log2(input.magnitude);
  const bool is_subnormal =
      binade < detail::min_exponent(to) ||
      (detail::is_float(conversion.from) && binade < detail::min_exponent(conversion.from));
  const bool has_carried =
      oracle::compare(oracle::decode(to, result.bits).magnitude, {1, binade + 1}) == 0;
  if (is_subnormal && has_carried && detail::code_of(to, result.bits) > 1) {
    result.bits = oracle::encode(to, {Value::Kind::finite, input.negative, {1, binade}});
  }
}

/// The shift that makes a subnormal is taken modulo 64, as x86 takes an oversized shift count.
void shift_wraps(const Conversion& conversion, Value& input) {
  if (!is_nonzero_number(input) || !detail::is_float(conversion.to)) return;
  std::int64_t binade = oracle::floor_log2(input.magnitude);
  if (detail::is_float(conversion.from))
    binade = std::max<std::int64_t>(binade, detail::min_exponent(conversion.from));
  const std::int64_t shift = detail::min_exponent(conversion.to) - binade;
  if (shift >= 64) input.magnitude.exponent += shift - shift % 64;
}

/// Overflow writes the IEEE infinity pattern, in a format where that is a finite number.
void ieee_infinity_pattern(const Conversion& conversion, const Value& input, Result& result) {
  const Format& to = conversion.to;
  if (result.flags.overflow && detail::is_nan(to, result.bits)) {
    result.bits =
        with_code(to, input.negative, detail::code_mask(to) - detail::ones(to.mantissa_bits));
  }
}

/// On the way through f32, a value is rounded to odd only if rne would have raised its magnitude.
void one_sided_round_to_odd(const Conversion& /*conversion*/, Value& input) {
  if (!is_nonzero_number(input)) return;
  const auto through = [&](Rounding round) {
    return oracle::convert_value({decimal, f32, round}, input).result.bits;
  };
  const std::uint64_t truncated = through(Rounding::rtz);
  input = oracle::decode(f32, through(Rounding::rne) == truncated ? truncated : truncated | 1);
}

constexpr auto faults = std::to_array<Fault>({
    {.name = "ieee-top-exponent", .change_conversion = ieee_top_exponent},
    {.name = "one-sided-round-to-odd", .change_input = one_sided_round_to_odd},
    {.name = "shift-wraps", .change_input = shift_wraps},
    {.name = "no-round-up-to-inf", .change_result = no_round_up_to_inf},
    {.name = "lost-subnormal-carry", .change_result = lost_subnormal_carry},
    {.name = "ieee-infinity-pattern", .change_result = ieee_infinity_pattern},
});

}  // namespace

std::span<const Fault> all_faults() { return faults; }

const Fault& find_fault(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Fault& fault : faults) {
    if (fault.name == name) return fault;
    names.push_back(fault.name);
  }
  throw std::invalid_argument("unknown fault " + quote(name) + "; use one of " + join(names));
}

}  // namespace halfulp
