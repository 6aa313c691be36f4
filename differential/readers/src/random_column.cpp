#include "random_column.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "format/strings.hpp"
#include "format/validity.hpp"
#include "model/comparison.hpp"
#include "model/engine.hpp"
#include "support/counts.hpp"

namespace halfulp {
namespace {

bool fits_with_random(const Conversion& conversion, const Observation& row,
                      std::optional<std::uint64_t> random) {
  if (!random || *random > detail::ones(conversion.random.bits)) return false;
  Operand operand{.random = random};
  if (const auto* text = std::get_if<std::string_view>(&row.input)) {
    operand.input = *text;
  } else {
    operand.input = std::get<std::uint64_t>(row.input);
  }
  const oracle::Answer answer = ask_oracle(conversion, operand);
  return answer.open_case != oracle::OpenCase::none ||
         shows_value(row, conversion.to, answer.result.bits);
}

}  // namespace

std::uint64_t RandomColumn::read(std::string_view cell, const Conversion& conversion,
                                 const Observation& row) {
  const bool is_bare_hex = parse_unsigned(cell, 16).has_value();
  // One decimal digit reads the same either way.
  if (fits_as_hex_ && is_bare_hex && (cell.size() > 1 || !is_digit(cell[0])))
    weigh(cell, conversion, row);
  if (is_bare_hex && !parse_unsigned(cell))
    throw std::invalid_argument(fmt::format(
        "random is decimal, unlike input and output, but {} has hex digits; write 0x before each "
        "number in that column",
        quote(cell)));
  Conversion with_row = conversion;
  with_row.random.value = parse_random("random", cell);
  require_valid(with_row);
  return with_row.random.value;
}

void RandomColumn::weigh(std::string_view cell, const Conversion& conversion,
                         const Observation& row) {
  fits_as_hex_ = fits_with_random(conversion, row, parse_unsigned(cell, 16));
  if (!fits_with_random(conversion, row, parse_unsigned(cell))) ++failing_as_decimal_;
}

void RandomColumn::finish(Sink& sink) const {
  if (!fits_as_hex_ || failing_as_decimal_ == 0) return;
  sink.note(fmt::format(
      "the random column is read as decimal, and hex would have fitted: it mends {} and "
      "breaks none; if it is hex, write 0x before each number",
      counted(failing_as_decimal_, "row")));
}

}  // namespace halfulp
