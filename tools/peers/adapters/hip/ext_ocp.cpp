// The host code of hip_ext_ocp.h. A packed function gets the input in one lane and zero in the
// rest.

#include <hip/hip_runtime.h>

#include <hip/hip_ext_ocp.h>

#include "../adapter.hpp"

namespace {

using std::uint8_t;

uint8_t low_byte(unsigned packed) { return static_cast<uint8_t>(packed); }

}  // namespace

#define HALFULP_OCP_FP8(name, kind)                                                              \
  HALFULP_EACH(ext_f32_to_##name, float,                                                         \
               low_byte(__amd_cvt_floatx2_to_fp8x2(__amd_floatx2_storage_t{x, 0}, kind)))        \
  HALFULP_EACH(ext_f16_to_##name, _Float16,                                                      \
               low_byte(__amd_cvt_fp16x2_to_fp8x2(__amd_fp16x2_storage_t{x, 0}, kind)))          \
  HALFULP_EACH(ext_bf16_to_##name, __bf16,                                                       \
               low_byte(__amd_cvt_bf16x2_to_fp8x2_scale(__amd_bf16x2_storage_t{x, 0}, kind, 0))) \
  HALFULP_EACH(ext_##name##_to_f32, uint8_t, __amd_cvt_fp8_to_float(x, kind))                    \
  HALFULP_EACH(ext_##name##_to_f16, uint8_t, __amd_cvt_fp8_to_fp16_scale(x, kind, 0))            \
  HALFULP_EACH(ext_##name##_to_bf16, uint8_t, __amd_cvt_fp8_to_bf16_scale(x, kind, 0))

HALFULP_OCP_FP8(f8e4m3fn, __AMD_OCP_E4M3)
HALFULP_OCP_FP8(f8e5m2, __AMD_OCP_E5M2)

HALFULP_EACH(ext_f32_to_e4m3_over_8, float,
             static_cast<uint8_t>(__amd_cvt_floatx8_to_fp8x8_scale(__amd_floatx8_storage_t{x},
                                                                   __AMD_OCP_E4M3, 3)[0]))
HALFULP_EACH(ext_e4m3_times_8_to_f32, uint8_t, __amd_cvt_fp8_to_float_scale(x, __AMD_OCP_E4M3, 3))
HALFULP_EACH(ext_f32_to_e2m1_over_8, float,
             low_byte(__amd_cvt_floatx2_to_fp4x2_scale(__amd_floatx2_storage_t{x, 0},
                                                       __AMD_OCP_E2M1, 3)))
HALFULP_EACH(ext_e2m1_times_8_to_f16, uint8_t,
             static_cast<_Float16>(__amd_cvt_fp4x2_to_fp16x2_scale(x, __AMD_OCP_E2M1, 3)[0]))

// Both lanes of each call are in use, so that their order shows.
HALFULP_BATCH(ext_f32x2_to_f8e4m3fnx2) {
  halfulp::peers::convert_vectors<2, 4, 1>(in, out, count, [](const char* from, char* to) {
    __amd_floatx2_storage_t lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    const auto packed = __amd_cvt_floatx2_to_fp8x2_scale(lanes, __AMD_OCP_E4M3, 0);
    std::memcpy(to, &packed, sizeof packed);
  });
}
