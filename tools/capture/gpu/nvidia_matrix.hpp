#pragma once

// NVIDIA's matrix instructions: mma.sync, and Hopper's wgmma for FP8.

#include <cstdint>
#include <iostream>
#include <string>

#include "dot_kernel.hpp"

#ifdef __CUDA_ARCH__
#define HALFULP_SM (__CUDA_ARCH__ / 10)
#else
#define HALFULP_SM 0
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HALFULP_IS_SM_90A true
#else
#define HALFULP_IS_SM_90A false
#endif

// d is both C and D. Of A's registers, each second one is for the row 8 further down.
#define HALFULP_F32_RESULTS "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
#define HALFULP_F16_RESULTS "+r"(d[0]), "+r"(d[1])
#define HALFULP_FRAGMENTS "r"(a.low), "r"(a.high), "r"(b.low), "r"(b.high)
#define HALFULP_MMA_IntoF32 \
  " {%0,%1,%2,%3}, {%4,%4,%5,%5}, {%6,%7}, {%0,%1,%2,%3};" : HALFULP_F32_RESULTS : HALFULP_FRAGMENTS
#define HALFULP_MMA_IntoF16 \
  " {%0,%1}, {%2,%2,%3,%3}, {%4,%5}, {%0,%1};" : HALFULP_F16_RESULTS : HALFULP_FRAGMENTS
#define HALFULP_MMA_ShortIntoF32 \
  " {%0,%1,%2,%3}, {%4,%4}, {%6}, {%0,%1,%2,%3};" : HALFULP_F32_RESULTS : HALFULP_FRAGMENTS
#define HALFULP_MMA_ShortIntoF16 \
  " {%0,%1}, {%2,%2}, {%4}, {%0,%1};" : HALFULP_F16_RESULTS : HALFULP_FRAGMENTS

