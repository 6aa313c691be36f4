#include "format/numeral.hpp"

#include <algorithm>
#include <stdexcept>

#include "format/strings.hpp"

namespace halfulp {
namespace {

bool consume_minus(std::string_view& text) {
  if (consume(text, "-")) return true;
  consume(text, "+");
  return false;
}

std::optional<std::int64_t> parse_exponent(std::string_view text) {
  const bool negative = consume_minus(text);
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  // No run of digits that fits in memory can bring an exponent this large back into range.
  constexpr std::uint64_t huge = std::uint64_t{1} << 56;
  const auto size = static_cast<std::int64_t>(std::min(parse_unsigned(text).value_or(huge), huge));
  return negative ? -size : size;
}

/// Zeros are only counted, until another digit shows that they are not the last.
void append_digit(Numeral& numeral, char digit) {
  if (digit == '0') {
    ++numeral.trailing_zeros;
    return;
  }
  if (!numeral.digits.empty() && numeral.trailing_zeros > 0)
    numeral.digits.append(static_cast<std::size_t>(numeral.trailing_zeros), '0');
  numeral.trailing_zeros = 0;
  numeral.digits.push_back(is_digit(digit) ? digit : static_cast<char>(digit | ' '));
}

std::optional<Numeral> parse_finite(std::string_view text, bool negative) {
  const bool hex = consume(text, "0x") || consume(text, "0X");
  Numeral numeral{hex ? Numeral::Kind::base_16 : Numeral::Kind::base_10, negative};
  bool has_digits = false;
  bool has_point = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (hex ? hex_digit(c) < 0 : !is_digit(c)) break;
    has_digits = true;
    if (has_point) ++numeral.fraction_digits;
    append_digit(numeral, c);
  }
  if (!has_digits) return std::nullopt;
  if (!text.empty()) {
    const auto exponent = parse_exponent(text.substr(1));
    if ((text.front() | ' ') != (hex ? 'p' : 'e') || !exponent) return std::nullopt;
    numeral.exponent = *exponent;
    numeral.has_exponent = true;
  }
  numeral.exponent += (numeral.trailing_zeros - numeral.fraction_digits) * (hex ? 4 : 1);
  return numeral;
}

}  // namespace

std::optional<Numeral> parse_numeral(std::string_view text) {
  text = trim(text);
  const bool negative = consume_minus(text);
  if (text.starts_with('.') || (!text.empty() && is_digit(text.front())))
    return parse_finite(text, negative);
  const std::string word = lower_case(text);
  if (word == "inf" || word == "infinity") return Numeral{Numeral::Kind::infinity, negative};
  const bool is_nan =
      word == "nan" || (word.starts_with("nan(") && word.find(')') == word.size() - 1);
  return is_nan ? std::optional(Numeral{Numeral::Kind::nan, negative}) : std::nullopt;
}

Numeral require_numeral(std::string_view text) {
  if (auto numeral = parse_numeral(text)) return std::move(*numeral);
  throw std::invalid_argument(quote(text) +
                              " is not a number; write it like 1.5, -2e-3, 0x1.8p3, inf or nan");
}

}  // namespace halfulp
