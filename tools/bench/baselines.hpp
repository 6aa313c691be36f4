#pragma once

// The loops that halfulp is measured against.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace halfulp::bench {

using Loop = void (*)(const void* in, void* out, std::size_t count);

struct Baseline {
  std::string name;
  Loop loop;
};

/// Plain casts between unsigned integers, named "copy/IN/OUT" by their bytes, and whichever of
/// "f16c/f16", "eigen/f16" and "eigen/bf16" can be built here. Those take f32.
std::vector<Baseline> baselines();

/// Puts every f32 through F16C, a cache-sized buffer at a time. Returns false without F16C.
bool sweep_with_f16c();

}  // namespace halfulp::bench
