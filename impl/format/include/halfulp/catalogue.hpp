#pragma once

// The built-in formats. Names follow LLVM and ml_dtypes.

#include "halfulp/format.hpp"

namespace halfulp {

namespace detail {

constexpr Format ieee_format(int exponent_bits, int mantissa_bits, int padding_bits = 0) {
  return {.exponent_bits = exponent_bits,
          .mantissa_bits = mantissa_bits,
          .bias = (1 << (exponent_bits - 1)) - 1,
          .padding_bits = padding_bits};
}

constexpr Format finite_format(int exponent_bits, int mantissa_bits, int bias, NanEncoding nan) {
  return {.exponent_bits = exponent_bits,
          .mantissa_bits = mantissa_bits,
          .bias = bias,
          .has_infinity = false,
          .nan = nan};
}

constexpr Format signed_integer(int width) {
  return {.kind = FormatKind::integer,
          .mantissa_bits = width - 1,
          .has_infinity = false,
          .nan = NanEncoding::none};
}

constexpr Format unsigned_integer(int width) {
  Format format = signed_integer(width + 1);
  format.is_signed = false;
  return format;
}

}  // namespace detail

inline constexpr Format f64 = detail::ieee_format(11, 52);
inline constexpr Format f32 = detail::ieee_format(8, 23);
inline constexpr Format tf32 = detail::ieee_format(8, 10, /*padding_bits=*/13);
inline constexpr Format f16 = detail::ieee_format(5, 10);
inline constexpr Format bf16 = detail::ieee_format(8, 7);
inline constexpr Format f8e5m2 = detail::ieee_format(5, 2);
inline constexpr Format f8e4m3fn = detail::finite_format(4, 3, 7, NanEncoding::all_ones);
inline constexpr Format f8e4m3 = detail::ieee_format(4, 3);
inline constexpr Format f8e3m4 = detail::ieee_format(3, 4);
inline constexpr Format f8e4m3fnuz = detail::finite_format(4, 3, 8, NanEncoding::neg_zero);
inline constexpr Format f8e5m2fnuz = detail::finite_format(5, 2, 16, NanEncoding::neg_zero);
inline constexpr Format f8e4m3b11fnuz = detail::finite_format(4, 3, 11, NanEncoding::neg_zero);
inline constexpr Format f6e3m2fn = detail::finite_format(3, 2, 3, NanEncoding::none);
inline constexpr Format f6e2m3fn = detail::finite_format(2, 3, 1, NanEncoding::none);
inline constexpr Format f4e2m1fn = detail::finite_format(2, 1, 1, NanEncoding::none);
inline constexpr Format f8e8m0fnu = {.exponent_bits = 8,
                                     .mantissa_bits = 0,
                                     .bias = 127,
                                     .has_infinity = false,
                                     .nan = NanEncoding::all_ones,
                                     .is_signed = false,
                                     .has_zero = false};
/// PTX's type for NVFP4's scales: f8e4m3fn without its sign.
inline constexpr Format ue4m3 = {.exponent_bits = 4,
                                 .mantissa_bits = 3,
                                 .bias = 7,
                                 .has_infinity = false,
                                 .nan = NanEncoding::all_ones,
                                 .is_signed = false};

// What libhdf5 implements under the OCP names.
inline constexpr Format f6e3m2ieee = detail::ieee_format(3, 2);
inline constexpr Format f6e2m3ieee = detail::ieee_format(2, 3);
inline constexpr Format f4e2m1ieee = detail::ieee_format(2, 1);

inline constexpr Format i4 = detail::signed_integer(4);
inline constexpr Format i8 = detail::signed_integer(8);
inline constexpr Format i16 = detail::signed_integer(16);
inline constexpr Format i32 = detail::signed_integer(32);
inline constexpr Format i64 = detail::signed_integer(64);
inline constexpr Format u4 = detail::unsigned_integer(4);
inline constexpr Format u8 = detail::unsigned_integer(8);
inline constexpr Format u16 = detail::unsigned_integer(16);
inline constexpr Format u32 = detail::unsigned_integer(32);
inline constexpr Format u64 = detail::unsigned_integer(64);

/// Decimal and hex-float text of any length. It can only be a source.
inline constexpr Format decimal = {.kind = FormatKind::text};

}  // namespace halfulp
