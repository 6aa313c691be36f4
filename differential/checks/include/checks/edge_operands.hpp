#pragma once

// Directed operands: where arithmetic goes wrong, when there are too many combinations to
// enumerate.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/terms.hpp"

namespace halfulp {

struct OperandOptions {
  std::size_t count = std::size_t{1} << 18;  ///< Of draws, besides the special values.
  std::uint64_t seed = 1;
  std::size_t length = 0;  ///< Of a dot product. Those are fewer, by about their length.
};

/// Every combination of special values; results on and just beside the target's values and ties,
/// at the ends of its range too; cancellation; and noise. Those of an operation other than a dot
/// product are sorted and distinct.
std::vector<Terms> edge_operands(const Operation& operation, const OperandOptions& options = {});

/// Every combination, in the order of case_at().
std::vector<Terms> all_operands(const Operation& operation);

}  // namespace halfulp
