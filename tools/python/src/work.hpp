#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <thread>

#include "api/context.hpp"
#include "keywords.hpp"
#include "support/read_watcher.hpp"

namespace halfulp::python {

/// Work that may take long. It runs without the GIL and in the default floating-point environment,
/// and the thread that began it looks for Ctrl-C and passes on its progress.
class Work {
 public:
  Work() = default;
  /// Takes `corpus` and `threads`. `on_progress` is None, or takes a task and a share.
  Work(Keywords& keywords, nb::object on_progress);

  [[nodiscard]] const api::Context& context() const { return context_; }

  template <typename Action>
  auto run(const Action& action) {
    const HostEnvironment default_environment;
    const ReadWatcher watcher([this] { poll(); });
    const nb::gil_scoped_release unlocked;
    return action();
  }

  /// Throws what a signal handler raises. Any thread may call it, without the GIL.
  void poll();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds between_polls{50};

  nb::object on_progress_ = nb::none();
  api::Context context_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_poll_ = Clock::now();
  std::mutex mutex_;  // For the task and its share.
  std::string task_;
  double share_ = 0;
};

}  // namespace halfulp::python
