#pragma once

// The keys that describe a capture. Errors are std::invalid_argument.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/observation.hpp"

namespace halfulp {

inline constexpr auto provenance_keys = std::to_array<std::string_view>(
    {"producer", "version", "origin", "device", "function", "compiler", "source"});

/// The conversion or provenance key that `text` spells, if any.
std::optional<std::string_view> find_setting_key(std::string_view text);

/// `key` is one that find_setting_key() gave.
void set_setting_key(Setting& setting, std::string_view key, std::string_view value);

/// Each word is KEY=VALUE.
Provenance parse_provenance(const std::vector<std::string>& words);

/// The keys of both settings. Where both have a key, `stronger` wins.
Setting overlay(Setting weaker, const Setting& stronger);

/// The text after the # of a comment line, without what a spreadsheet adds around it. A row that
/// starts with a spreadsheet's #N/A is no comment.
std::optional<std::string_view> comment_text(std::string_view line);

/// The blank-separated fields of a line of vectors, up to any # that starts a remark.
std::vector<std::string_view> fields_of(std::string_view line);

/// Whether a line above the data is mostly hex, and so a damaged row rather than a title.
bool looks_like_data(std::string_view line);

/// Whether a line is only numbers such as "25 12 2026", which are hex too.
bool is_date_or_time(std::string_view line);

/// The note for a skipped line that may have been meant as a row.
std::string title_note(std::size_t line_number, std::string_view line);

/// Whether a line that is skipped has the bits that a row has, and is no date or list of formats.
bool may_be_row(std::string_view line);

/// These names are valid hex, but a line such as "f32, f16" is a title.
bool is_format_name(std::string_view word);

/// Counts a row that has been commented out.
void report_disabled_row(std::size_t line_number, Sink& sink);

/// Takes in a comment of the form "key: value". Returns false for any other comment.
bool read_header_comment(std::string_view comment, Setting& setting);

/// The same for a key of arithmetic, such as "op: add".
bool read_operation_comment(std::string_view comment, Keys& keys);

}  // namespace halfulp
