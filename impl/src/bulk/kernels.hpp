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

// The kernel for this CPU, or null if it has no vector instructions.
NarrowKernel select_kernel(const NarrowPlan& plan);
WidenKernel select_kernel(const WidenPlan& plan);

}  // namespace halfulp::bulk
