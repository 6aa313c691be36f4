// Maratyszcza's FP16, which has no version number.

#include <fp16.h>

#include "adapter.hpp"

HALFULP_PEER_VERSION({})

HALFULP_EACH(f32_to_f16, float, fp16_ieee_from_fp32_value(x))
HALFULP_EACH(f16_to_f32, std::uint16_t, fp16_ieee_to_fp32_value(x))
