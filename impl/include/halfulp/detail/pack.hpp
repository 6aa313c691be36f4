#pragma once

// The scalar converter's last stages: apply the policy, and write the target's bits.

#include <cstdint>

#include "halfulp/conversion.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/detail/round.hpp"
#include "halfulp/detail/unpack.hpp"

namespace halfulp::detail {

HALFULP_INLINE std::uint64_t pack_code(const Format& to, bool negative, std::uint64_t code) {
  const bool keeps_sign = negative && (code != 0 || to.nan != NanEncoding::neg_zero);
  return (keeps_sign ? sign_bit(to) : 0) | (code << to.padding_bits);
}

/// A quiet NaN, or +max where the target has none.
HALFULP_INLINE std::uint64_t pack_nan(const Format& to, bool negative, std::uint64_t payload = 0) {
  switch (to.nan) {
    case NanEncoding::ieee:
      payload |= std::uint64_t{1} << 63;
      return pack_code(to, negative, top_code(to) | (payload >> (64 - to.mantissa_bits)));
    case NanEncoding::all_ones: return pack_code(to, negative, code_mask(to));
    case NanEncoding::neg_zero: return sign_bit(to);
    default: return pack_code(to, false, max_code(to));
  }
}

HALFULP_INLINE std::uint64_t pack_beyond(const Format& to, bool negative) {
  if (!to.has_infinity && has_nan(to)) return pack_nan(to, negative);
  return pack_code(to, negative, top_code(to));
}

HALFULP_INLINE bool truncates(Rounding round, bool negative) {
  return round == Rounding::rtz || round == (negative ? Rounding::rup : Rounding::rdn);
}

HALFULP_INLINE bool clamps_overflow(const Conversion& conversion, bool negative) {
  if (conversion.policy.overflow != OnOverflow::by_rounding) {
    return conversion.policy.overflow == OnOverflow::max;
  }
  return conversion.round == Rounding::rto || truncates(conversion.round, negative);
}

/// An unsigned target's answer to -infinity, or to a value that is negative even when rounded.
HALFULP_INLINE Result pack_below_zero(const Conversion& conversion, Category category) {
  const Format& to = conversion.to;
  const bool finite = category == Category::finite;
  bool clamps =
      finite ? clamps_overflow(conversion, true) : conversion.policy.infinity != OnInfinity::beyond;
  if (conversion.policy.negative == OnNegative::p3109) {
    clamps = finite && truncates(conversion.round, true);
  }
  const bool gives_zero = to.has_zero && (clamps || !has_nan(to));
  return {gives_zero ? 0 : pack_nan(to, false), {.invalid = true}};
}

HALFULP_INLINE Result pack_infinity(const Conversion& conversion, bool negative) {
  const Format& to = conversion.to;
  if (negative && !to.is_signed) return pack_below_zero(conversion, Category::infinite);
  const OnInfinity rule = conversion.policy.infinity;
  if (rule == OnInfinity::max || (rule == OnInfinity::infinity_or_max && !to.has_infinity)) {
    return {pack_code(to, negative, max_code(to)),
            {.inexact = to.has_infinity, .invalid = !to.has_infinity}};
  }
  return {pack_beyond(to, negative), {.invalid = !to.has_infinity}};
}

HALFULP_INLINE Result pack_overflow(const Conversion& conversion, bool negative) {
  const Format& to = conversion.to;
  if (negative && !to.is_signed) return pack_below_zero(conversion, Category::finite);
  return {clamps_overflow(conversion, negative) ? pack_code(to, negative, max_code(to))
                                                : pack_beyond(to, negative),
          {.inexact = true, .overflow = true}};
}

/// For a target with no zero.
HALFULP_INLINE Result pack_below_least(const Conversion& conversion, bool negative, bool tiny) {
  if (conversion.policy.below_least == OnBelowLeast::nan) {
    return {pack_nan(conversion.to, negative), {.invalid = true}};
  }
  return {pack_code(conversion.to, negative, 0), {.inexact = true, .underflow = tiny}};
}

HALFULP_INLINE bool is_tiny(const Conversion& conversion, std::uint64_t index, const Unpacked& x) {
  const Format& to = conversion.to;
  const int binades_below = min_exponent(to) - x.exponent;
  if (binades_below != 1 || conversion.policy.tininess == Tininess::before) {
    return binades_below > 0;
  }
  // Only the last step under the least normal can round up out of being tiny.
  const Fixed unbounded = shift_right(x.significand, 63 - to.mantissa_bits);
  const bool odd = to.mantissa_bits > 0 || !to.has_zero;
  return unbounded.whole != ones(to.mantissa_bits + 1) ||
         !carries(conversion, index, unbounded, x.negative, odd);
}

HALFULP_INLINE Result pack_finite(const Conversion& conversion, std::uint64_t index,
                                  const Unpacked& x) {
  const Format& to = conversion.to;
  const bool unheld_sign = x.negative && !to.is_signed;
  if (unheld_sign && !to.has_zero) return pack_below_zero(conversion, Category::finite);
  if (x.exponent > max_exponent(to) && x.exponent >= min_exponent(to)) {
    return pack_overflow(conversion, x.negative);
  }
  const int binade = x.exponent - min_exponent(to);
  const bool tiny = is_tiny(conversion, index, x);
  if (binade < 0 && !to.has_zero) return pack_below_least(conversion, x.negative, tiny);
  if (tiny && flushes_output(conversion.policy)) {
    return {pack_code(to, x.negative, 0), {.inexact = true, .underflow = true}};
  }

  // The leading bit of a normal significand lands in the exponent field and adds one to it.
  const Fixed scaled =
      shift_right(x.significand, 63 - to.mantissa_bits - (binade < 0 ? binade : 0));
  const auto field = static_cast<std::uint64_t>(binade < 0 ? 0 : binade) - (to.has_zero ? 0 : 1);
  const std::uint64_t lower = (field << to.mantissa_bits) + scaled.whole;
  const std::uint64_t code =
      lower + (carries(conversion, index, scaled, x.negative, (lower & 1) != 0) ? 1 : 0);
  if (code > max_code(to) || code < lower || (unheld_sign && code != 0)) {
    return pack_overflow(conversion, x.negative);
  }
  const bool inexact = is_inexact(scaled);
  return {pack_code(to, x.negative, code), {.inexact = inexact, .underflow = tiny && inexact}};
}

HALFULP_INLINE Result pack_float(const Conversion& conversion, std::uint64_t index, Unpacked x) {
  const Format& to = conversion.to;
  if (!to.is_signed && conversion.policy.negative == OnNegative::abs) x.negative = false;
  switch (x.category) {
    case Category::finite: return pack_finite(conversion, index, x);
    case Category::infinite: return pack_infinity(conversion, x.negative);
    case Category::zero:
      if (!to.has_zero) return pack_below_least(conversion, false, true);
      return {pack_code(to, x.negative, 0)};
    default:
      return {pack_nan(to, x.negative, x.significand.whole),
              {.invalid = x.category == Category::signalling_nan || !has_nan(to)}};
  }
}

HALFULP_INLINE std::uint64_t twos_complement(const Format& to, bool negative,
                                             std::uint64_t magnitude) {
  return (negative ? 0 - magnitude : magnitude) & used_bits(to);
}

HALFULP_INLINE Result pack_integer(const Conversion& conversion, std::uint64_t index,
                                   const Unpacked& x) {
  const Format& to = conversion.to;
  if (x.category == Category::zero) return {};
  if (x.category != Category::finite && x.category != Category::infinite) {
    return {0, {.invalid = true}};
  }
  const std::uint64_t limit = x.negative ? sign_bit(to) : code_mask(to);
  if (x.category == Category::finite && x.exponent < 64) {
    const Fixed scaled = shift_right(x.significand, 63 - x.exponent);
    const bool up = carries(conversion, index, scaled, x.negative, (scaled.whole & 1) != 0);
    if (up ? scaled.whole < limit : scaled.whole <= limit) {
      return {twos_complement(to, x.negative, scaled.whole + (up ? 1 : 0)),
              {.inexact = conversion.policy.integer_inexact && is_inexact(scaled)}};
    }
  }
  return {twos_complement(to, x.negative, limit), {.invalid = true}};
}

HALFULP_INLINE Result pack(const Conversion& conversion, std::uint64_t index, const Unpacked& x) {
  return is_float(conversion.to) ? pack_float(conversion, index, x)
                                 : pack_integer(conversion, index, x);
}

}  // namespace halfulp::detail
