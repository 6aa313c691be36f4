#pragma once

// The inputs that a live quantiser is given.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/array.hpp"
#include "model/quantizer_claim.hpp"

namespace halfulp::tensors {

/// A matrix of the source format, for one call.
struct ProbeTensor {
  std::string probe;  ///< What it tries, such as "ties".
  std::string name;   ///< The same, with a number if the probe takes several calls.
  Array values;
};

struct DirectedOptions {
  std::uint64_t noise_seed = 1;
  bool has_partial_blocks = false;
  bool is_flat = false;  ///< The quantiser is not told the shape, so a short row comes alone.
};

/// Each probe keeps to its own kind of block, so that a fault shows in few of them. Those that a
/// quantiser is likeliest to refuse come last.
std::vector<ProbeTensor> directed_tensors(const QuantizerClaim& claim,
                                          const DirectedOptions& options);

/// Every pair of a block's maximum and an element that is no larger, in both signs of each, for a
/// source of 16 bits. NaNs count as the largest.
class MaximumPairs {
 public:
  MaximumPairs(const Format& from, std::size_t block_size);

  /// A few million values at a time.
  std::optional<ProbeTensor> next();
  [[nodiscard]] double share_done() const;

 private:
  [[nodiscard]] const char* probe_of(std::uint32_t magnitude) const;
  void fill_block(std::uint16_t* block);

  Format from_;
  std::size_t block_size_;
  std::vector<std::uint16_t> codes_;  // By magnitude, then by sign.
  std::size_t maximum_ = 0;           // Both index `codes_`.
  std::size_t element_ = 0;
  std::size_t blocks_ = 0;
  std::size_t calls_ = 0;
};

}  // namespace halfulp::tensors
