#include "model/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "halfulp/text.hpp"
#include "oracle/convert.hpp"

namespace halfulp {
namespace {

bool consume_hex_prefix(std::string_view& text) {
  const bool has_prefix = text.size() >= 2 && (text[1] == 'x' || text[1] == 'X') && text[0] == '0';
  if (has_prefix) text.remove_prefix(2);
  return has_prefix;
}

bool is_hex(std::string_view digits) {
  return !digits.empty() &&
         std::all_of(digits.begin(), digits.end(), [](char c) { return hex_digit(c) >= 0; });
}

/// 3e05 becomes 3.00E+05 or 300000, 4000 becomes 4000.0 or 4,000, and 1dec becomes 1-Dec.
bool may_be_hex_from_a_spreadsheet(std::string_view text) {
  std::string plain = lower_case(text);
  std::replace(plain.begin(), plain.end(), ',', '.');
  if (plain.find_first_not_of("0123456789.") == std::string::npos)
    return plain.ends_with("00") || plain.ends_with(".0") || contains(text, ",");
  const auto number = parse_numeral(plain);
  return (number && number->kind == Numeral::Kind::base_10 && number->has_exponent &&
          !is_hex(plain)) ||
         plain.ends_with("-dec") || plain.ends_with("-feb");
}

[[noreturn]] void refuse_bits(const Format& format, std::string_view text,
                              std::string_view digits) {
  std::string cause = is_hex(digits)
                          ? fmt::format("{} does not fit in the {} bits of an element of {}",
                                        quote(text), 8 * format.element_size(), format_name(format))
                          : quote(text) + " is not a hex bit pattern";
  if (may_be_hex_from_a_spreadsheet(text))
    cause += "; a spreadsheet may have turned the hex into a number, so export the column as text";
  if (!is_hex(digits) && !contains(text, "E+") && parse_numeral(text))
    cause += "; in a pairs file, numbers belong in input_value and output_value columns";
  throw std::invalid_argument(cause);
}

}  // namespace

std::uint64_t parse_bits(const Format& format, std::string_view text) {
  std::string_view digits = text;
  consume_hex_prefix(digits);
  const auto bits = parse_unsigned(digits, 16);
  if (!bits || *bits > detail::ones(8 * static_cast<int>(format.element_size()))) {
    refuse_bits(format, text, digits);
  }
  return *bits;
}

bool is_bit_pattern(std::string_view text) { return consume_hex_prefix(text) && is_hex(text); }

SourceValue parse_value(const Format& format, std::string_view text, std::string_view advice) {
  if (is_bit_pattern(text)) return {parse_bits(format, text)};
  const Numeral numeral = require_numeral(text);
  if (is_bit_pattern(text.substr(1))) {
    throw std::invalid_argument(quote(text) + " is a bit pattern with a sign; set the sign bit " +
                                "instead, or add p0 to make it a number");
  }
  const auto [result, open_case] = oracle::convert_text({decimal, format}, text);
  const bool lost = detail::is_float(format) ? result.flags.overflow : result.flags.inexact;
  const bool lost_sign = numeral.negative && !format.is_signed && result.flags.inexact;
  if (lost || lost_sign || result.flags.invalid || open_case != oracle::OpenCase::none) {
    throw std::invalid_argument(
        fmt::format("{} is not a value of {}{}", quote(text), format_name(format), advice));
  }
  return {result.bits, result.flags.inexact};
}

std::string show_bits(const Format& format, std::uint64_t bits) {
  return fmt::format("0x{:0{}x}", bits, 2 * format.element_size());
}

std::string show_value(const Format& format, std::uint64_t bits) {
  constexpr std::size_t readable = 22;
  std::string exact = exact_text(format, bits);
  if (exact.size() <= readable) return exact;
  const Result as_double = oracle::convert({format, f64}, bits).result;
  if (!as_double.flags.inexact) return shortest_text(f64, as_double.bits);
  // The format's own shortest text could be far from the value, if it has few mantissa bits.
  Format precise = format;
  precise.mantissa_bits = 64 - format.width() + format.mantissa_bits;
  precise.padding_bits = 0;
  const Result widened = oracle::convert({format, precise}, bits).result;
  return widened.flags.inexact ? exact : shortest_text(precise, widened.bits);
}

unsigned testfloat_flags(const Flags& flags) {
  return (flags.inexact ? inexact_flag : 0) | (flags.underflow ? underflow_flag : 0) |
         (flags.overflow ? overflow_flag : 0) | (flags.invalid ? invalid_flag : 0) | (flags.division_by_zero ? division_flag : 0);
}

std::string show_flags(const Flags& flags) {
  std::vector<std::string_view> names;
  if (flags.inexact) names.emplace_back("inexact");
  if (flags.underflow) names.emplace_back("underflow");
  if (flags.overflow) names.emplace_back("overflow");
  if (flags.division_by_zero) names.emplace_back("division-by-zero");
  if (flags.invalid) names.emplace_back("invalid");
  return names.empty() ? "no flags" : join(names);
}

}  // namespace halfulp
