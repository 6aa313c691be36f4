#pragma once

// A dot product by fmaf, as a kernel without matrix instructions computes it. It runs on every
// device and on the host, and takes the same rows as the instructions.

#include <cmath>
#include <cstdint>

#include "dot_kernel.hpp"
#include "vendor.hpp"

namespace halfulp::capture {

template <typename Element>
struct RunningSum {
  static constexpr unsigned threads = 1;
  HALFULP_KERNEL_CODE static bool is_compiled() { return true; }

  HALFULP_KERNEL_CODE static float element(const std::uint32_t* words, std::size_t k) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(words);
    return static_cast<float>(bits_at<Element>(bytes + k * sizeof(Element)));
  }

  HALFULP_KERNEL_CODE static std::uint32_t run(const DotRow& row, unsigned /*thread*/) {
    auto sum = bits_at<float>(&row.c);
    for (std::size_t k = 0; k < 4 * words_in_a_row / sizeof(Element); ++k)
      sum = fmaf(element(row.a, k), element(row.b, k), sum);
    return bits_at<std::uint32_t>(&sum);
  }
};

inline void add_running_sums(Operations& operations) {
  add_dot(operations, launch_dots<RunningSum<__half>>, "fmaf", f16, f32);
  add_dot(operations, launch_dots<RunningSum<float>>, "fmaf", tf32, f32);
#ifdef HALFULP_HAS_BF16_AND_FP8
  add_dot(operations, launch_dots<RunningSum<HALFULP_LOWER(bfloat16)>>, "fmaf", bf16, f32);
#ifndef HALFULP_HIP
  add_dot(operations, launch_dots<RunningSum<__nv_fp8_e4m3>>, "fmaf", f8e4m3fn, f32);
  add_dot(operations, launch_dots<RunningSum<__nv_fp8_e5m2>>, "fmaf", f8e5m2, f32);
#endif
#endif
}

}  // namespace halfulp::capture
