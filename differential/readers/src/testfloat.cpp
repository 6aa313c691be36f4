#include "testfloat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/names.hpp"
#include "model/values.hpp"
#include "near_misses.hpp"
#include "readers/header.hpp"

namespace halfulp {
namespace {

/// The last word of each of TestFloat's rounding options, such as -rnear_maxMag, with our name.
constexpr auto rounding_modes =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"even", "rne"},
                                                                  {"maxmag", "rna"},
                                                                  {"minmag", "rtz"},
                                                                  {"min", "rdn"},
                                                                  {"max", "rup"},
                                                                  {"odd", "rto"}});

/// Reads testfloat_gen's own words, such as "f32_to_f16 -rnear_even -tininessbefore".
Keys keys_named_by(std::string_view text) {
  const std::string lowered = lower_case(text);
  const auto words = split(lowered, " \t._-");
  Keys keys;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i];
    if (word == "to" && i > 0 && i + 1 < words.size()) {
      try {
        keys = keys.overridden_by(
            Keys::parse(fmt::format("from={} to={}", words[i - 1], words[i + 1])));
      } catch (const std::invalid_argument&) {
        // These are plain words, or TestFloat's f128 and extF80. The caller asks for the formats.
        continue;
      }
    }
    if (word == "exact" || word == "rx") keys.set("integer-inexact", "yes");
    if (word == "notexact") keys.set("integer-inexact", "no");
    if (word == "tininessbefore") keys.set("tininess", "before");
    if (word == "tininessafter") keys.set("tininess", "after");
    consume(word, "r");
    for (const auto& [name, mode] : rounding_modes) {
      if (word == name) keys.set("round", mode);
    }
  }
  return keys;
}

class TestFloatReader {
 public:
  TestFloatReader(TextFile& file, const ReadOptions& options, Sink& sink)
      : file_(file), options_(options), sink_(sink) {
    const std::string name = lower_case(file.path().substr(file.path().rfind('/') + 1));
    setting_.keys = keys_named_by(name);
    // Without TestFloat's leading r, these may be plain words, as in f32_to_f16_max_values.
    for (const std::string_view word : split(name, " ._-")) {
      if (word == "max" || word == "min" || word == "odd")
        sink_.note(
            fmt::format("the file's name was read as round: {}", setting_.keys.get("round")));
    }
  }

  void read() {
    while (const auto line = file_.next_line()) {
      if (trim(*line).empty() || is_dated_title(*line)) continue;
      if (is_testfloat_line(*line)) {
        observe(fields_of(*line));
      } else {
        at_line(file_.name(), file_.line_number(), [&] { read_other(*line); });
      }
    }
    if (index_ > 0 && has_unused_keys_)
      sink_.gap(Gap::Kind::key, {file_.line_number()},
                "keys apply to the rows below them, so those after the last row had no effect", 1);
  }

 private:
  /// Whether the first two fields have the widths of the current `from` and `to` formats.
  [[nodiscard]] bool starts_as_case(std::string_view line) const {
    const Keys keys = setting_.keys.overridden_by(options_.overrides);
    const auto fits = [&](std::string_view key, std::string_view field) {
      return keys.has(key) && field.size() == 2 * parse_format(keys.get(key)).element_size() &&
             parse_unsigned(field, 16);
    };
    const auto fields = split(line);
    return fields.size() >= 2 && fits("from", fields[0]) && fits("to", fields[1]);
  }

  /// With an 8-bit format, a case can look like a date.
  [[nodiscard]] bool is_dated_title(std::string_view line) const {
    if (series_ || !is_date_or_time(line)) return false;
    if (is_testfloat_line(line) && starts_as_case(line)) return false;
    sink_.note(title_note(file_.line_number(), line));
    return true;
  }

