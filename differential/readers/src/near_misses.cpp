#include "near_misses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "format/strings.hpp"
#include "readers/header.hpp"

namespace halfulp {
namespace {

using Words = std::vector<std::string>;

/// A name with more letters than this, or with blanks and more words, is a sentence.
constexpr std::size_t most_words = 4;
constexpr std::size_t most_letters = 80;
/// One slip turns a shorter key into too many other words.
constexpr std::size_t long_key = 5;

/// What other tools call a key or a column.
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"round", "rm frm rnd rmode"},
    {"overflow", "sat saturate saturated saturating saturation clamp ovf"},
    {"flush", "ftz daz"},
    {"version", "ver"},
    {"output", "out result results target"},
});

/// A file at schema 1 ignores these.
constexpr std::string_view schema_2_keys = "op unit accumulate group kept_bits sum_bits input_last";
constexpr std::string_view schema_2_columns = "a b c";

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list), word) > 0;
}

bool has_any(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, list); });
}

/// Those of round_mode, roundMode and "Round mode" are the same. A sentence has none.
Words words_of(std::string_view name) {
  if (name.size() > most_letters) return {};
  std::string spaced;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a') spaced += ' ';
    spaced += c;
  }
  const std::string lowered = lower_case(spaced);
  const auto words = split(lowered, " \t_-.\"'{*$()[]");
  const bool is_sentence = words.size() > most_words && contains(trim(name), " ");
  return is_sentence ? Words{} : Words(words.begin(), words.end());
}

/// How many letters must be added, dropped, changed or swapped with the next.
std::size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                        slips[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = std::min(least, slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

bool is_misspelling(std::string_view word, std::string_view key) {
  const std::string plain = join(words_of(key), "");
  if (word == plain || word == plain + "ing") return true;
  if (plain.size() < long_key || word.empty() || word.front() != plain.front()) return false;
  // These are one slip from a key, and are words in their own right.
  if (is_among(word,
               "rounds overflows negatives present flash scheme produced produces compile compiled "
               "compiles compilers devices functions sources sourced"))
    return false;
  return slips_between(word, plain) <= 1 || slips_between(word, plain + "ing") <= 1;
}

/// The name of a column is never a sentence.
Words words_of_column(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return words_of(name);
}

bool spells(std::string_view word, std::string_view key) {
  return is_misspelling(word, key) || std::ranges::any_of(other_names, [&](const auto& names) {
           return names.first == key && is_among(word, names.second);
         });
}

/// The key that the whole name spells, apart from words that add nothing, as in rounding_mode.
std::optional<std::string_view> closely_named(Words words, OtherKeys others) {
  for (const std::string_view key : others) {
    if (spells(join(words, ""), key)) return key;
  }
  std::erase_if(words, [](const std::string& word) {
    return is_among(word,
                    "mode policy rule method behavior behaviour handling direction on type dtype "
                    "format fmt name number");
  });
  const std::string rest = join(words, "");
  for (const std::string_view key : Keys::conversion_names) {
    if (spells(rest, key)) return key;
  }
  for (const std::string_view key : provenance_keys) {
    if (spells(rest, key)) return key;
  }
  return std::nullopt;
}

/// The key or one of `columns` that a word of the name spells, as in hip_version and gpu_output.
std::optional<std::string_view> named_by_a_word(const Words& words, OtherKeys columns) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(words, [&](const std::string& word) { return spells(word, key); });
  };
  // In a longer name, from and to are mostly plain English.
  for (const std::string_view key : Keys::conversion_names) {
    if (key != "from" && key != "to" && has(key)) return key;
  }
  if (has("producer")) return "producer";
  // What only builds or runs a producer has a version of its own.
  if (has("version") &&
      !has_any(words, "compiler gcc clang driver firmware kernel os python script"))
    return "version";
  // Such a result is there for comparison, and is not the producer's.
  if (has_any(words, "expected reference faulty")) return std::nullopt;
  const auto* column = std::ranges::find_if(columns, has);
  return column == columns.end() ? std::nullopt : std::optional(*column);
}

bool alludes_to(const Words& words, std::string_view key) {
  // Any number would do for these, so their values are no evidence.
  if (key.starts_with("random")) return false;
  const std::string_view last = key.substr(key.rfind('-') + 1);
  return std::ranges::any_of(words, [&](const std::string& word) {
    if (key == "seed") return std::ranges::is_permutation(word, key);
    // In a longer name, from and to are mostly plain English.
    if (key.size() < long_key) return words.size() == 1 && slips_between(word, key) <= 1;
    return word.starts_with(last) || slips_between(word, last) <= 2;
  });
}

