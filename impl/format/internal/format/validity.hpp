#pragma once

#include <optional>
#include <string>

#include "halfulp/conversion.hpp"
#include "halfulp/format.hpp"

namespace halfulp {

inline constexpr int max_exponent_bits = 16;
inline constexpr int max_bias = 1 << 16;

/// Why no such format can exist, if it cannot.
std::optional<std::string> format_defect(const Format& format);

/// Throws std::invalid_argument unless the converters are defined on `conversion`.
void require_valid(const Conversion& conversion);

}  // namespace halfulp
