#pragma once

// Laid over HIP 6.2's headers, this lets the calls that only newer ROCm has be compiled. It has the
// signatures of amd_hip_fp8.h, amd_hip_fp6.h and amd_hip_fp4.h in github.com/ROCm/rocm-systems (at
// 00856329, 0337bb0e and 086bd536) and no definitions, so nothing can be captured from it.

#include <hip/hip_fp8.h>

enum hipRoundMode { hipRoundNearest, hipRoundZero, hipRoundPosInf, hipRoundMinInf };

#define HALFULP_DECLARE(...) __host__ __device__ __VA_ARGS__

#define HALFULP_DECLARE_FAMILY(family, Pair, Kind)                                              \
  HALFULP_DECLARE(unsigned char __hip_cvt_double_to_##family(double, Kind, hipRoundMode));      \
  HALFULP_DECLARE(unsigned char __hip_cvt_float_to_##family(float, Kind, hipRoundMode));        \
  HALFULP_DECLARE(unsigned char __hip_cvt_halfraw_to_##family(__half_raw, Kind, hipRoundMode)); \
  HALFULP_DECLARE(                                                                              \
      unsigned char __hip_cvt_bfloat16raw_to_##family(__hip_bfloat16_raw, Kind, hipRoundMode)); \
  HALFULP_DECLARE(Pair __hip_cvt_double2_to_##family##x2(double2, Kind, hipRoundMode));         \
  HALFULP_DECLARE(Pair __hip_cvt_float2_to_##family##x2(float2, Kind, hipRoundMode));           \
  HALFULP_DECLARE(Pair __hip_cvt_halfraw2_to_##family##x2(__half2_raw, Kind, hipRoundMode));    \
  HALFULP_DECLARE(                                                                              \
      Pair __hip_cvt_bfloat16raw2_to_##family##x2(__hip_bfloat162_raw, Kind, hipRoundMode));    \
  HALFULP_DECLARE(__half_raw __hip_cvt_##family##_to_halfraw(unsigned char, Kind));             \
  HALFULP_DECLARE(__half2_raw __hip_cvt_##family##x2_to_halfraw2(Pair, Kind))

using __hip_fp4x2_storage_t = unsigned char;
enum __hip_fp4_interpretation_t { __HIP_E2M1 };

HALFULP_DECLARE_FAMILY(fp4, __hip_fp4x2_storage_t, __hip_fp4_interpretation_t);

HALFULP_DECLARE(unsigned char __hip_cvt_double_to_e8m0(double, __hip_saturation_t, hipRoundMode));
HALFULP_DECLARE(unsigned char __hip_cvt_float_to_e8m0(float, __hip_saturation_t, hipRoundMode));
HALFULP_DECLARE(unsigned char __hip_cvt_bfloat16raw_to_e8m0(__hip_bfloat16_raw, __hip_saturation_t,
                                                            hipRoundMode));
HALFULP_DECLARE(__hip_bfloat16_raw __hip_cvt_e8m0_to_bf16raw(unsigned char));
