#pragma once

// One spelling for CUDA and HIP, and what the installed headers hold.

#include <string>

#include "../common/compiler.hpp"
#include "runtime.hpp"

#ifdef HALFULP_HIP
#define HALFULP_LOWER(name) __hip_##name
#define HALFULP_UPPER(name) __HIP_##name

#include <hip/hip_fp16.h>
#if __has_include(<hip/hip_fp8.h>)
#define HALFULP_HAS_BF16_AND_FP8 1
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
#endif
#if __has_include(<hip/hip_fp4.h>)
#define HALFULP_HAS_MX_FORMATS 1
#include <hip/hip_fp4.h>
// It defines the same four helpers as hip_fp4.h. In a namespace of their own they do not clash, and
// one compiler command still builds the whole program. What both include is included already.
#define internal internal_of_fp6
#include <hip/hip_fp6.h>
#undef internal
#endif
#if __has_include(<hip/hip_ext_ocp.h>)
#define HALFULP_HAS_HIP_EXT 1
#include <hip/hip_ext_ocp.h>
#endif

#else
#define HALFULP_LOWER(name) __nv_##name
#define HALFULP_UPPER(name) __NV_##name

#include <cuda_fp16.h>
#if __has_include(<cuda_fp8.h>)
#define HALFULP_HAS_BF16_AND_FP8 1
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#endif
#if __has_include(<cuda_fp4.h>)
#define HALFULP_HAS_MX_FORMATS 1
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#endif
#endif

namespace halfulp::capture {

#ifdef HALFULP_HIP
inline constexpr bool is_hip = true;
inline std::string headers_version() {
  return dotted(HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
}
#else
inline constexpr bool is_hip = false;
inline std::string headers_version() {
  return std::to_string(CUDART_VERSION / 1000) + '.' + std::to_string(CUDART_VERSION % 1000 / 10);
}
#endif

/// What depends on the architecture that the conversions were compiled for.
struct Target {
  bool has_ocp_fp8 = false;
  bool has_fnuz_fp8 = false;
};

/// The answer differs between host and device code: an AMD GPU with FP8 instructions has only one
/// of the two families, and asserts on the other.
__host__ __device__ inline Target describe_target() {
  Target target;
#if defined(HIP_FP8_TYPE_OCP)
  target.has_ocp_fp8 = HIP_FP8_TYPE_OCP;
  target.has_fnuz_fp8 = HIP_FP8_TYPE_FNUZ;
#elif defined(HALFULP_HIP)
  target.has_fnuz_fp8 = true;
#else
  target.has_ocp_fp8 = true;
#endif
  return target;
}

}  // namespace halfulp::capture
