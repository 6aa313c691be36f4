#pragma once

#include <array>
#include <cstdint>

#include "model/engine.hpp"

namespace halfulp {

/// The values of R at which stochastic rounding goes wrong.
class RandomEdges {
 public:
  static constexpr std::size_t count = 4;

  explicit RandomEdges(const Conversion& conversion);

  /// The least and the greatest R, and the two between which the result of `input` changes. If it
  /// never does, those are the two in the middle.
  [[nodiscard]] std::array<std::uint64_t, count> of(std::uint64_t input) const;

 private:
  Engine engine_;
  std::uint64_t greatest_;
};

}  // namespace halfulp
