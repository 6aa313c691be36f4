#pragma once

// Filling and scanning buffers as fast as a converter runs over them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/subject.hpp"

namespace halfulp {

/// Writes `count` 4-byte elements that count up from `first`.
void fill_counting(void* buffer, std::uint32_t first, std::size_t count);

/// Writes `count` elements of `size` bytes, from `first` on, each `step` above the one before.
void fill_stepping(void* buffer, std::size_t size, std::uint64_t first, std::uint64_t step,
                   std::size_t count);

/// How many of the leading elements surely are equal, or both NaN. A few more may be.
std::size_t skip_matching(const Format& format, const void* x, const void* y, std::size_t count);

/// Appends the runs of equal elements, each of `size` bytes.
void append_runs(std::vector<OutputRun>& runs, const void* buffer, std::size_t size,
                 std::size_t count);

/// Bytes with a margin on each side. All start with a pattern, so that a stray write shows.
class GuardedBuffer {
 public:
  /// The buffer starts `offset` bytes past a cache line. `margin` is a multiple of that line.
  explicit GuardedBuffer(std::size_t capacity, std::size_t offset = 0, std::size_t margin = 256)
      : margin_(margin), bytes_(capacity + offset + 2 * margin + alignment, pattern) {
    const auto address = reinterpret_cast<std::uintptr_t>(bytes_.data());
    start_ = bytes_.data() + margin + (0 - address) % alignment + offset;
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  GuardedBuffer(GuardedBuffer&&) = default;
  GuardedBuffer& operator=(GuardedBuffer&&) = default;
  ~GuardedBuffer() = default;

  [[nodiscard]] std::uint8_t* data() const { return start_; }

  void erase(std::size_t size) { std::fill_n(start_, size, pattern); }

  [[nodiscard]] bool is_untouched_around(std::size_t size) const {
    const auto is_pattern = [](std::uint8_t byte) { return byte == pattern; };
    return std::all_of(start_ - margin_, start_, is_pattern) &&
           std::all_of(start_ + size, start_ + size + margin_, is_pattern);
  }

 private:
  static constexpr std::size_t alignment = 256;
  static constexpr std::uint8_t pattern = 0xa5;

  std::size_t margin_;
  std::vector<std::uint8_t> bytes_;
  std::uint8_t* start_ = nullptr;
};

}  // namespace halfulp
