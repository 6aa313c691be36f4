#pragma once

#include <cstddef>
#include <cstdint>

#include "plan.hpp"

namespace halfulp::bulk {

/// Kernels take whole groups of this many elements, which is one cache line of bytes.
inline constexpr std::size_t group_size = 64;

/// Whole groups of elements for a kernel.
struct Batch {
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
  std::size_t count = 0;
  const std::uint8_t* random = nullptr;  ///< R, in elements as large as the kernel's input.
  bool bypass_cache = false;             ///< `out` must then be aligned to group_size bytes.
};

using NarrowKernel = void (*)(const NarrowPlan&, const Batch&);
using WidenKernel = void (*)(const WidenPlan&, const Batch&);

// Each gives the kernel for this CPU, or null if it lacks the instructions.
NarrowKernel general_kernel(const NarrowPlan& plan);
WidenKernel general_kernel(const WidenPlan& plan);
NarrowKernel packed_kernel(const NarrowPlan& plan);
WidenKernel packed_kernel(const WidenPlan& plan);
NarrowKernel f16c_kernel(const NarrowPlan& plan);
WidenKernel f16c_kernel(const WidenPlan& plan);

/// The quickest that can carry out `plan`, or null.
template <typename Plan>
auto select_kernel(const Plan& plan) {
  if (const auto kernel = plan.suits_f16c ? f16c_kernel(plan) : nullptr) return kernel;
  return plan.suits_packed ? packed_kernel(plan) : general_kernel(plan);
}

/// Where R comes from for the elements of one call.
struct RandomSource {
  Random random;
  std::uint64_t first_index = 0;
  const void* buffer = nullptr;
};

/// Writes R for `count` elements from `first` on, in lanes of 4 or 8 bytes, padded to whole groups.
void draw_random(const RandomSource& source, std::size_t first, std::size_t count,
                 std::size_t lane_size, std::uint8_t* out);

}  // namespace halfulp::bulk
