#include <Imath/half.h>

#include "adapter.hpp"

HALFULP_PEER_VERSION(IMATH_VERSION_STRING)

HALFULP_EACH(f32_to_f16, float, imath_float_to_half(x))
HALFULP_EACH(f16_to_f32, std::uint16_t, imath_half_to_float(x))
