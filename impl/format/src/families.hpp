#pragma once

// The formats whose names carry their parameters: IEEE P3109 and `custom:`. Names are lower case.

#include <optional>
#include <string>
#include <string_view>

#include "halfulp/format.hpp"

namespace halfulp {

/// Nothing if `name` is not of the family; throws if it is, but names an impossible format.
std::optional<Format> parse_p3109(std::string_view name);
std::optional<Format> parse_custom(std::string_view name);

std::optional<std::string> p3109_name(const Format& format);
std::string custom_name(const Format& format);

}  // namespace halfulp
