#pragma once

// Numbers as text, in any format. Nothing here depends on the locale.

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "halfulp/conversion.hpp"
#include "halfulp/format.hpp"

namespace halfulp {

/// Rounds decimal or hex-float text of any length, once, as strtod reads it. `conversion.from` is
/// not used. Throws std::invalid_argument if the text is not a number.
[[nodiscard]] HALFULP_API Result convert_text(const Conversion& conversion, std::string_view text,
                                              std::uint64_t index = 0);

/// The shortest text that rounds back to `bits` under rne; the nearest, where several are as short.
[[nodiscard]] HALFULP_API std::string shortest_text(const Format& format, std::uint64_t bits);

/// Every digit of the value of `bits`.
[[nodiscard]] HALFULP_API std::string exact_text(const Format& format, std::uint64_t bits);

// A number is not a bit pattern.
std::string shortest_text(const Format&, std::floating_point auto) = delete;
std::string exact_text(const Format&, std::floating_point auto) = delete;

}  // namespace halfulp
