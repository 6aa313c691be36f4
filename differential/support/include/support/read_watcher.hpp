#pragma once

#include <functional>

namespace halfulp {

/// While it lives, it is called whenever this thread reads more of a text file. A front end that
/// cannot leave Ctrl-C to the system throws from it, to give up in the middle of a long file.
class ReadWatcher {
 public:
  explicit ReadWatcher(std::function<void()> on_read);
  ReadWatcher(const ReadWatcher&) = delete;
  ReadWatcher& operator=(const ReadWatcher&) = delete;
  ~ReadWatcher();

  /// Calls this thread's watcher, if it has one.
  static void notify();

 private:
  std::function<void()> on_read_;
  const ReadWatcher* outer_;
};

}  // namespace halfulp
