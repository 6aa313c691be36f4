#pragma once

// How an observed output compares with some expected bits.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "halfulp/detail/layout.hpp"
#include "model/observation.hpp"
#include "model/report.hpp"
#include "oracle/convert.hpp"

namespace halfulp {

/// Unused bits must be zero in an output.
inline bool is_code(const Format& format, std::uint64_t bits) {
  return (bits & ~detail::used_bits(format)) == 0;
}

/// Any NaN matches any NaN.
inline bool bits_match(const Format& format, std::uint64_t observed, std::uint64_t expected) {
  return observed == expected || (detail::is_nan(format, expected) &&
                                  detail::is_nan(format, observed) && is_code(format, observed));
}

/// The same, for an output that may have been printed.
bool shows_value(const Observation& observation, const Format& format, std::uint64_t bits);

/// For an output that is a NaN: whether it has these bits, as far as the capture shows them.
bool shows_nan_bits(const Observation& observation, const Format& format, std::uint64_t nan);

/// The output as bits, unless it was printed and no code prints so.
std::optional<std::uint64_t> observed_bits(const Observation& observation, const Format& format);

bool shows_a_code(const Observation& observation, const Format& format);

/// The number of steps between two codes, or nothing if either is a NaN, an infinity or no code.
std::optional<std::uint64_t> steps_between(const Format& format, std::uint64_t a, std::uint64_t b);

struct CodeVerdict {
  Verdict verdict;
  std::optional<std::uint64_t> steps = {};  ///< From the expected code, if a tolerance is set.
};

/// The one rule for an output of a capture, a sweep or a tensor, before any profile is consulted.
/// `is_open` says that the case is unspecified, so that any code is allowed.
inline CodeVerdict judge_code(const Format& format, std::uint64_t observed, std::uint64_t expected,
                              std::optional<std::uint64_t> tolerance, bool is_open) {
  const auto steps = tolerance ? steps_between(format, observed, expected) : std::nullopt;
  // The two zeros are no step apart, but a tolerance of 0 still means the same bits.
  if (bits_match(format, observed, expected) ||
      (steps && std::max<std::uint64_t>(*steps, 1) <= tolerance))
    return {Verdict::match, steps};
  if (is_open && is_code(format, observed)) return {Verdict::unspecified};
  return {Verdict::mismatch, steps};
}

/// Throws std::invalid_argument if an operation is claimed of a file that records conversions.
void require_operands_of(Op op, const Observation& observation);

/// Whether the keys, as they were stated, leave a converter free to give any code in this case.
bool is_left_open(const Keys& stated, oracle::OpenCase open_case);

}  // namespace halfulp
