#pragma once

#include <cstdint>
#include <vector>

#include "model/terms.hpp"

namespace halfulp {

struct DotInputOptions {
  std::size_t length = 64;
  std::size_t count = 4096;
  std::uint64_t seed = 1;
  bool has_specials = true;  ///< Subnormals, signed zeros, infinities, NaN and overflow.
};

/// Dot products that show how their terms are grouped, cut and rounded: ordinary ones, small terms
/// beside large ones that cancel, and sums that carry.
std::vector<Terms> dot_inputs(const Conversion& conversion, const DotInputOptions& options);

}  // namespace halfulp
