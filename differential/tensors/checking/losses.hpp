#pragma once

#include <cstdint>
#include <vector>

#include "tensors/checking/finding.hpp"

namespace halfulp::tensors {

/// What quantising cost: the stored values against the original ones, whatever the verdict.
class Losses {
 public:
  /// `rounding` is into the element, from any source.
  Losses(const Bench& bench, const Conversion& rounding);

  /// Whether the piece at this index is new. It will not be again.
  bool claims(std::size_t index);

  /// For a stretch in which an element stands for itself times `unit`.
  void add(const Piece& piece, std::size_t begin, std::size_t end, double unit);

  void report(TensorReport& report) const;

 private:
  const Layout& layout_;
  Numbers& elements_;
  double least_clipped_;
  std::vector<bool> is_claimed_;

  std::uint64_t clipped_ = 0;
  std::uint64_t zeroed_ = 0;
  double largest_error_ = 0;
  std::uint64_t largest_error_at_ = 0;
};

}  // namespace halfulp::tensors
