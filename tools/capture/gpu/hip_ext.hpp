#pragma once

// The conversions of hip_ext_ocp.h that round to nearest, each lane as a function of its own.

#include <string>

#include "../common/lanes.hpp"
#include "function_list.hpp"
#include "vendor.hpp"

namespace halfulp::capture {

// The type is padded from 24 bytes to 32.
template <>
inline constexpr std::size_t lane_bits<__amd_fp6x32_storage_t, 32> = 6;

template <typename Caller, typename In, std::size_t lanes, typename... Modes>
void add_each_lane(Functions& functions, const std::string& suffix, const Promise& promise,
                   Modes... modes) {
  Functions found;
  add<Caller, In, lanes>(found, promise, modes...);
  for (Function& function : found) {
    function.name += suffix;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      functions.push_back(lanes == 1 ? function : single_lane(function, lane));
  }
}

using __amd_float_storage_t = float;

// Both directions between two of the header's types, whose names its functions repeat. A direction
// that the header lacks is left out.
#define HALFULP_BOTH_WAYS(Name, wide_format, wide, narrow, lanes, ending)                    \
  struct Name {                                                                              \
    HALFULP_CALLER(Narrowing, __amd_cvt_##wide##_to_##narrow##ending);                       \
    HALFULP_CALLER(Widening, __amd_cvt_##narrow##_to_##wide##ending);                        \
    template <typename... Modes>                                                             \
    static void add_to(Functions& functions, const std::string& suffix, const Layout& format, \
                       Modes... modes) {                                                     \
      add_each_lane<Narrowing, __amd_##wide##_storage_t, lanes>(                             \
          functions, suffix, {wide_format, format, "rne", "satfinite"}, modes...);           \
      add_each_lane<Widening, __amd_##narrow##_storage_t, lanes>(                            \
          functions, suffix, {format, wide_format}, modes...);                               \
    }                                                                                        \
  }

HALFULP_BOTH_WAYS(FloatFp8, f32, float, fp8, 1, );
HALFULP_BOTH_WAYS(FloatFp8x2, f32, floatx2, fp8x2, 2, );
HALFULP_BOTH_WAYS(HalfFp8, f16, fp16, fp8, 1, );
HALFULP_BOTH_WAYS(HalfFp8x2, f16, fp16x2, fp8x2, 2, );

HALFULP_BOTH_WAYS(ScaledFloatFp8, f32, float, fp8, 1, _scale);
HALFULP_BOTH_WAYS(ScaledFloatFp8x2, f32, floatx2, fp8x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledFloatFp8x8, f32, floatx8, fp8x8, 8, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp8, f16, fp16, fp8, 1, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp8x2, f16, fp16x2, fp8x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp8x8, f16, fp16x8, fp8x8, 8, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp8, bf16, bf16, fp8, 1, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp8x2, bf16, bf16x2, fp8x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp8x8, bf16, bf16x8, fp8x8, 8, _scale);

HALFULP_BOTH_WAYS(ScaledFloatFp6x32, f32, floatx32, fp6x32, 32, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp6x32, f16, fp16x32, fp6x32, 32, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp6x32, bf16, bf16x32, fp6x32, 32, _scale);

HALFULP_BOTH_WAYS(ScaledFloatFp4x2, f32, floatx2, fp4x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledFloatFp4x8, f32, floatx8, fp4x8, 8, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp4x2, f16, fp16x2, fp4x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledHalfFp4x8, f16, fp16x8, fp4x8, 8, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp4x2, bf16, bf16x2, fp4x2, 2, _scale);
HALFULP_BOTH_WAYS(ScaledBf16Fp4x8, bf16, bf16x8, fp4x8, 8, _scale);

/// At scale s a code stands for 2^s times its value, so the claim names a format whose bias is less
/// by s. `format_at_3` is that name.
template <typename... Families, typename Interpretation>
void add_scaled(Functions& functions, Interpretation interpretation, const Layout& format,
                const char* format_at_3) {
  Layout scaled = format;
  scaled.name = format_at_3;
  scaled.bias -= 3;
  (Families::add_to(functions, ":scale=0", format, interpretation, __amd_scale_t{0}), ...);
  (Families::add_to(functions, ":scale=3", scaled, interpretation, __amd_scale_t{3}), ...);
}

inline void add_hip_ext(Functions& functions) {
  const auto add_fp8 = [&](auto interpretation, const Layout& format, const char* format_at_3) {
    FloatFp8::add_to(functions, "", format, interpretation);
    FloatFp8x2::add_to(functions, "", format, interpretation);
    HalfFp8::add_to(functions, "", format, interpretation);
    HalfFp8x2::add_to(functions, "", format, interpretation);
    add_scaled<ScaledFloatFp8, ScaledFloatFp8x2, ScaledFloatFp8x8, ScaledHalfFp8, ScaledHalfFp8x2,
               ScaledHalfFp8x8, ScaledBf16Fp8, ScaledBf16Fp8x2, ScaledBf16Fp8x8>(
        functions, interpretation, format, format_at_3);
  };
  add_fp8(__AMD_OCP_E4M3, f8e4m3fn, "custom:e=4,m=3,bias=4,inf=no,nan=all-ones");
  add_fp8(__AMD_OCP_E5M2, f8e5m2, "custom:e=5,m=2,bias=12");
  add_scaled<ScaledFloatFp6x32, ScaledHalfFp6x32, ScaledBf16Fp6x32>(
      functions, __AMD_OCP_E2M3, f6e2m3fn, "custom:e=2,m=3,bias=-2,inf=no,nan=none");
  add_scaled<ScaledFloatFp6x32, ScaledHalfFp6x32, ScaledBf16Fp6x32>(
      functions, __AMD_OCP_E3M2, f6e3m2fn, "custom:e=3,m=2,bias=0,inf=no,nan=none");
  add_scaled<ScaledFloatFp4x2, ScaledFloatFp4x8, ScaledHalfFp4x2, ScaledHalfFp4x8, ScaledBf16Fp4x2,
             ScaledBf16Fp4x8>(functions, __AMD_OCP_E2M1, f4e2m1fn,
                              "custom:e=2,m=1,bias=-2,inf=no,nan=none");
}

}  // namespace halfulp::capture
