#pragma once

// Finding the input on which foreign code crashes or hangs.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "model/subject.hpp"

namespace halfulp {

/// Waiting out every hang in full would take minutes.
inline std::chrono::seconds timeout_for_search(const ConverterFailure& failure,
                                               std::chrono::seconds timeout) {
  const bool is_hang = dynamic_cast<const ConverterHang*>(&failure) != nullptr;
  return is_hang ? std::max(timeout / 10, std::chrono::seconds(1)) : timeout;
}

/// Bisects `count` positions for one that fails alone, where some other does not. `start` gives a
/// pointer to a fresh instance, and `attempt` tries that on the positions from one up to another.
template <typename Start, typename Attempt>
std::optional<std::uint64_t> find_culprit(std::uint64_t count, const Start& start,
                                          const Attempt& attempt) {
  if (count == 0) return std::nullopt;
  decltype(start()) fresh;
  const auto fails = [&](std::uint64_t begin, std::uint64_t end) {
    try {
      if (!fresh) fresh = start();
      attempt(*fresh, begin, end);
      return false;
    } catch (const ConverterFailure&) {
      fresh.reset();
      return true;
    }
  };
  if (fails(0, 1)) {
    const bool is_alone =
        count == 1 || !fails(count / 2, count / 2 + 1) || !fails(count - 1, count);
    return is_alone ? std::optional<std::uint64_t>(0) : std::nullopt;
  }
  // A piece that passes costs less than one that fails, so the pieces are small.
  constexpr std::uint64_t pieces = 16;
  std::uint64_t begin = 0;
  for (std::uint64_t end = count; end - begin > 1;) {
    const std::uint64_t length = (end - begin + pieces - 1) / pieces;
    while (begin + length < end && !fails(begin, begin + length)) begin += length;
    end = std::min(end, begin + length);
  }
  return fails(begin, begin + 1) ? std::optional(begin) : std::nullopt;
}

}  // namespace halfulp
