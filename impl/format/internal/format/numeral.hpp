#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace halfulp {

/// A number's text, cut into its parts. Giving it a value is left to the oracle and to impl.
struct Numeral {
  enum class Kind : std::uint8_t { base_10, base_16, infinity, nan };

  Kind kind = Kind::base_10;
  bool negative = false;

  /// Without the point and without leading or trailing zeros, so empty for zero.
  std::string digits;

  /// The value is `digits` times 10^exponent, or times 2^exponent for hex.
  std::int64_t exponent = 0;

  // How it was written, which says at what precision it was printed.
  std::int64_t trailing_zeros = 0;
  std::int64_t fraction_digits = 0;
  bool has_exponent = false;

  [[nodiscard]] bool is_finite() const { return kind == Kind::base_10 || kind == Kind::base_16; }
};

/// Reads what strtod does in the C locale: 1.5, -.5e-3, 0x1.8p3, inf, infinity, nan, nan(ind).
std::optional<Numeral> parse_numeral(std::string_view text);

/// The same, but throws std::invalid_argument.
Numeral require_numeral(std::string_view text);

}  // namespace halfulp
