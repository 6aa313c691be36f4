#pragma once

// Formats and conversions by name. Bad text throws std::invalid_argument, whose message says what
// is allowed.

#include <string>
#include <string_view>

#include "halfulp/conversion.hpp"
#include "halfulp/format.hpp"

namespace halfulp {

/// Reads a catalogue name, a vendor's alias, a P3109 name or `custom:...`, in any letter case.
HALFULP_API Format parse_format(std::string_view name);

/// The name that parse_format() reads back as the same format.
HALFULP_API std::string format_name(const Format& format);

/// Reads keys separated by spaces, such as "from=f32 to=f8e4m3fn round=rtz overflow=satfinite".
HALFULP_API Conversion parse_conversion(std::string_view keys);

}  // namespace halfulp
