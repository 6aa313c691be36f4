#include "output/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "reports/writers.hpp"

namespace halfulp {

Progress::Progress(std::string label, std::uint64_t total)
    : label_(std::move(label)),
      total_(total),
      is_wanted_(total > 0 && isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (drawn_ != start_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void Progress::advance(std::uint64_t amount) {
  if (!is_wanted_) return;
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  const Clock::time_point now = Clock::now();
  if (done_ == 0 || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  constexpr std::size_t width = 30;
  const double share = std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_));
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 / share - 1);
  fmt::print(stderr, "\r\x1b[K{:.24} [{:<{}}] {:3.0f}%, {:.0f} s left", printable(label_),
             std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share,
             seconds_left);
}

}  // namespace halfulp
