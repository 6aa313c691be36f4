#include "observations/printed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "oracle/convert.hpp"
#include "oracle/value.hpp"

namespace halfulp {

using Unit = oracle::Precision::Unit;

std::optional<std::uint64_t> code_printed_as(const Format& format, const Printed& printed) {
  const oracle::Value value = oracle::value_of(printed.numeral);
  // The numbers that print as a power of ten lie unevenly around it, so the nearest may not do.
  for (const Rounding round : {Rounding::rne, Rounding::rtz, Rounding::raz}) {
    const std::uint64_t bits =
        oracle::convert_value({decimal, format, round, satpropagate}, value).result.bits;
    if (prints_as(format, bits, printed)) return bits;
  }
  return std::nullopt;
}

std::optional<oracle::Precision> parse_printf(std::string_view format) {
  const std::string lowered = lower_case(trim(format));
  std::string_view rest = lowered;
  const auto take = [&](std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    return taken;
  };
  const bool starts_well = consume(rest, "%");
  take("-+ #0123456789");
  const bool has_precision = consume(rest, ".");
  const std::string_view digits = has_precision ? take("0123456789") : "6";
  take("l");
  if (starts_well && digits.size() <= 4) {
    const auto count = static_cast<std::int64_t>(parse_unsigned(digits).value_or(0));
    if (rest == "f") return {{Unit::decimal_places, count}};
    if (rest == "e") return {{Unit::significant_digits, count + 1}};
    if (rest == "g") return {{Unit::significant_digits, std::max<std::int64_t>(count, 1)}};
    if (rest == "a" && !has_precision) return std::nullopt;
  }
  throw std::invalid_argument(quote(format) + " is not a format that verify can use; give the " +
                              "one that h5dump -m had, such as %.3g, %.4f, %e or %a");
}

std::string printf_text(const oracle::Precision& precision) {
  return fmt::format("%.{}{}", precision.count, precision.unit == Unit::decimal_places ? 'f' : 'g');
}

}  // namespace halfulp
