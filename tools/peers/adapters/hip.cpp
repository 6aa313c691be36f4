// The host code of HIP's headers. Built as plain C++, they have only f16, and with other code.

#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#include <hip/hip_fp16.h>

#include "adapter.hpp"

HALFULP_PEER_VERSION(halfulp::peers::dotted(HIP_VERSION_MAJOR, HIP_VERSION_MINOR,
                                            HIP_VERSION_PATCH))

HALFULP_EACH(f32_to_f16_rne, float, __float2half_rn(x))
HALFULP_EACH(f32_to_f16_rtz, float, __float2half_rz(x))
HALFULP_EACH(f32_to_f16_rup, float, __float2half_ru(x))
HALFULP_EACH(f32_to_f16_rdn, float, __float2half_rd(x))
HALFULP_EACH(f16_to_f32, __half, __half2float(x))

#ifdef __HIP__
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>

HALFULP_EACH(f32_to_bf16, float, __float2bfloat16(x))
HALFULP_EACH(f64_to_bf16, double, __double2bfloat16(x))
HALFULP_EACH(bf16_to_f32, __hip_bfloat16, __bfloat162float(x))

#define HALFULP_HIP_NARROWING(name, ...)                                     \
  HALFULP_EACH(f32_to_##name, float, __hip_cvt_float_to_fp8(x, __VA_ARGS__)) \
  HALFULP_EACH(f64_to_##name, double, __hip_cvt_double_to_fp8(x, __VA_ARGS__))

HALFULP_HIP_NARROWING(f8e4m3fnuz_nosat, __HIP_NOSAT, __HIP_E4M3_FNUZ)
HALFULP_HIP_NARROWING(f8e4m3fnuz_satfinite, __HIP_SATFINITE, __HIP_E4M3_FNUZ)
HALFULP_HIP_NARROWING(f8e5m2fnuz_nosat, __HIP_NOSAT, __HIP_E5M2_FNUZ)
HALFULP_HIP_NARROWING(f8e5m2fnuz_satfinite, __HIP_SATFINITE, __HIP_E5M2_FNUZ)

HALFULP_EACH(f8e4m3fnuz_to_f32, __hip_fp8_e4m3_fnuz, static_cast<float>(x))
HALFULP_EACH(f8e5m2fnuz_to_f32, __hip_fp8_e5m2_fnuz, static_cast<float>(x))

#if HIP_VERSION >= 60300000
HALFULP_HIP_NARROWING(f8e4m3fn_nosat, __HIP_NOSAT, __HIP_E4M3)
HALFULP_HIP_NARROWING(f8e4m3fn_satfinite, __HIP_SATFINITE, __HIP_E4M3)
HALFULP_HIP_NARROWING(f8e5m2_nosat, __HIP_NOSAT, __HIP_E5M2)
HALFULP_HIP_NARROWING(f8e5m2_satfinite, __HIP_SATFINITE, __HIP_E5M2)

HALFULP_EACH(f8e4m3fn_to_f32, __hip_fp8_e4m3, static_cast<float>(x))
HALFULP_EACH(f8e5m2_to_f32, __hip_fp8_e5m2, static_cast<float>(x))
#endif
#endif