bool takes(std::string_view key, std::string_view value) {
  if (key == "version") return !value.empty() && is_digit(value.front());
  try {
    if (Keys::find_name(key)) Keys().set(key, value);
    return Keys::find_name(key).has_value();
  } catch (const std::invalid_argument&) {
    return false;
  }
}

std::vector<std::string_view> keys_alluded_to(const Words& words) {
  std::vector<std::string_view> keys;
  for (const std::string_view key : Keys::conversion_names) {
    if (alludes_to(words, key)) keys.push_back(key);
  }
  return keys;
}

/// The values of the other keys, such as none, yes and 1, are too common to be evidence.
std::optional<std::string_view> mode_key_taking(std::string_view value) {
  std::string spelt = lower_case(value);
  std::ranges::replace_if(spelt, [](char c) { return c == ' ' || c == '_'; }, '-');
  for (const std::string_view key : {"round", "overflow"}) {
    if (takes(key, spelt)) return key;
  }
  return std::nullopt;
}

std::optional<std::string_view> format_key_taking(std::string_view value, const Words& words) {
  if (!takes("to", value)) return std::nullopt;
  return has_any(words, "from source src in input") ? "from" : "to";
}

/// The key that `value` belongs to, whatever it is called.
std::optional<std::string_view> shown_by_value(const Words& words, std::string_view value) {
  if (words.empty()) return std::nullopt;
  for (const std::string_view key : keys_alluded_to(words)) {
    if (takes(key, value)) return key;
  }
  // A remark may follow, but a custom format has commas of its own.
  const std::string_view first = trim(value.substr(0, value.find_first_of("(,;#")));
  if (const auto key = mode_key_taking(first)) return key;
  return format_key_taking(contains(first, ":") ? value : first, words);
}

/// The conversion key, provenance key or one of `others` that `name` was probably meant as.
std::optional<std::string_view> nearly_named(std::string_view name, std::string_view value,
                                             OtherKeys others) {
  if (is_free_name(name)) return std::nullopt;
  const Words words = words_of(name);
  if (const auto key = closely_named(words, others)) return key;
  if (const auto key = shown_by_value(words, value)) return key;
  // A phrase is about its last word: "fp8 rounding" is a key, and "overflow cases" is a heading.
  const bool is_heading =
      contains(trim(name), " ") && !words.empty() && !named_by_a_word({words.back()}, {});
  return is_heading ? std::nullopt : named_by_a_word(words, {});
}

/// Only its value tells such a line from a heading, such as "overflow cases" or "scale up".
std::optional<std::string_view> named_without_colon(std::string_view name, std::string_view value) {
  const Words words = words_of(name);
  auto key = closely_named(words, {});
  if (!key && has_any(words, "version ver")) key = named_by_a_word(words, {});
  if (key && takes(*key, value)) return key;
  if (words.size() != 1 || is_free_name(name) || is_among(lower_case(value), "up down"))
    return std::nullopt;
  return mode_key_taking(value);
}

std::optional<std::string_view> schema_2_name(std::string_view name, std::string_view names) {
  const auto listed = split(names);
  const auto found = std::ranges::find(listed, join(words_of(name), "_"));
  return found == listed.end() ? std::nullopt : std::optional(*found);
}

std::string schema_2_note(std::string_view what, std::string_view name) {
  return fmt::format("the {} {} is ignored; it belongs to schema 2 of pairs files", what,
                     quote(trim(name)));
}

/// The others are free text, and a log or a title may well have them.
bool decides_verdicts(std::string_view key) {
  return Keys::find_name(key) || key == "producer" || key == "version";
}

}  // namespace

bool is_free_name(std::string_view name) {
  return has_any(words_of(name), "note notes comment comments description");
}

bool is_schema_2_column(std::string_view name) {
  return schema_2_name(name, schema_2_keys) || schema_2_name(name, schema_2_columns);
}

std::optional<std::string_view> nearly_named_in_schema_2(std::string_view name) {
  constexpr auto words_by_key = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"op", "op operation operator opcode"},
      {"unit", "unit units core cores tensorcore mma"},
      {"accumulate", "accumulate accumulator accumulation accum"},
      {"group", "group groups groupsize"},
      {"kept-bits", "kept keptbits"},
      {"sum-bits", "sumbits"},
      {"input_last", "last end stop until"},
      {"c", "c acc addend bias"},
      {"b", "b"},
      {"flags", "flag exceptions fflags"},
  });
  const Words words = is_free_name(name) ? Words{} : words_of(name);
  for (const auto& [key, others] : words_by_key) {
    if (has_any(words, others)) return key;
  }
  return std::nullopt;
}

