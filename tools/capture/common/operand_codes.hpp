#pragma once

// What the operands of arithmetic and of dot products are both made from.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

#include "inputs.hpp"
#include "operation.hpp"

namespace halfulp::capture {

inline std::uint64_t sign_bit(const Layout& format) { return power_of_two(format.width - 1); }

/// Cuts toward zero, and stops at the largest finite value.
inline std::uint64_t signed_code(const Layout& format, double value) {
  return code_below(format, std::fabs(value)) | (std::signbit(value) ? sign_bit(format) : 0);
}

inline double signed_value(const Layout& format, std::uint64_t code) {
  return value_of(format, code % sign_bit(format)) * (code < sign_bit(format) ? 1 : -1);
}

/// That of the smallest subnormal.
inline int lowest_exponent(const Layout& format) { return std::ilogb(value_of(format, 1)); }
inline int highest_exponent(const Layout& format) {
  return std::ilogb(value_of(format, format.max_code));
}

/// Zero, the smallest subnormal, 1, the largest value, infinity and NaN. A format without infinity
/// gets its NaN twice.
inline Codes special_magnitudes(const Layout& format) {
  return {0, 1, code_below(format, 1), format.max_code, format.max_code + 1, sign_bit(format) - 1};
}

inline Codes with_both_signs(const Layout& format, const Codes& magnitudes) {
  Codes codes = magnitudes;
  for (const std::uint64_t code : magnitudes) codes.push_back(code | sign_bit(format));
  return codes;
}

/// Draws the same on every machine, which the standard's distributions do not.
class Dice {
 public:
  /// Both ends are included.
  int between(int low, int high) {
    return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low + 1));
  }

  /// A finite value of either sign, with the nearest exponent that the format has.
  std::uint64_t code(const Layout& format, int exponent) {
    const double significand = 1 + std::ldexp(between(0, (1 << 23) - 1), -23);
    const int binade = std::clamp(exponent, lowest_exponent(format), highest_exponent(format));
    return signed_code(format, std::ldexp(between(0, 1) == 0 ? significand : -significand, binade));
  }

  /// The exponent of one factor, such that the format has that of the other too.
  int share_of(const Layout& format, int exponent) {
    const int low = lowest_exponent(format);
    const int high = highest_exponent(format);
    const int sum = std::clamp(exponent, 2 * low, 2 * high);
    return between(std::max(low, sum - high), std::min(high, sum - low));
  }

 private:
  std::mt19937 engine_;  // NOLINT(bugprone-random-generator-seed): captures must repeat.
};

}  // namespace halfulp::capture
