#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace halfulp {

/// A bar on standard error, if that is a terminal and the work is slow. It leaves no trace.
class Progress {
 public:
  Progress(std::string label, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call it.
  void advance(std::uint64_t amount);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  std::uint64_t total_;
  bool is_wanted_;
  std::mutex mutex_;
  std::uint64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace halfulp
