#pragma once

// Comparing a piece's elements with what a model expects, and reporting the differences.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tensors/checking/finding.hpp"

namespace halfulp::tensors {

/// A model's results for one piece.
struct Prediction {
  std::vector<std::uint64_t> expected;
  /// halfulp's own converter's, as elements. Empty if it has no such conversion.
  std::vector<std::uint8_t> production;
  /// Whether a different element is no fault at this index of the piece.
  std::function<bool(std::size_t)> is_open;
  bool swaps_pairs = false;
};

class ElementTally {
 public:
  /// Returns the piece's mismatches.
  std::uint64_t add(const Bench& bench, const Piece& piece, const Prediction& prediction);

  [[nodiscard]] std::uint64_t mismatches() const { return mismatch_; }

  /// Whether `holds` for the input and the observed bits of each of the first mismatches.
  [[nodiscard]] bool all_misses(
      const std::function<bool(std::uint64_t, std::uint64_t)>& holds) const;

  void report(const Layout& layout, const std::string& conversion, Finding& finding) const;

 private:
  struct Miss {
    std::uint64_t position;
    std::uint64_t input;
    std::uint64_t observed;
    std::uint64_t expected;
    std::uint64_t production;
  };

  std::uint64_t mismatch_ = 0;
  std::uint64_t in_padding_ = 0;
  std::uint64_t unspecified_ = 0;
  std::vector<Miss> first_misses_;
};

/// Adds the order of packed elements, and its fault if they are the other way round.
void describe_packing(const Layout& layout, bool is_swapped, TensorModel& model);

/// The keys of a model, such as "from=bf16 to=mxfp4 scale=floor".
std::string keys_text(const Format& from, const TensorModel& model);

}  // namespace halfulp::tensors
