#pragma once

// See hip_fp4.h.

#include <hip/hip_fp4.h>

using __hip_fp6x2_storage_t = unsigned short;
enum __hip_fp6_interpretation_t { __HIP_E3M2, __HIP_E2M3 };

HALFULP_DECLARE_FAMILY(fp6, __hip_fp6x2_storage_t, __hip_fp6_interpretation_t);
