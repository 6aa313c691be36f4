#pragma once

// verify's commands. Each returns its exit status, and throws for bad usage.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/keys.hpp"

namespace halfulp::verify {

struct ReplayCommand {
  std::vector<std::string> paths;
  Keys keys;
  std::optional<std::string> profile;
  std::optional<std::string> inputs;
  std::optional<std::string> printf_format;
  std::optional<std::string> tolerance;
  bool strict = false;
  bool json = false;

  [[nodiscard]] int run() const;
};

struct ConvertCommand {
  std::vector<std::string> values;
  Keys keys;
  std::string engine = "oracle";
  bool bits = false;
  bool exact = false;
  bool json = false;

  [[nodiscard]] int run() const;
};

struct FormatsCommand {
  std::optional<std::string> name;
  bool json = false;

  [[nodiscard]] int run() const;
};

}  // namespace halfulp::verify
