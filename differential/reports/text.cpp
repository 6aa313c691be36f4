#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/writers.hpp"

namespace halfulp {
namespace {

constexpr std::size_t failures_per_file = 10;

/// 1248 as 1,248.
std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view one, std::string_view many = {}) {
  if (number == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", grouped(number), one)
                      : fmt::format("{} {}", grouped(number), many);
}

class Page {
 public:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(printable(fmt::format(format, std::forward<Args>(args)...))).push_back('\n');
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

void write_failure(Page& page, const Failure& failure) {
  const std::string verdict =
      failure.deviation.empty() ? "mismatch" : "known deviation " + failure.deviation;
  page.line("{}: {}{}", failure.location, verdict,
            failure.conversion.empty() ? "" : " (" + failure.conversion + ")");
  const std::size_t width = std::max(
      {failure.input.bits.size(), failure.observed.bits.size(), failure.expected.bits.size()});
  const auto write = [&](std::string_view label, const Shown& shown) {
    if (shown.value.empty()) return;
    page.line("    {:<9}{:<{}}  {}{}", label, shown.bits, width, shown.value,
              shown.flags.empty() ? "" : "  [" + shown.flags + "]");
  };
  write("input", failure.input);
  write("observed", failure.observed);
  write("expected", failure.expected);
  if (!failure.reason.empty()) page.line("    {}", failure.reason);
}

void write_file(Page& page, const FileReport& file) {
  std::size_t mismatches = 0;
  for (const Failure& failure : file.failures) {
    if (failure.deviation.empty() && mismatches == failures_per_file) continue;
    if (failure.deviation.empty()) ++mismatches;
    write_failure(page, failure);
  }
  if (file.counts.mismatch > mismatches) {
    page.line("{}: {} not shown", file.path,
              counted(file.counts.mismatch - mismatches, "more mismatch", "more mismatches"));
  }
  for (const Remark& remark : file.unchecked)
    page.line("{}: {} unchecked: {}", remark.location, counted(remark.count, "value"), remark.text);
  for (const std::string& id : file.stale)
    page.line("{}: stale profile entry {}: it applies, but no longer shows", file.path, id);
  for (const std::string& note : file.notes) page.line("{}: note: {}", file.path, note);
}

void write_deviations(Page& page, const Report& report) {
  if (report.deviations.empty()) return;
  page.line("Known deviations{}:", report.strict ? ", which fail with --strict" : "");
  for (const auto& [id, deviation] : report.deviations) {
    page.line("  {} ({}): {}", id, deviation.kind, counted(deviation.count, "value"));
    if (!deviation.summary.empty()) page.line("    {}", deviation.summary);
  }
}

void write_verdict(Page& page, const Report& report) {
  const Counts sum = report.totals();
  if (sum.weak > 0) {
    page.line("Weak check: {} had no inputs, so were only checked for being values of their type.",
              counted(sum.weak, "value"));
  }
  if (report.tolerance) {
    page.line("Tolerance: {}; the largest distance seen is {}.", counted(*report.tolerance, "step"),
              counted(report.largest_distance, "step"));
  }
  const auto files = static_cast<std::uint64_t>(
      std::count_if(report.files.begin(), report.files.end(),
                    [](const FileReport& file) { return file.counts.checked() > 0; }));
  std::string tally =
      sum.checked() == 0
          ? "nothing was checked"
          : fmt::format("{} checked in {}: {} match, {} known, {} unspecified, {} mismatch",
                        counted(sum.checked(), "value"), counted(files, "file"), grouped(sum.match),
                        grouped(sum.known), grouped(sum.unspecified), grouped(sum.mismatch));
  if (sum.unchecked > 0) tally += fmt::format("; {} unchecked", grouped(sum.unchecked));
  if (report.error_count() > 0) tally += "; " + counted(report.error_count(), "error");
  const Status status = report.status();
  const std::string_view failed = status == Status::failed ? "FAIL" : "ERROR";
  page.line("{}: {}", status == Status::passed ? "PASS" : failed, tally);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are controls too.
    const bool is_high_control = byte >= 0x80 && byte < 0xa0 && at > 0 && text[at - 1] == '\xc2';
    if (is_high_control) escaped.pop_back();
    if (byte < 0x20 || byte == 0x7f || is_high_control) {
      escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped.push_back(text[at]);
    }
  }
  return escaped;
}

std::string text_report(const Report& report) {
  Page page;
  for (const FileReport& file : report.files) write_file(page, file);
  write_deviations(page, report);
  write_verdict(page, report);
  return page.take();
}

std::string error_lines(const Report& report) {
  Page page;
  for (const FileReport& file : report.files) {
    for (const Remark& error : file.errors) page.line("{}: error: {}", error.location, error.text);
    if (file.error_count > file.errors.size()) {
      page.line("{}: {} not shown", file.path,
                counted(file.error_count - file.errors.size(), "more error"));
    }
  }
  return page.take();
}

}  // namespace halfulp
