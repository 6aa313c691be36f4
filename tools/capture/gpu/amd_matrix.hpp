#pragma once

// AMD's matrix instructions of 16 by 16 by 16 into f32: MFMA on CDNA, and WMMA on RDNA.

#include <cstdint>
#include <string>

#include "dot_kernel.hpp"

// The builtins, and how many words of a row one thread holds.
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define HALFULP_MATRIX_WORDS 2
#define HALFULP_MATRIX_RESULTS 4
#define HALFULP_MATRIX_F16(...) __builtin_amdgcn_mfma_f32_16x16x16f16(__VA_ARGS__, 0, 0, 0)
#ifndef __gfx908__
#define HALFULP_MATRIX_BF16(...) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(__VA_ARGS__, 0, 0, 0)
#endif
#elif defined(__GFX11__)
#define HALFULP_MATRIX_WORDS 8
#define HALFULP_MATRIX_RESULTS 8
#define HALFULP_MATRIX_F16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define HALFULP_MATRIX_BF16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#elif defined(__gfx1200__) || defined(__gfx1201__)
#define HALFULP_MATRIX_WORDS 4
#define HALFULP_MATRIX_RESULTS 8
#define HALFULP_MATRIX_F16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define HALFULP_MATRIX_BF16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#endif

namespace halfulp::capture {

#ifdef HALFULP_MATRIX_WORDS
using HalfFragment = _Float16 __attribute__((ext_vector_type(2 * HALFULP_MATRIX_WORDS)));
using Bf16Fragment = short __attribute__((ext_vector_type(2 * HALFULP_MATRIX_WORDS)));
using Sums = float __attribute__((ext_vector_type(HALFULP_MATRIX_RESULTS)));

/// The one mapping from a thread's registers to k, for A and B: each 16 threads hold the next
/// words.
template <typename Fragment>
__device__ Fragment fragment_of(const std::uint32_t* words, unsigned thread) {
  return bits_at<Fragment>(words + thread / 16 * HALFULP_MATRIX_WORDS % words_in_a_row);
}
#endif

#define HALFULP_MATRIX_BODY(builtin, Fragment)                                                  \
  __device__ static bool is_compiled() { return true; }                                         \
  __device__ static std::uint32_t run(const DotRow& row, unsigned thread) {                     \
    const Sums c = bits_at<float>(&row.c);                                                      \
    const Sums d =                                                                              \
        builtin(fragment_of<Fragment>(row.a, thread), fragment_of<Fragment>(row.b, thread), c); \
    return bits_at<std::uint32_t>(&d);                                                          \
  }

/// What an instruction is where the architecture lacks it.
struct MatrixInstruction {
  static constexpr unsigned threads = threads_in_a_block;
  __device__ static bool is_compiled() { return false; }
  __device__ static std::uint32_t run(const DotRow& /*row*/, unsigned /*thread*/) { return 0; }
};

struct MatrixF16 : MatrixInstruction {
#ifdef HALFULP_MATRIX_F16
  HALFULP_MATRIX_BODY(HALFULP_MATRIX_F16, HalfFragment)
#endif
};

struct MatrixBf16 : MatrixInstruction {
#ifdef HALFULP_MATRIX_BF16
  HALFULP_MATRIX_BODY(HALFULP_MATRIX_BF16, Bf16Fragment)
#endif
};

inline void add_matrix_instructions(Operations& operations) {
  const std::string architecture = find_device().architecture;
  const bool is_cdna = architecture.rfind("gfx9", 0) == 0;
  add_dot(operations, launch_dots<MatrixF16>,
          is_cdna ? "v_mfma_f32_16x16x16_f16" : "v_wmma_f32_16x16x16_f16", f16, f32,
          architecture.rfind("gfx908", 0) == 0 ? "cdna1" : "");
  add_dot(operations, launch_dots<MatrixBf16>,
          is_cdna ? "v_mfma_f32_16x16x16_bf16" : "v_wmma_f32_16x16x16_bf16", bf16, f32);
}

}  // namespace halfulp::capture