UnreadColumn::UnreadColumn(std::string name, std::size_t index)
    : name_(std::move(name)),
      index_(index),
      alluded_keys_(keys_alluded_to(words_of_column(name_))),
      is_settled_(is_free_name(name_)) {}

std::optional<std::string> UnreadColumn::note_on_name() {
  if (is_settled_) return std::nullopt;
  if (is_schema_2_column(name_)) {
    is_settled_ = true;
    return schema_2_note("column", name_);
  }
  const Words words = words_of_column(name_);
  const auto key = closely_named(
      words, {"input", "output", "input_value", "output_value", "input_last", "schema"});
  return note_on(key ? key : named_by_a_word(words, {"output", "input"}));
}

std::optional<std::string> UnreadColumn::note_on_row(const std::vector<std::string_view>& cells) {
  // A column with this many different cells is no setting.
  constexpr std::size_t most_cells = 1000;
  if (index_ >= cells.size() || cells[index_].empty()) return std::nullopt;
  const std::string_view cell = cells[index_];
  if (cells_seen_.contains(cell)) return std::nullopt;
  cells_seen_.emplace(cell);
  is_settled_ = cells_seen_.size() == most_cells;
  // Only the first cell may show a format, since a long column of hex may well hold bf16.
  if (cells_seen_.size() == 1) {
    const Words words = words_of_column(name_);
    if (const auto key = shown_by_value(words.empty() ? Words{name_} : words, cell))
      return note_on(key);
  }
  for (const std::string_view key : alluded_keys_) {
    if (takes(key, cell)) return note_on(key);
  }
  return is_digit(cell.front()) ? std::nullopt : note_on(mode_key_taking(cell));
}

std::optional<std::string> UnreadColumn::note_on(std::optional<std::string_view> key) {
  if (!key) return std::nullopt;
  is_settled_ = true;
  return fmt::format("the column {} is ignored; it nearly names {}", quote(name_), quote(*key));
}

std::optional<MissedKey> missed_key_in(std::string_view line) {
  constexpr std::string_view separators = " \t,;:=|#\"'{}";
  const std::size_t colon = line.find_first_of(":=");
  const auto words = split(line.substr(colon + 1), separators);
  if (words.empty()) return std::nullopt;
  if (colon == std::string_view::npos) {
    const auto name = split(line.substr(0, line.rfind(words.back())), separators);
    const auto key = named_without_colon(join(name, " "), words.back());
    return key ? std::optional(MissedKey{*key, words.back()}) : std::nullopt;
  }
  const std::string_view name = line.substr(0, colon);
  const std::string_view value(words.front().begin(), words.back().end());
  if (const auto key = schema_2_name(name, schema_2_keys)) return MissedKey{*key, value};
  const auto key = nearly_named(name, value, {"schema"});
  if (!key || (find_setting_key(name) && !decides_verdicts(*key))) return std::nullopt;
  // A sentence may follow a heading such as "Rounding:", but not a name such as round_mode.
  if (words.size() > most_words && !contains(name, "_") && !takes(*key, words.front()))
    return std::nullopt;
  return MissedKey{*key, value};
}

void report_missed_key(std::size_t line_number, std::string_view line, Sink& sink) {
  const auto missed = missed_key_in(line);
  if (!missed) return;
  if (is_among(missed->key, schema_2_keys)) {
    const std::string_view name = line.substr(0, line.find_first_of(":="));
    sink.gap(Gap::Kind::key, {line_number}, schema_2_note("key", name), 1);
    return;
  }
  sink.gap(Gap::Kind::key, {line_number},
           fmt::format("line {} was not read as a key; if it is one, write {}", line_number,
                       quote(fmt::format("# {}: {}", missed->key, missed->value))),
           1);
}

std::optional<std::string> missed_key_note(const Json& member, OtherKeys known) {
  const std::string& name = member.key();
  if (std::ranges::count(known, name) > 0) return std::nullopt;
  if (const auto key = find_setting_key(name)) {
    if (!decides_verdicts(*key)) return std::nullopt;
    return fmt::format("the key {} has no effect where it stands", quote(name));
  }
  const auto key = nearly_named(name, member.is(Json::Type::string) ? member.string() : "", known);
  if (!key) return std::nullopt;
  return fmt::format("the unknown key {} is ignored; it nearly names {}", quote(name), quote(*key));
}

}  // namespace halfulp
