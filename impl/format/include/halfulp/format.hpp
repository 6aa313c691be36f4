#pragma once

#include <cstddef>
#include <cstdint>

#include "halfulp/detail/attributes.hpp"

namespace halfulp {

enum class FormatKind : std::uint8_t { floating, integer, text };

enum class NanEncoding : std::uint8_t {
  ieee,      ///< The top exponent with a mantissa other than 0. Only these NaNs have a payload.
  all_ones,  ///< Every exponent and mantissa bit set.
  neg_zero,  ///< The sign bit alone, so the format has no -0.
  none,
};

/// A number format as plain data. Its code is sign, exponent, mantissa, from the top bit down.
/// Take one from catalogue.hpp or from parse_format().
struct Format {
  FormatKind kind = FormatKind::floating;
  int exponent_bits = 0;
  int mantissa_bits = 0;  ///< For an integer, every bit but the sign.
  int bias = 0;
  bool has_infinity = true;  ///< Infinity is the highest code that is not a NaN.
  NanEncoding nan = NanEncoding::ieee;
  bool is_signed = true;
  bool has_zero = true;  ///< Without zero there are no subnormals: exponent 0 is a normal binade.
  int padding_bits = 0;  ///< Unused bits below the mantissa.

  /// The number of bits that carry information.
  [[nodiscard]] HALFULP_INLINE int width() const {
    return (is_signed ? 1 : 0) + exponent_bits + mantissa_bits;
  }

  /// The bytes that one element takes in a buffer: 1, 2, 4 or 8.
  [[nodiscard]] HALFULP_INLINE std::size_t element_size() const {
    std::size_t size = 1;
    while (static_cast<int>(size) * 8 < width() + padding_bits) size *= 2;
    return size;
  }

  friend constexpr bool operator==(const Format&, const Format&) = default;
};

}  // namespace halfulp
