#include "tests/fast_math_caller.hpp"

#include "halfulp/float.hpp"

#ifndef __FAST_MATH__
#error "this file is meant to be compiled with -ffast-math"
#endif

namespace halfulp::props {

Result convert_under_fast_math(const Conversion& conversion, std::uint64_t bits) {
  return convert(conversion, bits);
}

std::uint16_t float_to_bf16_under_fast_math(float value) {
  return Float<bf16>::from_value(value).bits();
}

float bf16_to_float_under_fast_math(std::uint16_t bits) {
  return Float<bf16>::from_bits(bits).to<float>();
}

}  // namespace halfulp::props
