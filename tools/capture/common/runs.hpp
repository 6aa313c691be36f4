#pragma once

// Joins the findings of successive windows into runs, in bounded memory.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>

#include "scan.hpp"

namespace halfulp::capture {

/// Bit patterns, both ends included.
struct Range {
  std::uint32_t first = 0;
  std::uint32_t last = 0xffff'ffff;
};

struct Run {
  std::uint32_t first;
  std::uint32_t last;
  std::uint32_t output;
};

struct ScanLimits {
  std::uint32_t capacity = 1U << 18;
  /// Enough threads to fill a large GPU, in a launch too short for a display's watchdog.
  std::uint32_t widest_window = 1U << 28;
};

/// Returns false to end the search.
using RunReceiver = std::function<bool(const Run&)>;

class RunJoiner {
 public:
  explicit RunJoiner(RunReceiver receive) : receive_(std::move(receive)) {}

  [[nodiscard]] bool has_stopped() const { return has_stopped_; }

  /// Windows must follow each other without a gap.
  void add(const Window& window, Findings findings) {
    std::sort(findings.changes.begin(), findings.changes.end(),
              [](const Change& a, const Change& b) { return a.input < b.input; });
    auto change = findings.changes.begin();
    for (std::uint32_t stretch = 0; stretch < window.stretches(); ++stretch) {
      const std::uint32_t start = stretch * stretch_length;
      const std::uint32_t end = std::min(start + stretch_length, window.count);
      std::uint32_t previous = window.first + start;
      note({previous, findings.first_outputs.at(stretch)});
      for (; change != findings.changes.end() && change->input - window.first < end; ++change) {
        if (change->input <= previous) refuse_findings();
        previous = change->input;
        note(*change);
      }
    }
    if (change != findings.changes.end()) refuse_findings();
  }

  void end_at(std::uint32_t last) {
    if (is_open_ && !has_stopped_) has_stopped_ = !receive_({open_.input, last, open_.output});
    is_open_ = false;
  }

 private:
  [[noreturn]] static void refuse_findings() {
    throw std::runtime_error("the kernel reported an input twice, or one that it was not given");
  }

  void note(const Change& change) {
    if (is_open_ && change.output == open_.output) return;
    end_at(change.input - 1);
    open_ = change;
    is_open_ = true;
  }

  RunReceiver receive_;
  Change open_{};
  bool is_open_ = false;
  bool has_stopped_ = false;
};

/// Gives `receive` the longest runs of `range`, in rising order. Returns false if it refused one.
inline bool find_runs(const std::function<Findings(const Window&)>& scan, const Range& range,
                      const RunReceiver& receive, const ScanLimits& limits = {}) {
  RunJoiner joiner(receive);
  std::uint64_t width = limits.widest_window;
  for (std::uint64_t next = range.first; next <= range.last && !joiner.has_stopped();) {
    const Window window{static_cast<std::uint32_t>(next),
                        static_cast<std::uint32_t>(std::min(width, range.last - next + 1)),
                        limits.capacity};
    Findings findings = scan(window);
    if (findings.change_count >= window.count)
      throw std::runtime_error("the kernel reported more changes than it had inputs");
    if (findings.change_count > window.capacity) {
      // Aim to fill half the room. This is at most half the width, so the retries end.
      width = std::uint64_t{window.count} * window.capacity / findings.change_count / 2;
      width = std::max<std::uint64_t>(width, 1);
      continue;
    }
    if (findings.change_count <= window.capacity / 4)
      width = std::min<std::uint64_t>(2 * width, limits.widest_window);
    joiner.add(window, std::move(findings));
    next += window.count;
  }
  joiner.end_at(range.last);
  return !joiner.has_stopped();
}

}  // namespace halfulp::capture