#define HALFULP_MMA(Name, condition, Shape, form)                                          \
  struct Name {                                                                            \
    static constexpr const char* name = "mma.sync.aligned." form;                          \
    static constexpr unsigned threads = threads_in_a_block;                                \
    __device__ static bool is_compiled() { return condition; }                             \
    __device__ static std::uint32_t run(const DotRow& row, unsigned thread) {              \
      [[maybe_unused]] const Fragment a = fragment_of(row.a, thread);                      \
      [[maybe_unused]] const Fragment b = fragment_of(row.b, thread);                      \
      std::uint32_t d[4] = {row.c, row.c, row.c, row.c};                                   \
      if constexpr (condition) asm volatile("mma.sync.aligned." form HALFULP_MMA_##Shape); \
      return d[0];                                                                         \
    }                                                                                      \
  }

// One statement holds all four steps, so that the compiler cannot touch d while it is in flight.
#define HALFULP_WGMMA_STEPS(form, operands)                                    \
  "{ .reg .pred adds_c; setp.eq.u32 adds_c, 0, 0; wgmma.fence.sync.aligned;\n" \
  "wgmma.mma_async.sync.aligned." form operands                                \
  ", adds_c, 1, 1;\n"                                                          \
  "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"
#define HALFULP_WGMMA_IntoF32(form) \
  HALFULP_WGMMA_STEPS(form, " {%0,%1,%2,%3}, %4, %5") : HALFULP_F32_RESULTS
#define HALFULP_WGMMA_IntoF16(form) \
  HALFULP_WGMMA_STEPS(form, " {%0,%1}, %2, %3") : HALFULP_F16_RESULTS

#define HALFULP_WGMMA(Name, Shape, form)                                                       \
  struct Name {                                                                                \
    static constexpr const char* name = "wgmma.mma_async.sync.aligned." form;                  \
    static constexpr unsigned threads = threads_in_a_block;                                    \
    __device__ static bool is_compiled() { return HALFULP_IS_SM_90A; }                         \
    __device__ static std::uint32_t run(const DotRow& row, [[maybe_unused]] unsigned thread) { \
      std::uint32_t d[4] = {row.c, row.c, row.c, row.c};                                       \
      if constexpr (HALFULP_IS_SM_90A) {                                                       \
        const std::uint64_t a = share_tile(row.a, 0, thread);                                  \
        const std::uint64_t b = share_tile(row.b, 1, thread);                                  \
        asm volatile(HALFULP_WGMMA_##Shape(form) : "l"(a), "l"(b) : "memory");                 \
      }                                                                                        \
      return d[0];                                                                             \
    }                                                                                          \
  }

namespace halfulp::capture {

struct Fragment {
  std::uint32_t low;
  std::uint32_t high;
};

/// The one mapping from a thread's registers to k, for A and B and for every type: four threads
/// share a row or a column, and each holds a word of its first half and a word of its second.
__device__ inline Fragment fragment_of(const std::uint32_t* words, unsigned thread) {
  return {words[thread % 4], words[thread % 4 + 4]};
}

/// Puts a matrix in shared memory, and returns its descriptor. wgmma reads it in cores of 8 rows of
/// 16 bytes. Here they hold the two halves of `words` in turn, and both strides are one core, so
/// the first row is `words` whichever stride runs along k. Only that row's result is used.
__device__ inline std::uint64_t share_tile(const std::uint32_t* words, unsigned tile,
                                           unsigned thread) {
  constexpr unsigned core_words = 32;
  constexpr unsigned tile_words = 16 * core_words;
  __shared__ __align__(128) std::uint32_t tiles[2][tile_words];
  for (unsigned i = thread; i < tile_words; i += threads_in_a_block)
    tiles[tile][i] = words[i / core_words % 2 * 4 + i % 4];
  if constexpr (HALFULP_IS_SM_90A) asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  // The address and the strides are in units of 16 bytes.
  constexpr std::uint64_t stride = 4 * core_words / 16;
  return __cvta_generic_to_shared(tiles[tile]) % (1U << 18) / 16 | stride << 16 | stride << 32;
}

#define HALFULP_HAS_FP8_MMA (HALFULP_SM >= 89 && CUDART_VERSION >= 12080)

HALFULP_MMA(ShortF16, HALFULP_SM >= 75, ShortIntoF32, "m16n8k8.row.col.f32.f16.f16.f32");
HALFULP_MMA(ShortF16Narrow, HALFULP_SM >= 75, ShortIntoF16, "m16n8k8.row.col.f16.f16.f16.f16");
HALFULP_MMA(MmaF16, HALFULP_SM >= 80, IntoF32, "m16n8k16.row.col.f32.f16.f16.f32");
HALFULP_MMA(MmaF16Narrow, HALFULP_SM >= 80, IntoF16, "m16n8k16.row.col.f16.f16.f16.f16");
HALFULP_MMA(MmaBf16, HALFULP_SM >= 80, IntoF32, "m16n8k16.row.col.f32.bf16.bf16.f32");
HALFULP_MMA(MmaTf32, HALFULP_SM >= 80, IntoF32, "m16n8k8.row.col.f32.tf32.tf32.f32");
HALFULP_MMA(MmaE4m3, HALFULP_HAS_FP8_MMA, IntoF32, "m16n8k32.row.col.f32.e4m3.e4m3.f32");
HALFULP_MMA(MmaE5m2, HALFULP_HAS_FP8_MMA, IntoF32, "m16n8k32.row.col.f32.e5m2.e5m2.f32");
HALFULP_MMA(MmaE4m3Narrow, HALFULP_HAS_FP8_MMA, IntoF16, "m16n8k32.row.col.f16.e4m3.e4m3.f16");
HALFULP_MMA(MmaE5m2Narrow, HALFULP_HAS_FP8_MMA, IntoF16, "m16n8k32.row.col.f16.e5m2.e5m2.f16");
HALFULP_WGMMA(WgmmaE4m3, IntoF32, "m64n8k32.f32.e4m3.e4m3");
HALFULP_WGMMA(WgmmaE5m2, IntoF32, "m64n8k32.f32.e5m2.e5m2");
HALFULP_WGMMA(WgmmaE4m3Narrow, IntoF16, "m64n8k32.f16.e4m3.e4m3");
HALFULP_WGMMA(WgmmaE5m2Narrow, IntoF16, "m64n8k32.f16.e5m2.e5m2");

/// Empty where halfulp has no model, as for Turing and for Blackwell's sm_120.
inline std::string unit_of(const std::string& architecture) {
  if (architecture == "sm_80" || architecture == "sm_86" || architecture == "sm_87")
    return "ampere";
  if (architecture == "sm_89") return "ada";
  if (architecture == "sm_90") return "hopper";
  return architecture == "sm_100" || architecture == "sm_103" ? "blackwell" : "";
}

template <typename Instruction, typename... Claim>
bool add_instruction(Operations& operations, const Claim&... claim) {
  return add_dot(operations, launch_dots<Instruction>, Instruction::name, claim...);
}

inline void add_matrix_instructions(Operations& operations) {
  const std::string unit = unit_of(find_device().architecture);
  add_instruction<ShortF16>(operations, f16, f32, unit, words_in_a_row / 2);
  add_instruction<ShortF16Narrow>(operations, f16, f16, unit, words_in_a_row / 2);
  add_instruction<MmaF16>(operations, f16, f32, unit);
  add_instruction<MmaF16Narrow>(operations, f16, f16, unit);
  add_instruction<MmaBf16>(operations, bf16, f32, unit);
  add_instruction<MmaTf32>(operations, tf32, f32, unit);

  const std::string fp8_unit = unit == "hopper" || unit == "blackwell" ? unit + "-mma" : unit;
  add_instruction<MmaE4m3>(operations, f8e4m3fn, f32, fp8_unit);
  add_instruction<MmaE5m2>(operations, f8e5m2, f32, fp8_unit);
  add_instruction<MmaE4m3Narrow>(operations, f8e4m3fn, f16, fp8_unit);
  add_instruction<MmaE5m2Narrow>(operations, f8e5m2, f16, fp8_unit);

  if (!add_instruction<WgmmaE4m3>(operations, f8e4m3fn, f32, unit) && unit == "hopper")
    std::cerr << "wgmma is left out: it needs a build with -arch=sm_90a\n";
  add_instruction<WgmmaE5m2>(operations, f8e5m2, f32, unit);
  add_instruction<WgmmaE4m3Narrow>(operations, f8e4m3fn, f16, unit);
  add_instruction<WgmmaE5m2Narrow>(operations, f8e5m2, f16, unit);
}

}  // namespace halfulp::capture
