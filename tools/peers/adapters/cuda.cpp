// The host code of CUDA's headers. tools/capture/gpu reaches the other sources and the packed
// forms.

#include "../../capture/gpu/vendor.hpp"
#include "adapter.hpp"

HALFULP_PEER_VERSION(halfulp::capture::headers_version())

#define HALFULP_CUDA_TWO_BYTES(name, Type, stem, widen)            \
  HALFULP_EACH(f32_to_##name##_rne, float, __float2##stem##_rn(x)) \
  HALFULP_EACH(f32_to_##name##_rtz, float, __float2##stem##_rz(x)) \
  HALFULP_EACH(f32_to_##name##_rup, float, __float2##stem##_ru(x)) \
  HALFULP_EACH(f32_to_##name##_rdn, float, __float2##stem##_rd(x)) \
  HALFULP_EACH(f64_to_##name, double, __double2##stem(x))          \
  HALFULP_EACH(name##_to_f32, Type, widen(x))

HALFULP_CUDA_TWO_BYTES(f16, __half, half, __half2float)
HALFULP_CUDA_TWO_BYTES(bf16, __nv_bfloat16, bfloat16, __bfloat162float)

#define HALFULP_CUDA_NARROWING(name, family, ...)                                \
  HALFULP_EACH(f32_to_##name, float, __nv_cvt_float_to_##family(x, __VA_ARGS__)) \
  HALFULP_EACH(f64_to_##name, double, __nv_cvt_double_to_##family(x, __VA_ARGS__))

HALFULP_CUDA_NARROWING(f8e4m3fn_nosat, fp8, __NV_NOSAT, __NV_E4M3)
HALFULP_CUDA_NARROWING(f8e4m3fn_satfinite, fp8, __NV_SATFINITE, __NV_E4M3)
HALFULP_CUDA_NARROWING(f8e5m2_nosat, fp8, __NV_NOSAT, __NV_E5M2)
HALFULP_CUDA_NARROWING(f8e5m2_satfinite, fp8, __NV_SATFINITE, __NV_E5M2)
HALFULP_CUDA_NARROWING(f6e2m3fn, fp6, __NV_E2M3, cudaRoundNearest)
HALFULP_CUDA_NARROWING(f6e3m2fn, fp6, __NV_E3M2, cudaRoundNearest)
HALFULP_CUDA_NARROWING(f4e2m1fn, fp4, __NV_E2M1, cudaRoundNearest)
HALFULP_CUDA_NARROWING(f8e8m0fnu_rtz_nosat, e8m0, __NV_NOSAT, cudaRoundZero)
HALFULP_CUDA_NARROWING(f8e8m0fnu_rup_satfinite, e8m0, __NV_SATFINITE, cudaRoundPosInf)

HALFULP_EACH(f8e4m3fn_to_f32, __nv_fp8_e4m3, static_cast<float>(x))
HALFULP_EACH(f8e5m2_to_f32, __nv_fp8_e5m2, static_cast<float>(x))
HALFULP_EACH(f6e2m3fn_to_f32, __nv_fp6_e2m3, static_cast<float>(x))
HALFULP_EACH(f6e3m2fn_to_f32, __nv_fp6_e3m2, static_cast<float>(x))
HALFULP_EACH(f4e2m1fn_to_f32, __nv_fp4_e2m1, static_cast<float>(x))
HALFULP_EACH(f8e8m0fnu_to_f32, __nv_fp8_e8m0, static_cast<float>(x))
