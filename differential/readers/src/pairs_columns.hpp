#pragma once

// One line of a pairs file: its cells, and whether it is a header, a row or a comment.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace halfulp {

/// The cells of one row of delimited text, trimmed. Quoting follows RFC 4180.
class CsvRow {
 public:
  /// A space as the delimiter stands for any run of blanks. Returns false if a quote is left open.
  /// The cells are valid while `line` is, and until the next call.
  bool split(std::string_view line, char delimiter);

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  bool take_quoted(std::string_view& rest, char delimiter);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

/// The position of each column of a pairs file, from its header row.
struct PairsColumns {
  using Column = std::optional<std::size_t>;

  char delimiter = ',';
  std::size_t count = 0;
  std::size_t needed = 0;  ///< A row may leave out the ignored columns after these.
  Column input;
  Column input_last;  ///< It is read only at schema 2.
  Column input_value;
  Column output;
  Column output_value;
  Column random;
  Column schema;
  Column flags;  ///< It is read only at schema 2, and is among the others too.
  std::vector<std::pair<std::string_view, std::size_t>> setting_keys;
  std::vector<std::pair<std::string, std::size_t>> others;  ///< Those that are not read.

  [[nodiscard]] bool is_reordering_of(const PairsColumns& other) const;

  /// Nothing unless `line` names an input and an output column. Throws std::invalid_argument if it
  /// names a column twice.
  static std::optional<PairsColumns> parse(std::string_view line);
};

/// Whether `line` has bits or a number where `columns` has its input and its output.
bool is_row_of(const PairsColumns& columns, std::string_view line);

/// Whether the text of a comment line starts with a row, which a remark may follow.
bool starts_with_commented_row(const PairsColumns& columns, std::string_view line);

/// What a line below the header is, if it starts with #.
enum class HashLine : std::uint8_t {
  comment,
  disabled_row,  ///< A row that has been commented out.
  ambiguous,     ///< A commented-out row, or a row whose label starts with #.
  row,           ///< The # is in a quoted label, or is a spreadsheet's error cell.
};
HashLine classify_hash_line(const PairsColumns& columns, std::string_view line);

/// Whether a quoted cell has swallowed several rows, as happens between two ditto marks.
bool holds_several_rows(const PairsColumns& columns, std::string_view joined);

}  // namespace halfulp
