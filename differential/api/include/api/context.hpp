#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "model/converter_spec.hpp"
#include "support/errors.hpp"
#include "support/temporary_paths.hpp"

namespace halfulp::api {

/// The work was given up, because Context::stop asked for that.
class Stopped : public std::exception {};

inline constexpr std::uint64_t most_threads = 1024;

/// Throws UsageError for a number of threads that makes no sense.
inline std::size_t checked_threads(std::uint64_t threads) {
  if (threads == 0 || threads > most_threads)
    throw UsageError(
        message("{} must be from 1 to {}", Option{"threads"}, std::to_string(most_threads)));
  return threads;
}

/// What a front end lends to a command.
struct Context {
  std::filesystem::path corpus;  ///< Its profiles/ folder has the producers' profiles.
  Hosts hosts = {};
  /// Told how far a task has come, from 0 to 1. Any thread may call it.
  std::function<void(std::string_view task, double share)> progress = {};
  std::stop_token stop = {};
  PathWatcher watch_temporary_path = {};
  std::size_t threads = 1;  ///< How many may check one tensor.

  [[nodiscard]] std::filesystem::path profile_folder() const { return corpus / "profiles"; }
  /// Reports progress. Throws Stopped.
  void reach(std::string_view task, double share) const {
    if (stop.stop_requested()) throw Stopped();
    if (progress) progress(task, share);
  }
};

}  // namespace halfulp::api
