#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace halfulp::testing {

/// Has CTest report the running test as skipped. The test should return after this.
void skip(std::string_view reason);
bool was_skipped();

/// The folder of outside captures that HALFULP_EXTRA_DATA names. Calls skip() if it is unset.
std::optional<std::filesystem::path> extra_data();

std::filesystem::path corpus();

/// The message of the exception that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

std::string read_file(const std::filesystem::path& path);

/// `text` with the first `from` replaced. Throws if there is none, so a test cannot miss unseen.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Returns the new file's path.
  std::string write(const std::string& name, std::string_view content);

 private:
  std::filesystem::path path_;
};

}  // namespace halfulp::testing
