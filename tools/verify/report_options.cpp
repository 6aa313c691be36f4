#include "report_options.hpp"

#include <fmt/core.h>

#include "reports/writers.hpp"

namespace halfulp::verify {

void ReportOptions::declare(Options& options) {
  options.flag("--json", json_, "Print the report as JSON");
}

Status ReportOptions::write(const Report& report) const {
  fmt::print(stderr, "{}", error_lines(report));
  fmt::print("{}", json_ ? json_report(report) : text_report(report));
  return report.status();
}

}  // namespace halfulp::verify
