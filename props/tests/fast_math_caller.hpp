#pragma once

#include <cstdint>

#include "halfulp/conversion.hpp"

namespace halfulp::props {

// The header-only converters, as compiled by a caller that uses -ffast-math.
Result convert_under_fast_math(const Conversion& conversion, std::uint64_t bits);
std::uint16_t float_to_bf16_under_fast_math(float value);
float bf16_to_float_under_fast_math(std::uint16_t bits);

}  // namespace halfulp::props
