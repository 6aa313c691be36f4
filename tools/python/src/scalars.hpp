#pragma once

// Between Python's floats and f32. A cast would follow the caller's rounding mode and flushing.

#include <bit>
#include <cstdint>

#include "halfulp/catalogue.hpp"
#include "halfulp/scalar.hpp"

namespace halfulp::python {

inline float narrowed(double value) {
  const Result result = convert(Conversion{f64, f32}, std::bit_cast<std::uint64_t>(value));
  return std::bit_cast<float>(static_cast<std::uint32_t>(result.bits));
}

inline double widened(float value) {
  return std::bit_cast<double>(
      convert(Conversion{f32, f64}, std::bit_cast<std::uint32_t>(value)).bits);
}

}  // namespace halfulp::python
