#include "support/read_watcher.hpp"

#include <utility>

namespace halfulp {
namespace {

thread_local const ReadWatcher* current_read_watcher = nullptr;

}  // namespace

ReadWatcher::ReadWatcher(std::function<void()> on_read)
    : on_read_(std::move(on_read)), outer_(std::exchange(current_read_watcher, this)) {}

ReadWatcher::~ReadWatcher() { current_read_watcher = outer_; }

void ReadWatcher::notify() {
  if (current_read_watcher != nullptr) current_read_watcher->on_read_();
}

}  // namespace halfulp
