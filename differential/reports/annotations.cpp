#include <fmt/core.h>

#include <algorithm>

#include "format/strings.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"

namespace halfulp {
namespace {

/// The runner decodes these escapes, so each of `specials` must be one.
std::string percent_encoded(std::string_view text, std::string_view specials) {
  std::string encoded;
  for (const char c : text)
    encoded +=
        specials.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", c);
  return encoded;
}

/// "file=...,line=...," for a location in `path`.
std::string place_properties(const std::string& path, std::string_view location) {
  if (!consume(location, path) || path == "<stdin>") return "";
  std::string properties = "file=" + percent_encoded(printable(path), "%:,") + ',';
  const std::string_view line =
      consume(location, ":") ? location.substr(0, location.find(' ')) : "";
  return parse_unsigned(line) ? fmt::format("{}line={},", properties, line) : properties;
}

}  // namespace

std::string github_annotations(const Report& report) {
  // GitHub shows only this many of each level for a step.
  constexpr int most_shown = 10;
  std::string commands;
  std::map<std::string_view, int> shown;
  const auto annotate = [&](std::string_view level, const std::string& place,
                            std::string_view title, const std::string& message) {
    if (++shown[level] > most_shown) return;
    std::string lines = printable_lines(message);
    if (!lines.empty()) lines.pop_back();
    commands += fmt::format("::{} {}title=halfulp {}::{}\n", level, place, title,
                            percent_encoded(lines, "%\n"));
  };
  if (!report.converter_failure.empty())
    annotate("error", "", "converter failure", report.converter_failure);
  for (const Probe& probe : report.sweep ? report.sweep->probes : std::vector<Probe>{}) {
    if (probe.result == Probe::Result::dependent)
      annotate(probe.fails(report.strict) ? "error" : "warning", "", "dependence",
               probe.name + ": " + probe.witness);
  }
  // Each file's first problem comes before any file's second.
  for (std::size_t rank = 0; rank < most_shown; ++rank) {
    for (const FileReport& file : report.files) {
      const auto place = [&](const std::string& location) {
        return report.sweep ? "" : place_properties(file.path, location);
      };
      if (rank < file.errors.size())
        annotate("error", place(file.errors[rank].location), "bad input",
                 printable(file.errors[rank].text));
      if (rank < file.failures.size())
        annotate("error", place(file.failures[rank].location), "mismatch",
                 printable(failure_phrase(file.failures[rank])));
      if (rank < file.unchecked.size())
        annotate(report.strict ? "error" : "warning", place(file.unchecked[rank].location),
                 "unchecked values", printable(file.unchecked[rank].text));
      if (rank < file.stale.size())
        annotate("warning", place(file.path), "stale profile entry", printable(file.stale[rank]));
    }
  }
  return commands;
}

}  // namespace halfulp
