#include "format/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

namespace halfulp {

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string quoted = "'";
  quoted.append(text.substr(0, longest)).append(text.size() > longest ? "...'" : "'");
  // A NUL would cut short the exception message that this goes into.
  std::replace(quoted.begin(), quoted.end(), '\0', '?');
  return quoted;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  std::uint64_t value = 0;
  // Captures are mostly random hex digits, on which a branch for each would be mispredicted.
  if (base == 16 && !text.empty() && text.size() <= 16) {
    static constexpr auto digits = [] {
      std::array<std::uint8_t, 256> values{};
      for (std::size_t c = 0; c < values.size(); ++c)
        values[c] = static_cast<std::uint8_t>(hex_digit(static_cast<char>(c)));
      return values;
    }();
    unsigned all_digits = 0;
    for (const char c : text) {
      const unsigned digit = digits[static_cast<unsigned char>(c)];
      value = (value << 4) | digit;
      all_digits |= digit;
    }
    return all_digits < 16 ? std::optional(value) : std::nullopt;
  }
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

}  // namespace halfulp
