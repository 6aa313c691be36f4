#pragma once

// The scalar converter's first stage: a bit pattern becomes a sign, an exponent and a significand.

#include <cstdint>

#include "halfulp/conversion.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp::detail {

/// A fixed-point number with 128 bits after the point. The lowest bit of `rest` is sticky: it is
/// set if any lower bit was. That is enough for 64 random bits, a half bit and exactness.
struct Fixed {
  std::uint64_t whole = 0;
  std::uint64_t fraction = 0;
  std::uint64_t rest = 0;
};

enum class Category : std::uint8_t { zero, finite, infinite, quiet_nan, signalling_nan };

struct Unpacked {
  Category category = Category::zero;
  bool negative = false;
  /// A finite magnitude is significand * 2^(exponent - 63), and the top bit of `whole` is set.
  int exponent = 0;
  /// For a NaN, `whole` holds the payload, aligned to the top.
  Fixed significand = {};
};

HALFULP_INLINE int leading_zeros(std::uint64_t nonzero) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
  return __builtin_clzll(nonzero);
#else
  int count = 0;
  for (int step = 32; step > 0; step /= 2) {
    if ((nonzero << count) >> (64 - step) == 0) count += step;
  }
  return count;
#endif
}

/// Unpacks magnitude * 2^scale.
HALFULP_INLINE Unpacked normalise(bool negative, std::uint64_t magnitude, int scale) {
  if (magnitude == 0) return {Category::zero, negative};
  const int shift = leading_zeros(magnitude);
  return {Category::finite, negative, scale + 63 - shift, {magnitude << shift}};
}

HALFULP_INLINE Unpacked unpack_nan(const Format& format, bool negative, std::uint64_t code) {
  if (format.nan == NanEncoding::neg_zero) return {Category::quiet_nan};
  if (format.nan == NanEncoding::all_ones) return {Category::quiet_nan, negative};
  const std::uint64_t payload = code << (64 - format.mantissa_bits);
  return {(payload >> 63) != 0 ? Category::quiet_nan : Category::signalling_nan,
          negative,
          0,
          {payload}};
}

HALFULP_INLINE Unpacked unpack(const Format& format, std::uint64_t bits, const Policy& policy) {
  const bool negative = (bits & sign_bit(format)) != 0;
  if (!is_float(format))
    return normalise(negative, (negative ? 0 - bits : bits) & used_bits(format), 0);

  const std::uint64_t code = code_of(format, bits);
  if (is_nan(format, bits)) return unpack_nan(format, negative, code);
  if (is_infinite(format, bits)) return {Category::infinite, negative};

  const int precision = format.mantissa_bits;
  const auto field = static_cast<int>(code >> precision);
  if (field == 0 && format.has_zero) {
    return normalise(negative, flushes_input(policy) ? 0 : code, min_exponent(format) - precision);
  }
  const std::uint64_t significand = (code << (63 - precision)) | (std::uint64_t{1} << 63);
  return {Category::finite, negative, field - format.bias, {significand}};
}

}  // namespace halfulp::detail
