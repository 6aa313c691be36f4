#pragma once

// Where a format keeps its special codes. A "code" here is a magnitude: no sign and no padding.

#include <cstdint>

#include "halfulp/format.hpp"

namespace halfulp::detail {

HALFULP_INLINE std::uint64_t ones(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

HALFULP_INLINE bool is_float(const Format& format) { return format.kind == FormatKind::floating; }

HALFULP_INLINE bool has_nan(const Format& format) { return format.nan != NanEncoding::none; }

HALFULP_INLINE bool has_negative_zero(const Format& format) {
  return is_float(format) && format.is_signed && format.has_zero &&
         format.nan != NanEncoding::neg_zero;
}

HALFULP_INLINE std::uint64_t code_mask(const Format& format) {
  return ones(format.exponent_bits + format.mantissa_bits);
}

/// The sign's place in an element, or 0 in an unsigned format.
HALFULP_INLINE std::uint64_t sign_bit(const Format& format) {
  return format.is_signed ? (code_mask(format) + 1) << format.padding_bits : 0;
}

/// The bits of an element that are in use.
HALFULP_INLINE std::uint64_t used_bits(const Format& format) {
  return ones(format.width()) << format.padding_bits;
}

HALFULP_INLINE std::uint64_t code_of(const Format& format, std::uint64_t bits) {
  return (bits >> format.padding_bits) & code_mask(format);
}

/// Infinity if the format has it, and otherwise the largest finite value.
HALFULP_INLINE std::uint64_t top_code(const Format& format) {
  if (format.nan == NanEncoding::ieee) return code_mask(format) - ones(format.mantissa_bits);
  return code_mask(format) - (format.nan == NanEncoding::all_ones ? 1 : 0);
}

HALFULP_INLINE std::uint64_t max_code(const Format& format) {
  return top_code(format) - (format.has_infinity ? 1 : 0);
}

/// The exponent of the least normal value.
HALFULP_INLINE int min_exponent(const Format& format) {
  return (format.has_zero ? 1 : 0) - format.bias;
}

/// An integer has no exponent, so this is 0.
HALFULP_INLINE int max_exponent(const Format& format) {
  if (!is_float(format)) return 0;
  return static_cast<int>(max_code(format) >> format.mantissa_bits) - format.bias;
}

HALFULP_INLINE bool is_nan(const Format& format, std::uint64_t bits) {
  if (format.nan == NanEncoding::neg_zero) return (bits & used_bits(format)) == sign_bit(format);
  return code_of(format, bits) > top_code(format);
}

HALFULP_INLINE bool is_infinite(const Format& format, std::uint64_t bits) {
  return format.has_infinity && code_of(format, bits) == top_code(format);
}

/// Numbers the values of a format in rising order, without gaps. Both zeros have the same rank.
HALFULP_INLINE std::uint64_t rank_of(const Format& format, std::uint64_t bits) {
  if (!is_float(format)) return (bits ^ sign_bit(format)) & used_bits(format);
  const std::uint64_t code = code_of(format, bits);
  if (!format.is_signed) return code;
  const std::uint64_t origin = code_mask(format) + 1;
  return (bits & sign_bit(format)) == 0 ? origin + code : origin - code - (format.has_zero ? 0 : 1);
}

}  // namespace halfulp::detail
