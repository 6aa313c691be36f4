#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "format/strings.hpp"

namespace halfulp {

/// Dotted numbers without trailing zeros, so that comparing the vectors compares the versions.
using Version = std::vector<std::uint64_t>;

/// Reads the first numbers in text such as "2.2.0", "v6.2" or "ROCm 7.1.0-rc1".
inline std::optional<Version> parse_version(std::string_view text) {
  const std::size_t start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start);
  Version version;
  for (const std::string_view part :
       split(text.substr(0, text.find_first_not_of("0123456789.")), ".")) {
    const auto number = parse_unsigned(part);
    if (!number) return std::nullopt;
    version.push_back(*number);
  }
  while (!version.empty() && version.back() == 0) version.pop_back();
  return version;
}

struct VersionRange {
  Version from;
  std::optional<Version> before;

  [[nodiscard]] bool holds(const Version& version) const {
    return version >= from && (!before || version < *before);
  }
  [[nodiscard]] bool is_unbounded() const { return from.empty() && !before; }
};

}  // namespace halfulp
