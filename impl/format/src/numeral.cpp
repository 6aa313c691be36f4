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

std::optional<Numeral> parse_finite(std::string_view text, Numeral numeral) {
  const bool hex = consume(text, "0x");
  numeral.kind = hex ? Numeral::Kind::base_16 : Numeral::Kind::base_10;
  if (const std::size_t mark = text.find(hex ? 'p' : 'e'); mark != std::string_view::npos) {
    const auto exponent = parse_exponent(text.substr(mark + 1));
    if (!exponent) return std::nullopt;
    numeral.exponent = *exponent;
    numeral.has_exponent = true;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    numeral.fraction_digits = static_cast<std::int64_t>(digits.size() - point);
  }
  const auto is_valid = [hex](char c) { return hex ? hex_digit(c) >= 0 : is_digit(c); };
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_valid)) return std::nullopt;

  const std::size_t end = digits.find_last_not_of('0') + 1;
  const std::size_t begin = std::min(digits.find_first_not_of('0'), end);
  numeral.trailing_zeros = static_cast<std::int64_t>(digits.size() - end);
  numeral.digits = digits.substr(begin, end - begin);
  numeral.exponent += (numeral.trailing_zeros - numeral.fraction_digits) * (hex ? 4 : 1);
  return numeral;
}

}  // namespace

std::optional<Numeral> parse_numeral(std::string_view text) {
  const std::string lowered = lower_case(trim(text));
  std::string_view rest = lowered;
  Numeral numeral;
  numeral.negative = consume_minus(rest);
  if (rest == "inf" || rest == "infinity") {
    numeral.kind = Numeral::Kind::infinity;
  } else if (rest == "nan" || (rest.starts_with("nan(") && rest.find(')') == rest.size() - 1)) {
    numeral.kind = Numeral::Kind::nan;
  } else {
    return parse_finite(rest, std::move(numeral));
  }
  return numeral;
}

Numeral require_numeral(std::string_view text) {
  if (auto numeral = parse_numeral(text)) return std::move(*numeral);
  throw std::invalid_argument(quote(text) +
                              " is not a number; write it like 1.5, -2e-3, 0x1.8p3, inf or nan");
}

}  // namespace halfulp