  void read_other(std::string_view line) {
    Setting stated;
    if (const auto comment = comment_text(line)) {
      if (!read_header_comment(*comment, stated)) {
        report_missed_key(file_.line_number(), *comment, sink_);
        if (starts_as_case(*comment) && (is_testfloat_line(*comment) || !is_date_or_time(*comment)))
          report_disabled_row(file_.line_number(), sink_);
        return;
      }
    } else if (stated.keys = keys_named_by(line);
               stated.keys.has("from") && !starts_as_case(line)) {
      // A -prefix line after some cases starts another run, with TestFloat's defaults.
      if (series_) setting_.keys = {};
    } else {
      if (series_ || looks_like_data(line) || starts_as_case(line)) {
        sink_.error(file_.error(quote(trim(line)) + " is not a TestFloat line: input, result and " +
                                "two digits of flags, in hex"));
      } else {
        report_missed_key(file_.line_number(), line, sink_);
      }
      return;
    }
    setting_ = overlay(setting_, stated);
    has_unused_keys_ = has_unused_keys_ || (comment_text(line) && stated.keys != Keys{});
    series_.reset();
  }

  void open_series() {
    static const Keys defaults = Keys::parse("integer-inexact=no");
    has_unused_keys_ = false;
    Setting setting = setting_;
    setting.keys = defaults.overridden_by(override_keys(setting.keys, options_.overrides, sink_));
    if (!setting.keys.has("from") || !setting.keys.has("to")) {
      throw file_.error(
          message("TestFloat's lines do not say what was converted: name the file like "
                  "f32_to_f16.rminMag.txt, or pass {}, {} and {}",
                  Option{"from"}, Option{"to"}, Option{"round"}));
    }
    series_ = at_line(file_.name(), file_.line_number(), [&] { return sink_.open(setting); });
  }

  /// TestFloat pads every field, so another length means that the file is of another function.
  [[nodiscard]] std::uint64_t field_bits(const Format& format, std::string_view field) const {
    if (field.size() == 2 * format.element_size()) return parse_bits(format, field);
    throw file_.error(fmt::format("{} has {} digits, but {} has {}", quote(field), field.size(),
                                  format_name(format), 2 * format.element_size()));
  }

  void observe(const std::vector<std::string_view>& fields) {
    if (!series_) open_series();
    const Conversion& conversion = series_->conversion();
    try {
      Observation observation{.place = {file_.line_number()},
                              .input = field_bits(conversion.from, fields[0]),
                              .output = field_bits(conversion.to, fields[1]),
                              .index = index_++};
      read_testfloat_flags(fields[2], observation);
      series_->observe(observation);
    } catch (const InputError& error) {
      sink_.error(error);
    }
  }

  TextFile& file_;
  const ReadOptions& options_;
  Sink& sink_;
  Setting setting_;
  std::unique_ptr<Series> series_;
  bool has_unused_keys_ = false;
  std::uint64_t index_ = 0;
};

}  // namespace

void read_testfloat_flags(std::string_view text, Observation& observation) {
  std::string_view digits = text;
  consume(digits, "0x");
  const auto flags = parse_unsigned(digits, 16);
  if (!flags || *flags > 0xff)
    throw std::invalid_argument("flags must be up to two hex digits, not " + quote(text));
  observation.flags = {.inexact = (*flags & inexact_flag) != 0,
                       .underflow = (*flags & underflow_flag) != 0,
                       .overflow = (*flags & overflow_flag) != 0,
                       .invalid = (*flags & invalid_flag) != 0};
  if ((*flags & ~(inexact_flag | underflow_flag | overflow_flag | invalid_flag)) != 0)
    observation.contradiction = "it has a flag that no conversion raises";
}

bool is_testfloat_line(std::string_view line) {
  const auto fields = fields_of(line);
  return fields.size() == 3 && fields[2].size() == 2 &&
         std::ranges::all_of(fields, [](std::string_view field) {
           return field.size() % 2 == 0 && parse_unsigned(field, 16);
         });
}

void read_testfloat(TextFile& file, const ReadOptions& options, Sink& sink) {
  TestFloatReader(file, options, sink).read();
}

}  // namespace halfulp
