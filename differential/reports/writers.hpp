#pragma once

#include <string>
#include <string_view>

#include "reports/report.hpp"

namespace halfulp {

/// For standard output: failures, deviations and the verdict.
std::string text_report(const Report& report);

/// For standard error: one line for each error.
std::string error_lines(const Report& report);

std::string json_report(const Report& report);

/// Escapes control characters, so that text from a user's file cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace halfulp
