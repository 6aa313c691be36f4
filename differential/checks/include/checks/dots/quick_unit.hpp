#pragma once

// A matrix unit in machine integers. It declines what does not fit them, and the oracle decides
// wherever it differs from a result.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "format/matrix_unit.hpp"

namespace halfulp {

/// Operands of one format, taken apart.
struct Factors {
  struct Factor {
    std::int32_t significand;  ///< With its sign.
    std::int32_t exponent;     ///< As it is stored. That of a zero is far below any other.
  };

  /// `unit` says only whether they are widened.
  Factors(const Conversion& conversion, const MatrixUnit& unit,
          std::span<const std::uint64_t> bits);

  std::vector<Factor> each;
  int mantissa_bits = 0;
  bool are_usable = true;  ///< Each is finite, and their products fit.
};

/// A result of zero may have either sign.
std::optional<std::uint64_t> run_quickly(const MatrixUnit& unit, const Conversion& conversion,
                                         const Factors& a, const Factors& b, std::uint64_t c);

/// Whether two results are the same but for the sign of a zero, or are both NaN.
bool are_equal_sums(const Format& format, std::uint64_t x, std::uint64_t y);

}  // namespace halfulp
