#pragma once

// What a kernel is asked, and what it answers, when it looks for runs. The window is cut into
// stretches, one for each thread. A thread generates its inputs, converts each exactly once, and
// reports its first output and each change after that. So no output is inferred from another
// thread's.

#include <cstdint>
#include <vector>

namespace halfulp::capture {

inline constexpr std::uint32_t stretch_length = 1024;

struct Window {
  std::uint32_t first;
  std::uint32_t count;     ///< From 1 to 2^31.
  std::uint32_t capacity;  ///< How many changes there is room for.
  std::uint32_t lane = 0;  ///< The lane that gets the inputs, and whose output is kept.
  std::uint32_t other_lanes = 0;  ///< The code that every other lane holds.

  [[nodiscard]] std::uint32_t stretches() const { return (count - 1) / stretch_length + 1; }
};

/// An input whose output differs from that of the input before it.
struct Change {
  std::uint32_t input;
  std::uint32_t output;
};

struct Findings {
  /// All that were seen. If that is over the capacity, the rest of the findings is empty.
  std::uint32_t change_count = 0;
  std::vector<Change> changes;  ///< In any order.
  std::vector<std::uint32_t> first_outputs;  ///< Of each stretch.
};

/// Copies a kernel's findings back from the buffers that it wrote.
template <typename Buffer>
Findings read_findings(const Window& window, std::uint32_t change_count, const Buffer& changes,
                       const Buffer& first_outputs) {
  Findings findings{change_count, {}, {}};
  if (change_count > window.capacity) return findings;
  findings.changes.resize(change_count);
  if (change_count > 0) changes.read(findings.changes.data(), change_count * sizeof(Change));
  findings.first_outputs.resize(window.stretches());
  first_outputs.read(findings.first_outputs.data(), window.stretches() * sizeof(std::uint32_t));
  return findings;
}

}  // namespace halfulp::capture
