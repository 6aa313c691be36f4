#include "readers/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "format/strings.hpp"
#include "support/schema.hpp"

namespace halfulp {
namespace {

constexpr auto origins =
    std::to_array<std::string_view>({"device", "host", "transcribed", "expected"});

std::string_view trim_any(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string_view stated_value(const Setting& setting, std::string_view key) {
  const auto found = setting.provenance.find(key);
  return found == setting.provenance.end() ? setting.keys.get(key) : found->second;
}

}  // namespace

std::optional<std::string_view> find_setting_key(std::string_view text) {
  const auto* found = std::ranges::find(provenance_keys, lower_case(trim(text)));
  return found == provenance_keys.end() ? Keys::find_name(text) : *found;
}

void set_setting_key(Setting& setting, std::string_view key, std::string_view value) {
  if (Keys::find_name(key)) {
    setting.keys.set(key, value);
    return;
  }
  const std::string kept =
      key == "producer" || key == "origin" ? lower_case(value) : std::string(value);
  if (key == "origin" && std::ranges::count(origins, kept) == 0)
    throw bad_choice(key, value, origins);
  setting.provenance.insert_or_assign(std::string(key), kept);
}

Provenance parse_provenance(const std::vector<std::string>& words) {
  Setting setting;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    const auto key = find_setting_key(word.substr(0, equals));
    if (equals == std::string_view::npos || !key || Keys::find_name(*key)) {
      throw UsageError(
          message("{} must be KEY=VALUE with the key producer, version, origin, device, function, "
                  "compiler or source, not {}",
                  Option{"provenance"}, quote(word)));
    }
    set_setting_key(setting, *key, word.substr(equals + 1));
  }
  return setting.provenance;
}

Setting overlay(Setting weaker, const Setting& stronger) {
  weaker.keys = weaker.keys.overridden_by(stronger.keys);
  for (const auto& [key, value] : stronger.provenance)
    weaker.provenance.insert_or_assign(key, value);
  return weaker;
}

std::optional<std::string_view> comment_text(std::string_view line) {
  if (!line.empty() && line.front() > '#') return std::nullopt;
  const std::size_t mark = line.find_first_not_of(" \t\"");
  if (mark == std::string_view::npos || line[mark] != '#') return std::nullopt;
  for (const std::string_view error_cell :
       {"#N/A", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#DIV/0!", "#NULL!"}) {
    if (line.substr(mark).starts_with(error_cell)) return std::nullopt;
  }
  return trim_any(line.substr(mark), " \t\",;#");
}

std::vector<std::string_view> fields_of(std::string_view line) {
  std::vector<std::string_view> fields = split(line);
  fields.erase(std::ranges::find_if(fields, [](auto field) { return field.starts_with('#'); }),
               fields.end());
  return fields;
}

bool looks_like_data(std::string_view line) {
  const auto words = split(line, ",;|\t \"'=");
  const auto hex_words = std::ranges::count_if(words, [](std::string_view word) {
    if (!consume(word, "0x")) consume(word, "0X");
    return parse_unsigned(word, 16).has_value();
  });
  return hex_words >= 2 && std::ssize(words) - hex_words <= hex_words / 2;
}

bool is_date_or_time(std::string_view line) {
  const auto words = split(line, " \t,./:-");
  const auto has_digits = [](std::size_t least, std::size_t most) {
    return [=](std::string_view word) {
      return word.size() >= least && word.size() <= most && parse_unsigned(word);
    };
  };
  const auto years = std::ranges::count_if(words, has_digits(4, 4));
  const auto others = std::ranges::count_if(words, has_digits(1, 2));
  return words.size() >= 3 && years <= 1 && years + others == std::ssize(words);
}

std::string title_note(std::size_t line_number, std::string_view line) {
  return fmt::format("line {} was taken for a title: {}", line_number, quote(trim(line)));
}

bool may_be_row(std::string_view line) {
  const auto is_bits = [](std::string_view word) {
    return std::ranges::any_of(word, is_digit) && !is_format_name(word);
  };
  return looks_like_data(line) && !is_date_or_time(line) &&
         std::ranges::count_if(split(line, ",;|\t \"'="), is_bits) >= 2;
}

bool is_format_name(std::string_view word) {
  const std::string name = lower_case(word);
  return name == "f16" || name == "bf16" || name == "f32" || name == "f64";
}

void report_disabled_row(std::size_t line_number, Sink& sink) {
  sink.gap(Gap::Kind::row, {line_number},
           "rows that start with # are comments, and were not checked", 1);
}

bool read_header_comment(std::string_view comment, Setting& setting) {
  const std::size_t colon = comment.find_first_of(":=");
  if (colon == std::string_view::npos) return false;
  const std::string_view name = trim_pasted(comment.substr(0, colon));
  const std::string_view value = trim_pasted(trim_any(comment.substr(colon + 1), " \t\",;"));
  if (lower_case(name) == "schema") {
    require_known_schema(value, newest_pairs_schema);
    return true;
  }
  const auto key = find_setting_key(name);
  if (!key) return false;
  if (value.empty() && !Keys::find_name(*key)) return true;

  const std::string before(stated_value(setting, *key));
  set_setting_key(setting, *key, value);
  const bool decides_verdicts = Keys::find_name(*key) || key == "producer" || key == "version";
  if (decides_verdicts && !before.empty() && before != stated_value(setting, *key)) {
    throw std::invalid_argument(
        fmt::format("{} is given twice, as {} and as {}", *key, quote(before), quote(value)));
  }
  return true;
}

}  // namespace halfulp
