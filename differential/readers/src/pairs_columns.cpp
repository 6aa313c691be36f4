#include "pairs_columns.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "readers/header.hpp"
#include "support/text_file.hpp"

namespace halfulp {
namespace {

std::string_view take_until(std::string_view& rest, char delimiter) {
  const auto* end = std::find_if(rest.begin(), rest.end(), [delimiter](char c) {
    return c == delimiter || (delimiter == ' ' && is_blank(c));
  });
  const std::string_view taken(rest.begin(), end);
  rest.remove_prefix(taken.size());
  return taken;
}

/// To keep a spreadsheet from reading hex as a number, people write ="3e05" or '3e05.
std::string_view unwrap_cell(std::string_view cell) {
  cell = trim(cell);
  if (cell.empty() || (hex_digit(cell.front()) >= 0 && hex_digit(cell.back()) >= 0)) return cell;
  cell = trim_pasted(cell);
  if (cell.size() > 2 && cell.ends_with('"') && consume(cell, "=\"")) cell.remove_suffix(1);
  if (consume(cell, "'") && cell.ends_with('\'')) cell.remove_suffix(1);
  return cell;
}

PairsColumns::Column* named_column(PairsColumns& columns, std::string_view name) {
  if (name == "input") return &columns.input;
  if (name == "input_last") return &columns.input_last;
  if (name == "input_value") return &columns.input_value;
  if (name == "output") return &columns.output;
  if (name == "output_value") return &columns.output_value;
  if (name == "schema") return &columns.schema;
  return name == "random" ? &columns.random : nullptr;
}

std::optional<PairsColumns> parse_with(std::string_view line, char delimiter) {
  CsvRow row;
  if (!row.split(line, delimiter)) return std::nullopt;
  PairsColumns columns{.delimiter = delimiter, .count = row.cells().size()};
  std::set<std::string> seen;
  std::string repeated;
  for (std::size_t index = 0; index < columns.count; ++index) {
    std::string name = lower_case(row.cells()[index]);
    std::replace_if(name.begin(), name.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
    if (auto* column = named_column(columns, name)) {
      *column = index;
    } else if (const auto key = find_setting_key(name)) {
      columns.setting_keys.emplace_back(*key, index);
    } else {
      // Words separated by blanks are probably a title, unless every one names a column.
      if (delimiter == ' ') return std::nullopt;
      if (name == "flags" && !columns.flags) columns.flags = index;
      columns.others.emplace_back(row.cells()[index], index);
      continue;
    }
    if (name == "schema") continue;
    if (name != "input_last") columns.needed = index + 1;
    if (!seen.insert(name).second) repeated = name;
  }
  if (!(columns.input || columns.input_value) || !(columns.output || columns.output_value)) {
    return std::nullopt;
  }
  if (!repeated.empty()) throw std::invalid_argument("two columns are named " + quote(repeated));
  return columns;
}

bool is_bits_or_number(std::string_view cell) {
  std::string text = lower_case(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  const std::string_view digits = std::string_view(text).substr(text.starts_with("0x") ? 2 : 0);
  return parse_unsigned(digits, 16) || parse_numeral(text);
}

/// A spreadsheet's error, in any language: #NV, #N/D, #WERT!, #NOM? or ########.
bool is_error_cell(std::string_view cell) {
  if (!consume(cell, "#") || cell.empty() || is_bits_or_number(cell) ||
      std::ranges::any_of(cell, [](char c) { return is_blank(c) || (c >= 'a' && c <= 'z'); }))
    return false;
  return cell.size() <= 2 || cell.find_first_of("!?/#") != std::string_view::npos;
}

bool has_input_and_output(const PairsColumns& columns, std::string_view line,
                          bool (*is_value)(std::string_view)) {
  CsvRow row;
  // The cells before a quote that is left open still count.
  row.split(line, columns.delimiter);
  const auto& cells = row.cells();
  if (columns.delimiter == ' ' && cells.size() != columns.count) return false;
  const auto cell = [&](PairsColumns::Column column, PairsColumns::Column otherwise) {
    if (!column || (*column < cells.size() && cells[*column].empty())) column = otherwise;
    return column && *column < cells.size() ? cells[*column] : std::string_view{};
  };
  const std::string_view input = cell(columns.input, columns.input_value);
  const std::string_view output = cell(columns.output, columns.output_value);
  return is_value(input) && is_value(output) && !(is_format_name(input) && is_format_name(output));
}

/// Bits that prose would not have: no short word, year or name of a format.
bool is_code(std::string_view word) {
  const bool has_prefix = consume(word, "0x") || consume(word, "0X");
  if (!parse_unsigned(word, 16) || is_format_name(word)) return false;
  return has_prefix || word.size() >= 8 ||
         (word.size() >= 4 && std::ranges::any_of(word, is_digit) && !parse_unsigned(word));
}

/// A simulator prints x or z for each digit that it does not know.
bool is_value_or_unknown(std::string_view word) {
  std::string digits = lower_case(word);
  std::ranges::replace_if(digits, [](char c) { return c == 'x' || c == 'z'; }, '0');
  return !is_format_name(word) && (is_bits_or_number(word) || parse_unsigned(digits, 16));
}

/// The cells of a comment line, in which a row may stand between remarks.
class CommentCells {
 public:
  CommentCells(const PairsColumns& columns, std::string_view line) : columns_(columns) {
    constexpr std::size_t longest = 4096;
    text_ = line.substr(std::min(line.find_first_not_of("# \t\""), line.size()), longest);
    row_.split(text_, columns.delimiter);
  }

  /// Whether a row starts the comment or, if `anywhere`, stands within it.
  [[nodiscard]] bool hold_row(bool anywhere) const {
    const std::size_t absent = row_.cells().size();
    for (const auto& input : {columns_.input, columns_.input_value}) {
      for (const auto& output : {columns_.output, columns_.output_value}) {
        if (hold_row_in(input.value_or(absent), output.value_or(absent), anywhere)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::string_view word_ends = " \t#(/:=,;";

  [[nodiscard]] bool hold_row_in(std::size_t input, std::size_t output, bool anywhere) const {
    const auto& cells = row_.cells();
    const std::size_t left = std::min(input, output);
    const std::size_t right = std::max(input, output);
    if (right >= cells.size()) return false;
    // A row is often commented out because its output is no value.
    if (cells.size() <= columns_.count && is_code(cells[input])) return true;
    for (std::size_t shift = 0; right + shift < cells.size() && (anywhere || shift == 0); ++shift) {
      const std::string_view before = cells[left + shift];
      const std::string_view after = cells[right + shift];
      const std::string_view first = before.substr(before.find_last_of(word_ends) + 1);
      const std::string_view second = after.substr(0, after.find_first_of(word_ends));
      const bool is_at_start = shift == 0 && first == before;
      if (!is_value_or_unknown(first) || !is_value_or_unknown(second) || !(is_at_start || anywhere))
        continue;
      if (is_code(first) || is_code(second) || are_joined_as_cells(first, second)) return true;
      if (is_at_start && ends_row(right, second) && has_digit(cells[input])) return true;
    }
    return false;
  }

  static bool has_digit(std::string_view word) { return std::ranges::any_of(word, is_digit); }

  /// Whether only the row's other cells, or a marked remark, follow `word` in its cell.
  [[nodiscard]] bool ends_row(std::size_t index, std::string_view word) const {
    const auto& cells = row_.cells();
    const auto is_remark = [](std::string_view text) { return text.find_first_of("#(/") == 0; };
    if (word != cells[index]) return is_remark(trim(cells[index].substr(word.size())));
    return cells.size() <= columns_.count || is_remark(cells[columns_.count]);
  }

  /// Prose has a blank after a comma, unless it is in a number such as 65,536 or a list as 0,1.
  [[nodiscard]] bool are_joined_as_cells(std::string_view first, std::string_view second) const {
    const bool is_thousands = first.size() <= 3 && second.size() == 3 && parse_unsigned(second);
    return columns_.delimiter != ' ' && first.size() >= 2 && second.size() >= 2 && !is_thousands &&
           has_digit(first) &&
           contains(text_, std::string(first).append(1, columns_.delimiter).append(second));
  }

  const PairsColumns& columns_;
  std::string_view text_;
  CsvRow row_;
};

}  // namespace

bool CsvRow::split(std::string_view line, char delimiter) {
  cells_.clear();
  unquoted_.clear();
  // Cells point into it, so it must not grow later.
  if (unquoted_.capacity() < line.size()) unquoted_.reserve(line.size());
  std::string_view rest = delimiter == ' ' ? trim(line) : line;
  while (true) {
    while (!rest.empty() && is_blank(rest.front()) &&
           (rest.front() != delimiter || delimiter == ' ')) {
      rest.remove_prefix(1);
    }
    if (!rest.starts_with('"')) {
      cells_.push_back(unwrap_cell(take_until(rest, delimiter)));
    } else if (!take_quoted(rest, delimiter)) {
      return false;
    }
    if (rest.empty()) return true;
    rest.remove_prefix(1);
  }
}

bool CsvRow::take_quoted(std::string_view& rest, char delimiter) {
  const std::size_t start = unquoted_.size();
  while (consume(rest, "\"")) {
    const std::size_t close = rest.find('"');
    if (close == std::string_view::npos) return false;
    unquoted_.append(rest.substr(0, close));
    rest.remove_prefix(close + 1);
    if (rest.starts_with('"')) unquoted_.push_back('"');
  }
  unquoted_.append(take_until(rest, delimiter));
  cells_.push_back(unwrap_cell(std::string_view(unquoted_).substr(start)));
  return true;
}

bool PairsColumns::is_reordering_of(const PairsColumns& other) const {
  const auto same_key = [](const auto& a, const auto& b) { return a.first == b.first; };
  const auto roles =
      std::array{&PairsColumns::input,  &PairsColumns::input_last,   &PairsColumns::input_value,
                 &PairsColumns::output, &PairsColumns::output_value, &PairsColumns::random};
  return delimiter == other.delimiter && count == other.count &&
         std::ranges::is_permutation(setting_keys, other.setting_keys, same_key) &&
         std::ranges::all_of(roles, [&](auto role) {
           return (this->*role).has_value() == (other.*role).has_value();
         });
}

std::optional<PairsColumns> PairsColumns::parse(std::string_view line) {
  for (const char delimiter : {',', '\t', ';', '|', ' '}) {
    if (auto columns = parse_with(line, delimiter)) return columns;
  }
  return std::nullopt;
}

bool is_row_of(const PairsColumns& columns, std::string_view line) {
  return has_input_and_output(columns, line, is_bits_or_number);
}

bool starts_with_commented_row(const PairsColumns& columns, std::string_view line) {
  return CommentCells(columns, line).hold_row(false);
}

HashLine classify_hash_line(const PairsColumns& columns, std::string_view line) {
  const std::string_view start = trim(line);
  if (is_row_of(columns, line)) {
    if (start.starts_with('"')) return HashLine::row;
    return start.starts_with("# ") ? HashLine::disabled_row : HashLine::ambiguous;
  }
  const auto fills_a_cell = [](std::string_view cell) {
    return is_error_cell(cell) || is_bits_or_number(cell);
  };
  if (!start.starts_with("# ") && has_input_and_output(columns, line, fills_a_cell))
    return HashLine::row;
  const std::string_view comment = comment_text(line).value_or("");
  const bool is_row = is_row_of(columns, comment) || may_be_row(comment) ||
                      CommentCells(columns, line).hold_row(true);
  return is_row ? HashLine::disabled_row : HashLine::comment;
}

bool holds_several_rows(const PairsColumns& columns, std::string_view joined) {
  int rows = 0;
  // Not split(), since a leading tab is an empty cell.
  while (!joined.empty()) {
    const std::string_view line = joined.substr(0, joined.find('\n'));
    joined.remove_prefix(std::min(line.size() + 1, joined.size()));
    std::string unquoted(line);
    std::erase(unquoted, '"');
    if (is_row_of(columns, line) || is_row_of(columns, unquoted)) ++rows;
  }
  return rows > 1;
}

}  // namespace halfulp
