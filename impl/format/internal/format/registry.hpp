#pragma once

#include <span>
#include <string_view>

#include "halfulp/format.hpp"

namespace halfulp {

struct NamedFormat {
  std::string_view name;
  Format format;
  std::string_view aliases;  ///< Lower case, separated by spaces.
};

/// Every built-in format, floats first.
std::span<const NamedFormat> named_formats();

}  // namespace halfulp
