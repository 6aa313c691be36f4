#pragma once

#include <string>
#include <string_view>

#include "reports/report.hpp"

namespace halfulp {

enum class Colour : std::uint8_t { none, ansi };

/// For standard output: failures, deviations and the verdict.
std::string text_report(const Report& report, Colour colour = Colour::none);

/// For standard error: one line for each error.
std::string error_lines(const Report& report);

std::string json_report(const Report& report);
std::string junit_report(const Report& report);

/// One page that needs no other file, and runs no script.
std::string html_report(const Report& report);

/// Workflow commands, which GitHub Actions shows beside the lines that they name.
std::string github_annotations(const Report& report);

/// Escapes control characters and broken UTF-8, so that text from a user's file can drive neither
/// a terminal nor a CI runner.
std::string printable(std::string_view text);

/// The same for each line of a message.
std::string printable_lines(std::string_view text);

/// Printable, and safe in XML and HTML, as text or in a quoted attribute.
std::string markup_text(std::string_view text);

}  // namespace halfulp
