#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "format/strings.hpp"
#include "near_misses.hpp"
#include "pairs_columns.hpp"
#include "readers/header.hpp"
#include "support/limits.hpp"
#include "support/text_file.hpp"

namespace halfulp {

/// The keys and columns in force as a pairs file is read. Errors are std::invalid_argument.
class HeaderState {
 public:
  HeaderState(const TextFile& file, Sink& sink) : file_(file), sink_(sink) {}

  /// Reads a line up to and including the first header.
  void read_opening_line(std::string_view line) {
    if (const auto comment = comment_text(line)) {
      if (!read_comment(*comment))
        comments_.emplace_back(file_.line_number(), line.substr(0, longest_kept));
      return;
    }
    if (take_header(line)) return;
    // In a sheet that does not start in its first column, empty cells come before each #.
    const auto shifted =
        comment_text(line.substr(std::min(line.find_first_not_of(",; \t\""), line.size())));
    if (!shifted || !read_key(*shifted)) add_title(line);
  }

  /// Returns whether it was a key or a header.
  bool read_comment(std::string_view comment) {
    if (repeats_format(comment)) report_if_no_rows();
    if (read_key(comment)) {
      has_changed_ = true;
      return true;
    }
    if (take_commented_header(comment)) return true;
    // A name with blanks is a heading, unless its value is one word too.
    if (const auto parts = split(comment, ":="); parts.size() == 2 && split(parts[1]).size() == 1 &&
                                                 doubt_at_schema_2("key", parts[0]) && schema_ >= 2)
      return false;
    report_missed_key(file_.line_number(), comment, sink_);
    return false;
  }

  /// Returns whether it was a header.
  bool take_header(std::string_view line) {
    auto columns = PairsColumns::parse(line);
    if (!columns) return false;
    // A comment that lists the columns may only describe the header below it.
    if (!is_header_a_comment_) report_if_no_rows();
    // These keys mean that another file was appended. It must not inherit the first one's keys.
    use_columns(std::move(*columns), pending_.keys.has("from") || pending_.keys.has("to") ||
                                         pending_.provenance.contains("producer"));
    is_header_a_comment_ = false;
    return true;
  }

  /// Returns whether the keys or the columns have changed since the last row.
  bool start_row(std::uint64_t schema) {
    if (has_changed_) settle_schema_2_names(schema >= 2);
    ++rows_;
    has_rows_ = has_rows_under_header_ = true;
    if (has_changed_) setting_ = overlay(setting_, std::exchange(pending_, {}));
    return std::exchange(has_changed_, false);
  }

  /// Throws InputError if there was no header.
  void finish() {
    if (!has_columns()) {
      throw InputError(
          file_.name(), std::max<std::size_t>(first_title_line_, 1),
          "no header row names an input and an output column, as 'input,output' does; with only "
          "spaces between them, it can name no column that verify does not know");
    }
    if (has_rows_) report_if_no_rows();
    settle_schema_2_names(schema_ >= 2);
    if (has_rows_under_header_ &&
        (pending_.keys != Keys{} || pending_.provenance.contains("producer") ||
         pending_.provenance.contains("version")))
      miss_key("keys apply to the rows below them, so those after the last row had no effect");
  }

  void check_other_columns(const std::vector<std::string_view>& cells) {
    std::erase_if(doubtful_columns_, [&](UnreadColumn& column) {
      if (const auto note = column.note_on_row(cells)) miss_key(*note);
      return column.is_settled();
    });
  }

  [[nodiscard]] std::uint64_t schema() const { return schema_; }
  [[nodiscard]] bool has_columns() const { return header_line_ != 0; }
  [[nodiscard]] const PairsColumns& columns() const { return columns_; }
  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] std::size_t header_line() const { return header_line_; }

  /// The index of the current row. It restarts at 0 in each of several concatenated files.
  [[nodiscard]] std::uint64_t row_index() const { return rows_ - 1; }

 private:
  static constexpr std::size_t longest_kept = 512;

  bool read_key(std::string_view comment) {
    if (const std::size_t colon = comment.find_first_of(":=");
        colon != std::string_view::npos && Keys::find_operation_name(comment.substr(0, colon))) {
      operation_comments_.emplace_back(file_.line_number(), comment.substr(0, longest_kept));
      return true;
    }
    if (!read_header_comment(comment, pending_)) return false;
    if (const auto words = split(comment, " \t:=\",;"); lower_case(words.front()) == "schema")
      schema_ = parse_unsigned(words.back()).value_or(1);
    return true;
  }

  /// The schema may be stated after the names that need it, even in the row.
  void settle_schema_2_names(bool are_read) {
    for (const auto& [line, comment] : std::exchange(operation_comments_, {})) {
      if (are_read) {
        at_line(file_.name(), line, [&] { read_operation_comment(comment, pending_.keys); });
      } else {
        report_missed_key(line, comment, sink_);
      }
    }
    for (const auto& [line, note] : std::exchange(schema_2_doubts_, {})) {
      if (are_read) sink_.gap(Gap::Kind::key, {line}, note, 1);
    }
    for (const auto& [index, note] : std::exchange(schema_2_columns_, {})) {
      if (!are_read || !columns_.reads_at_schema_2(index))
        sink_.gap(Gap::Kind::key, {header_line_}, note, 1);
    }
  }

