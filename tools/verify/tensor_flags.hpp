#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "readers/read_options.hpp"
#include "tensors/options.hpp"

namespace halfulp::verify {

/// The flags that say what a tensor file does not.
class TensorFlags {
 public:
  void declare(Options& options);

  /// Throws std::invalid_argument.
  [[nodiscard]] tensors::TensorOptions options(const ReadOptions& reading) const;

  /// Those that were given, as a shell takes them, each after a space.
  [[nodiscard]] std::string text() const;

 private:
  struct Flag {
    const char* name;
    const char* type;
    const char* help;
    std::optional<std::string> value = {};
  };

  [[nodiscard]] const std::optional<std::string>& value_of(std::string_view name) const;

  std::vector<Flag> flags_;
};

}  // namespace halfulp::verify
