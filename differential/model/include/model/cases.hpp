#pragma once

// Every combination of an operation's operands, by number. The last operand counts fastest.

#include <cstdint>
#include <optional>
#include <vector>

#include "halfulp/detail/layout.hpp"
#include "model/terms.hpp"

namespace halfulp {

/// With more bits of operands than this, results are compared with a Calculator's.
inline constexpr int most_bits_compared_with_scalar = 24;

inline int operand_bits(const Operation& operation) {
  return operand_count(operation.op) * operation.conversion.from.width();
}

inline Terms case_at(const Operation& operation, std::uint64_t number) {
  const Format& from = operation.conversion.from;
  const auto operand = [&](int position) -> std::uint64_t {
    const int later = operand_count(operation.op) - 1 - position;
    if (later < 0) return 0;
    return (number >> (later * from.width()) & detail::ones(from.width())) << from.padding_bits;
  };
  return {operation.op, {operand(0), operand(1), operand(2)}};
}

/// Consecutive cases whose results are to be compared with halfulp's own. A host gets its bytes.
struct CaseRange {
  Operation operation;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  // A case is a sample if its number leaves this remainder.
  std::uint64_t sample_stride = 1;
  std::uint64_t sample_remainder = 0;
  std::optional<std::uint64_t> tolerance = {};
  std::uint64_t most_differences = 0;  ///< To list. Any more are only counted.
};

struct CaseResult {
  std::uint64_t number = 0;
  std::uint64_t bits = 0;
};

/// A case that is neither listed nor counted here matched, or was within the tolerance.
struct CaseFindings {
  std::uint64_t covered = 0;  ///< At least one case of the range, from its first.
  std::uint64_t unlisted_differences = 0;
  std::uint64_t largest_distance = 0;  ///< In steps, if there is a tolerance.
  std::vector<CaseResult> samples = {};
  std::vector<CaseResult> differences = {};  ///< None of them is a sample.
};

}  // namespace halfulp
