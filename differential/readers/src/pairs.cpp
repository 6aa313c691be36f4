#include "pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "halfulp/text.hpp"
#include "model/printed.hpp"
#include "model/values.hpp"
#include "oracle/convert.hpp"
#include "pairs_header.hpp"
#include "random_column.hpp"
#include "readers/header.hpp"
#include "run_reader.hpp"
#include "spare_bits.hpp"
#include "support/limits.hpp"
#include "support/schema.hpp"
#include "testfloat.hpp"

namespace halfulp {
namespace {

using Column = PairsColumns::Column;

/// The code that prints as `number`. The nearest code is not enough, since a wrong number could
/// then pass as a right code.
std::optional<std::uint64_t> code_named_by(const Format& format, const Printed& number) {
  if (!number.numeral.is_finite()) return std::nullopt;
  const Result nearest = oracle::convert_text({decimal, format}, number.text).result;
  if (nearest.flags.overflow || nearest.flags.invalid) return std::nullopt;
  const oracle::Precision shown{.count = std::ssize(number.numeral.digits)};
  if (!nearest.flags.inexact || oracle::prints_as(format, nearest.bits, number.numeral, shown)) {
    return nearest.bits;
  }
  const Numeral shortest = require_numeral(shortest_text(format, nearest.bits));
  const bool is_shortest = number.numeral.kind == shortest.kind &&
                           number.numeral.digits == shortest.digits &&
                           number.numeral.exponent == shortest.exponent;
  return is_shortest ? std::optional(nearest.bits) : std::nullopt;
}

class PairsReader {
 public:
  PairsReader(TextFile& file, const ReadOptions& options, Sink& sink)
      : file_(file), options_(options), sink_(sink) {}

  void read() {
    while (const auto line = file_.next_line()) {
      at_line(file_.name(), file_.line_number(), [&] { read_line(*line); });
    }
    header_.finish();
    runs_.finish();
    random_.finish(sink_);
  }

 private:
  struct OpenSeries {
    std::unique_ptr<Series> series;
    Setting setting;
  };

