// The host code of HIP's FP6, or with HALFULP_FP4 its FP4. One file cannot include both headers.

#include <hip/hip_runtime.h>

#include "../adapter.hpp"

#define HALFULP_HIP_MX(name, family, kind)                                                    \
  HALFULP_EACH(f32_to_##name, float, __hip_cvt_float_to_##family(x, kind, hipRoundNearest))   \
  HALFULP_EACH(f64_to_##name, double, __hip_cvt_double_to_##family(x, kind, hipRoundNearest)) \
  HALFULP_EACH(name##_to_f16, std::uint8_t, __half(__hip_cvt_##family##_to_halfraw(x, kind)))

#ifdef HALFULP_FP4
#include <hip/hip_fp4.h>

HALFULP_HIP_MX(f4e2m1fn, fp4, __HIP_E2M1)
HALFULP_EACH(f4e2m1fn_to_f32, __hip_fp4_e2m1, static_cast<float>(x))
#else
#include <hip/hip_fp6.h>

HALFULP_HIP_MX(f6e2m3fn, fp6, __HIP_E2M3)
HALFULP_HIP_MX(f6e3m2fn, fp6, __HIP_E3M2)
HALFULP_EACH(f6e2m3fn_to_f32, __hip_fp6_e2m3, static_cast<float>(x))
HALFULP_EACH(f6e3m2fn_to_f32, __hip_fp6_e3m2, static_cast<float>(x))
#endif
