#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace halfulp {

/// Bad input. what() is "file:line: cause".
class InputError : public std::runtime_error {
 public:
  /// Line 0 stands for the whole file.
  InputError(const std::string& file, std::size_t line, const std::string& cause)
      : std::runtime_error(location_of(file, line) + ": " + cause),
        location_size_(location_of(file, line).size()) {}

  [[nodiscard]] std::string location() const { return {what(), location_size_}; }
  [[nodiscard]] std::string cause() const { return what() + location_size_ + 2; }

  static std::string location_of(const std::string& file, std::size_t line) {
    return line == 0 ? file : file + ':' + std::to_string(line);
  }

 private:
  std::size_t location_size_;
};

/// Runs `action`, and gives a place to the std::invalid_argument that a name or a number may throw.
template <typename Action>
decltype(auto) at_line(const std::string& file, std::size_t line, Action&& action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    throw InputError(file, line, error.what());
  }
}

}  // namespace halfulp