  void read_line(std::string_view line) {
    // A first column that numbers the rows may be named #.
    const bool may_number_rows =
        line.starts_with("#,") || line.starts_with("#;") || line.starts_with(R"("#")");
    if (may_number_rows && header_.take_header(line)) return;
    if (!header_.has_columns()) {
      header_.read_opening_line(line);
    } else if (const auto comment = comment_text(line)) {
      read_hash_line(line, *comment);
    } else {
      read_row(line);
    }
  }

  void read_hash_line(std::string_view line, std::string_view comment) {
    const HashLine kind = classify_hash_line(columns_, line);
    if (kind == HashLine::row) {
      read_row(line);
    } else if (header_.read_comment(comment) || kind == HashLine::comment) {
      return;
    } else if (kind == HashLine::ambiguous) {
      sink_.unchecked({file_.line_number()}, 1,
                      "a row that starts with # is a comment; quote its first cell to have it "
                      "checked, or remove it");
    } else {
      report_disabled_row(file_.line_number(), sink_);
    }
  }

  void read_row(std::string_view line) {
    const std::size_t line_number = file_.line_number();
    if (!row_.split(line, columns_.delimiter)) line = read_quoted_lines(line);
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    if (std::ranges::all_of(row_.cells(), is_empty) || is_decoration(line)) return;
    // A quick test first: every header has a p, in "output", and a plain hex row has none.
    const bool may_be_header = std::ranges::any_of(line, [](char c) { return (c | ' ') == 'p'; }) &&
                               contains(lower_case(line), "output");
    if (may_be_header && header_.take_header(line)) return;
    const std::uint64_t schema = schema_of_row();
    const bool is_new_schema = std::exchange(is_schema_2_, schema >= 2) != (schema >= 2);
    header_.check_other_columns(row_.cells());
    if (header_.start_row(schema) || is_new_schema) {
      series_by_cells_.clear();
      last_series_ = nullptr;
    }
    try {
      observe_row(line_number, is_run(schema), flags_cell(schema));
    } catch (const std::invalid_argument& error) {
      sink_.error({file_.name(), line_number, cause_of(error)});
    }
  }

  /// The rule under a header, the end of a Markdown block, or the mark that DOS ends a file with.
  [[nodiscard]] bool is_decoration(std::string_view line) const {
    if (line.starts_with("```") || line == "\x1a") return true;
    return file_.line_number() == header_.header_line() + 1 && contains(line, "---") &&
           line.find_first_not_of("-|:+ \t") == std::string_view::npos;
  }

  std::string_view read_quoted_lines(std::string_view first) {
    const std::size_t line_number = file_.line_number();
    joined_ = first;
    for (int count = 0; count < 1000 && joined_.size() < limits::line_bytes; ++count) {
      const auto line = file_.next_line();
      if (!line) break;
      joined_.append("\n").append(*line);
      if (!contains(*line, "\"") || !row_.split(joined_, columns_.delimiter)) continue;
      if (holds_several_rows(columns_, joined_)) report_joined_rows(line_number);
      return joined_;
    }
    throw InputError(file_.name(), line_number, "a quote opens on this line and is never closed");
  }

  /// A quote alone in its cell is a ditto mark, and an error. Otherwise it may open a long note.
  void report_joined_rows(std::size_t first_line) const {
    const std::string what =
        fmt::format("a quote opens on line {} and takes in what look like rows, down to line {}",
                    first_line, file_.line_number());
    const auto cells =
        split(std::string_view(joined_).substr(0, joined_.find('\n')), {&columns_.delimiter, 1});
    if (std::ranges::count(cells, std::string_view("\"")) > 0)
      throw InputError(file_.name(), first_line, what + R"(; remove it, or write it as """")");
    sink_.gap(Gap::Kind::row, {first_line}, what, file_.line_number() - first_line);
  }

  [[nodiscard]] std::string_view cell(Column column) const {
    return column ? row_.cells()[*column] : std::string_view{};
  }

  /// Spreadsheets put semicolons between cells where the comma is the decimal mark.
  std::string_view number_in(Column column) {
    const std::string_view text = cell(column);
    if (!contains(text, ",")) return text;
    std::string& with_point = with_points_.at(column == columns_.input_value ? 0 : 1);
    with_point = text;
    with_point[text.find(',')] = '.';
    if (columns_.delimiter != ';' || !parse_numeral(with_point)) {
      throw std::invalid_argument(quote(text) +
                                  " has a comma; save numbers with a decimal point, " +
                                  "and with no separator of thousands");
    }
    sink_.note("a comma in a number is read as its decimal mark");
    return with_point;
  }

  /// Only numbers are checked, since a user's own column may also be named schema.
  [[nodiscard]] std::uint64_t schema_of_row() const {
    const std::uint64_t stated = parse_unsigned(optional_cell(columns_.schema)).value_or(0);
    if (stated == 0) return header_.schema();
    require_known_schema(cell(columns_.schema), newest_pairs_schema);
    return stated;
  }

  [[nodiscard]] std::string_view optional_cell(Column column) const {
    return column && *column < row_.cells().size() ? cell(column) : std::string_view{};
  }

  bool is_run(std::uint64_t schema) {
    if (!columns_.input_last || schema >= 2) return columns_.input_last.has_value();
    if (std::exchange(header_with_unread_runs_, header_.header_line()) != header_.header_line()) {
      sink_.gap(Gap::Kind::key, {header_.header_line()},
                "the column 'input_last' is ignored; it belongs to schema 2 of pairs files, so add "
                "the line '# schema: 2' to have its runs checked",
                1);
    }
    return false;
  }

  /// At schema 1 the column is the user's own, unless it looks as if it was meant to be checked.
  std::string_view flags_cell(std::uint64_t schema) {
    const std::string_view text = optional_cell(columns_.flags);
    if (schema >= 2) return text;
    if (text.size() == 2 && parse_unsigned(text, 16) &&
        std::exchange(header_with_unread_flags_, header_.header_line()) != header_.header_line()) {
      sink_.gap(Gap::Kind::key, {header_.header_line()},
                "the column 'flags' is ignored; it belongs to schema 2 of pairs files, so add the "
                "line '# schema: 2' to have it checked",
                1);
    }
    return {};
  }

  void check_cell_count() const {
    const auto& cells = row_.cells();
    std::size_t filled = cells.size();
    while (cells[filled - 1].empty()) --filled;
    if (cells.size() < columns_.needed || filled > columns_.count) {
      throw std::invalid_argument(fmt::format("the row has {} cell{}, but the header has {}",
                                              cells.size(), cells.size() == 1 ? "" : "s",
                                              columns_.count));
    }
  }

  void observe_row(std::size_t line_number, bool is_run, std::string_view flags) {
    check_cell_count();
    const auto& [opened, setting] = series_for_row(line_number);
    Series& series = *opened;
    const Conversion& conversion = series.conversion();
    Observation observation{.place = {line_number}, .index = header_.row_index()};
    if (setting.keys.has("op") || !(columns_.input || columns_.input_value)) {
      read_operands({setting.keys.op(), conversion}, observation);
    } else {
      read_input(conversion.from, observation);
    }

    const bool has_bits = !cell(columns_.output).empty();
    const std::string_view number =
        has_bits ? cell(columns_.output) : number_in(columns_.output_value);
    if (number.empty()) throw std::invalid_argument("the row has no output");
    if (has_bits || is_bit_pattern(number)) {
      observation.output = number == "x" ? undefined_output : parse_bits(conversion.to, number);
    } else {
      // If no code prints as this number, compare it to 20 more digits than it shows.
      Numeral numeral = require_numeral(number);
      const oracle::Precision strict{.count = std::ssize(numeral.digits) + 20};
      printed_ = {number, std::move(numeral), strict};
      observation.output = &printed_;
      if (const auto code = code_named_by(conversion.to, printed_)) observation.output = *code;
    }
    if (options_.ignores_spare_bits) clear_spare_bits(conversion.to, observation, sink_);
    if (uses_random_cell() && detail::is_stochastic(conversion.round) &&
        !setting.keys.has_unknown_bits())
      observation.random = random_.read(cell(columns_.random), conversion, observation);
    if (!flags.empty()) read_testfloat_flags(flags, observation);
    if (!is_run) {
      runs_.note_other_row();
      series.observe(observation);
      return;
    }
    if (const std::string_view last = optional_cell(columns_.input_last); !last.empty()) {
      if (conversion.from == decimal) throw std::invalid_argument("text cannot form a run");
      if (setting.keys.op() != Op::convert)
        throw std::invalid_argument("operations cannot form a run");
      if (observation.flags) throw std::invalid_argument("a run cannot have flags");
      observation.last_input = parse_bits(conversion.from, last);
    }
    runs_.observe(observation, ledger_of(setting, series), series);
  }

  RunLedger* ledger_of(const Setting& setting, const Series& series) {
    if (!last_ledger_) last_ledger_ = runs_.ledger_for(setting, series.conversion());
    return *last_ledger_;
  }

  void read_operands(const Operation& operation, Observation& observation) {
    std::vector<std::string_view> texts;
    texts.reserve(columns_.operands.size());
    for (const Column& column : columns_.operands)
      texts.push_back(is_schema_2_ ? optional_cell(column) : std::string_view{});
    while (!texts.empty() && texts.back().empty()) texts.pop_back();
    const bool has_input_column = columns_.input || columns_.input_value;
    if (!is_schema_2_ && !has_input_column) {
      throw InputError(file_.name(), header_.header_line(),
                       "the columns a, b and c belong to schema 2 of pairs files; add the line "
                       "'# schema: 2' above the header");
    }
    if (operation.op == Op::convert && texts.empty() && has_input_column)
      return read_input(operation.conversion.from, observation);
    if (operation.op == Op::convert && texts.size() > 1)
      throw std::invalid_argument(
          "the row has several operands, so add a line such as '# op: add' above it");
    if (!cell(columns_.input).empty()) texts.insert(texts.begin(), cell(columns_.input));
    if (const auto empty = std::ranges::find(texts, ""); empty != texts.end())
      throw std::invalid_argument(fmt::format("the row has no {}", "abc?"[empty - texts.begin()]));
    terms_ = parse_terms(operation, texts, parse_bits);
    observation.input = &terms_;
    if (operation.op == Op::convert) observation.input = terms_.operands.a;
  }

  void read_input(const Format& from, Observation& observation) {
    const bool as_bits = !cell(columns_.input).empty();
    const std::string_view text = as_bits ? cell(columns_.input) : number_in(columns_.input_value);
    if (text.empty()) throw std::invalid_argument("the row has no input");
    if (from == decimal) {
      require_numeral(text);
      observation.input = text;
    } else if (as_bits) {
      observation.input = parse_bits(from, text);
    } else {
      const SourceValue value = parse_value(from, text, advice_to_use_decimal);
      if (value.was_rounded)
        sink_.note("an input_value is read as the nearest " + format_name(from));
      observation.input = value.bits;
    }
  }

  [[nodiscard]] bool uses_random_cell() const {
    return !cell(columns_.random).empty() && !options_.overrides.has("random") &&
           !options_.overrides.has("seed");
  }

  const OpenSeries& series_for_row(std::size_t line_number) {
    if (last_series_ != nullptr && columns_.setting_keys.empty() &&
        columns_.operation_keys.empty() && !columns_.random)
      return *last_series_;
    cells_key_.assign(uses_random_cell() ? "r" : "-");
    for (const auto& [key, index] : columns_.setting_keys)
      cells_key_.append(cell(index)).push_back('\n');
    for (const auto& [key, index] : columns_.operation_keys)
      cells_key_.append(is_schema_2_ ? optional_cell(index) : "").push_back('\n');
    if (last_series_ != nullptr && cells_key_ == last_cells_key_) return *last_series_;

    last_series_ = nullptr;
    last_ledger_.reset();
    constexpr std::size_t most_kept = 4096;
    if (series_by_cells_.size() > most_kept) series_by_cells_.clear();
    OpenSeries& open = series_by_cells_[cells_key_];
    if (!open.series) open = open_series(line_number);
    last_cells_key_ = cells_key_;
    last_series_ = &open;
    return open;
  }

  OpenSeries open_series(std::size_t line_number) {
    Setting in_row;
    for (const auto& [key, index] : columns_.setting_keys) {
      if (!cell(index).empty()) set_setting_key(in_row, key, cell(index));
    }
    for (const auto& [key, index] : columns_.operation_keys) {
      if (is_schema_2_ && !optional_cell(index).empty()) in_row.keys.set(key, cell(index));
    }
    // Each observation carries its own R; this only says that there is one.
    if (uses_random_cell()) in_row.keys.set("random", "0");
    if (!cell(columns_.random).empty() && !uses_random_cell())
      sink_.note("a flag overrides the file's random column");
    Setting setting = overlay(header_.setting(), in_row);
    setting.keys = override_keys(setting.keys, options_.overrides, sink_);
    for (const std::string_view key : {"from", "to"}) {
      const auto is_key = [&](const auto& column) { return column.first == key; };
      if (setting.keys.has(key) || (key == "to" && !options_.needs_target) ||
          std::ranges::any_of(columns_.setting_keys, is_key))
        continue;
      // No later row can supply it, so this ends the file.
      throw InputError(file_.name(), line_number,
                       message("'{}' is missing: add a line such as '# {}: f32' above the header, "
                               "or a {} column, or pass {}",
                               key, key, key, Option{std::string(key)}));
    }
    return {sink_.open(setting), setting};
  }

  TextFile& file_;
  const ReadOptions& options_;
  Sink& sink_;

  HeaderState header_{file_, sink_};
  const PairsColumns& columns_ = header_.columns();

  CsvRow row_;
  std::string joined_;
  std::array<std::string, 2> with_points_;
  Printed printed_;
  Terms terms_;
  bool is_schema_2_ = false;

  std::unordered_map<std::string, OpenSeries> series_by_cells_;
  std::string cells_key_;
  std::string last_cells_key_;
  const OpenSeries* last_series_ = nullptr;

  RunReader runs_{sink_};
  std::optional<RunLedger*> last_ledger_;  // That of `last_series_`, once it is looked up.
  std::size_t header_with_unread_runs_ = 0;
  std::size_t header_with_unread_flags_ = 0;
  RandomColumn random_;
};

}  // namespace

void read_pairs(TextFile& file, const ReadOptions& options, Sink& sink) {
  PairsReader(file, options, sink).read();
}

}  // namespace halfulp