  bool doubt_at_schema_2(std::string_view what, std::string_view name) {
    const auto key = nearly_named_in_schema_2(name);
    if (key && schema_2_doubts_.size() < limits::title_lines) {
      schema_2_doubts_.emplace_back(file_.line_number(),
                                    fmt::format("the {} {} is ignored; it nearly names {}", what,
                                                quote(trim(name)), quote(*key)));
      has_changed_ = true;
    }
    return key.has_value();
  }

  void miss_key(const std::string& text) {
    sink_.gap(Gap::Kind::key, {file_.line_number()}, text, 1);
  }

  /// Whether `comment` gives `from` or `to` again with no row between, as a joined file would.
  [[nodiscard]] bool repeats_format(std::string_view comment) const {
    const auto key = Keys::find_name(comment.substr(0, comment.find_first_of(":=")));
    return key && (*key == "from" || *key == "to") && pending_.keys.has(*key);
  }

  /// One of several joined captures may have stopped after its header.
  void report_if_no_rows() {
    if (!has_columns() || has_rows_under_header_ || empty_header_line_ == header_line_) return;
    empty_header_line_ = header_line_;
    sink_.gap(Gap::Kind::object, {header_line_},
              fmt::format("the header on line {} has no rows", header_line_), 1);
  }

  /// numpy.savetxt writes its header as a comment. Below the data, a comment that lists columns is
  /// a new header only if it follows new `from` and `to` lines, or reorders a commented header.
  bool take_commented_header(std::string_view comment) {
    const bool starts_new_file = pending_.keys.has("from") && pending_.keys.has("to");
    if (has_columns() && !(has_rows_under_header_ && (starts_new_file || is_header_a_comment_)))
      return false;
    auto columns = PairsColumns::parse(comment);
    if (!columns) return false;
    if (has_columns() && !starts_new_file && !columns->is_reordering_of(columns_)) {
      miss_key(fmt::format("line {} was taken for a comment; if it is a header, remove its #",
                           file_.line_number()));
      return false;
    }
    if (has_columns() && !is_header_a_comment_)
      sink_.note(fmt::format("line {} was taken for a new header", file_.line_number()));
    use_columns(std::move(*columns), starts_new_file);
    is_header_a_comment_ = true;
    return true;
  }

  void use_columns(PairsColumns columns, bool starts_new_file) {
    check_titles(columns);
    if (starts_new_file) {
      setting_ = {};
      rows_ = 0;
    }
    columns_ = std::move(columns);
    doubtful_columns_.clear();
    schema_2_columns_.clear();
    for (const auto& [name, index] : columns_.others) {
      UnreadColumn column(name, index);
      if (const auto note = column.note_on_name(); note && is_schema_2_column(name)) {
        schema_2_columns_.emplace_back(index, *note);
      } else if (note) {
        miss_key(*note);
      } else if (!columns_.reads_at_schema_2(index) && index != columns_.flags) {
        doubt_at_schema_2("column", name);
      }
      if (!column.is_settled()) doubtful_columns_.push_back(std::move(column));
    }
    header_line_ = file_.line_number();
    has_rows_under_header_ = false;
    has_changed_ = true;
  }

  /// Text above the header is ignored, unless that could lose a row or a key.
  void add_title(std::string_view line) {
    if (trim(line).empty()) return;
    if (first_title_line_ == 0) first_title_line_ = file_.line_number();
    if (const std::size_t colon = line.find_first_of(":=");
        colon != std::string_view::npos && Keys::find_name(line.substr(0, colon))) {
      miss_key(fmt::format("line {} has no #, so {} was taken for a title and not a key",
                           file_.line_number(), quote(trim(line))));
    } else {
      report_missed_key(file_.line_number(), line, sink_);
    }
    // The last is always kept, since a stray row is most likely just above the header.
    if (titles_.size() == limits::title_lines) titles_.pop_back();
    titles_.emplace_back(file_.line_number(), line.substr(0, longest_kept));
  }

  void check_titles(const PairsColumns& columns) {
    for (const auto& [number, line] : std::exchange(comments_, {})) {
      if (starts_with_commented_row(columns, line)) report_disabled_row(number, sink_);
    }
    for (const auto& [number, line] : std::exchange(titles_, {})) {
      if (is_row_of(columns, line)) {
        throw InputError(file_.name(), number,
                         "this row comes before any header row, such as 'input,output'");
      }
      if (may_be_row(line)) {
        sink_.gap(Gap::Kind::row, {number}, title_note(number, line), 1);
      } else if (looks_like_data(line)) {
        sink_.note(title_note(number, line));
      }
    }
  }

  const TextFile& file_;
  Sink& sink_;
  std::vector<std::pair<std::size_t, std::string>> titles_;    // Each with its line number.
  std::vector<std::pair<std::size_t, std::string>> comments_;  // Those above the first header.
  std::vector<std::pair<std::size_t, std::string>> operation_comments_;
  std::vector<std::pair<std::size_t, std::string>> schema_2_columns_;  // Each index and its note.
  std::vector<std::pair<std::size_t, std::string>> schema_2_doubts_;   // Each line and its note.
  std::size_t first_title_line_ = 0;
  Setting setting_;
  Setting pending_;  // Stated since the last row.
  bool has_changed_ = false;
  PairsColumns columns_;
  std::vector<UnreadColumn> doubtful_columns_;
  std::size_t header_line_ = 0;        // 0 before the first header.
  std::size_t empty_header_line_ = 0;  // The last that was reported.
  bool is_header_a_comment_ = false;
  bool has_rows_ = false;
  bool has_rows_under_header_ = false;
  std::uint64_t rows_ = 0;
  std::uint64_t schema_ = 1;
};

}  // namespace halfulp
