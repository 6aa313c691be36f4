// The compiler's _Float16. On x86-64 without -mf16c, its run-time library does the work.

#include "adapter.hpp"

HALFULP_PEER_VERSION(halfulp::capture::compiler_name())

HALFULP_EACH(f32_to_f16, float, static_cast<_Float16>(x))
HALFULP_EACH(f64_to_f16, double, static_cast<_Float16>(x))
HALFULP_EACH(f16_to_f32, _Float16, static_cast<float>(x))

HALFULP_OPERATOR(f16_add, _Float16, +)
HALFULP_OPERATOR(f16_sub, _Float16, -)
HALFULP_OPERATOR(f16_mul, _Float16, *)
HALFULP_OPERATOR(f16_div, _Float16, /)
