
#include <algorithm>
#include <set>

#include "format/strings.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"
#include "tensors/lists.hpp"
#include "tensors/summary.hpp"
#include "text_page.hpp"

namespace halfulp {
namespace {

constexpr std::size_t failures_per_file = 10;

void write_failure(TextPage& page, const Failure& failure) {
  const std::string verdict =
      failure.deviation.empty() ? "mismatch" : "known deviation " + failure.deviation;
  page.inked(TextInk::bold, failure.location.text() + ": ")
      .inked(failure.deviation.empty() ? TextInk::red : TextInk::yellow, verdict)
      .line("{}", failure.claim.empty() ? "" : " (" + failure.claim + ")");
  const std::array<std::pair<const char*, Shown>, 3> numbers = {
      {{"input", show(failure.input)},
       {"observed", show(failure.observed)},
       {"expected", show(failure.expected)}}};
  std::size_t width = 0;
  constexpr std::size_t widest_column = 60;  // A dot's operands stand out of it.
  for (const auto& [label, shown] : numbers) {
    if (shown.bits.size() <= widest_column) width = std::max(width, shown.bits.size());
  }
  for (const auto& [label, shown] : numbers) {
    if (!shown.value.empty())
      page.line("    {:<9}{:<{}}  {}{}", label, shown.bits, width, shown.value,
                shown.flags.empty() ? "" : "  [" + shown.flags + "]");
  }
  if (!failure.reason.empty()) page.line("    {}", failure.reason);
}

void write_file(TextPage& page, const FileReport& file, const Spelling& spell, Detail detail) {
  // The first of each kind says more than many of one kind.
  std::set<MismatchKind> kinds;
  for (const Failure& failure : file.failures) {
    if (failure.deviation.empty()) kinds.insert(failure.kind);
  }
  std::size_t mismatches = 0;
  for (const Failure& failure : file.failures) {
    if (failure.deviation.empty()) {
      if (kinds.erase(failure.kind) == 0 && mismatches + kinds.size() >= failures_per_file &&
          detail == Detail::brief)
        continue;
      ++mismatches;
    }
    write_failure(page, failure);
  }
  if (file.counts.mismatch > mismatches) {
    page.line("{}: {} not shown", file.path,
              counted(file.counts.mismatch - mismatches, "more mismatch", "more mismatches"));
  }
  for (const std::string& line : tensor_lines(file, spell)) page.line("{}", line);
  for (const Remark& remark : file.tensors.empty() ? file.unchecked : std::vector<Remark>{})
    page.line("{}: {}", remark.location.text(), unchecked_phrase(remark, spell));
  for (const std::string& id : file.stale)
    page.line("{}: stale profile entry {}: it applies, but no longer shows", file.path, id);
  for (const Location& place : file.ignored) page.line("{}: ignored", place.text());
  for (const Message& note : file.notes) page.line("{}: note: {}", file.path, spell(note));
  if (!file.filed_as.empty()) page.line("{}: filed as {}", file.path, file.filed_as);
}

void write_deviations(TextPage& page, const Report& report, const Spelling& spell) {
  if (report.deviations.empty()) return;
  page.line("Known deviations{}:",
            report.strict ? ", which fail with " + spell(Option{"strict"}) : "");
  for (const auto& [id, deviation] : report.deviations) {
    page.inked(TextInk::yellow, "  " + id)
        .line(" ({}): {}", deviation.kind, counted(deviation.count, "value"));
    if (!deviation.summary.empty()) page.line("    {}", deviation.summary);
  }
}

std::size_t most_listed_in(Detail detail) { return detail == Detail::all ? SIZE_MAX : 20; }

void write_kinds(TextPage& page, const Report& report, Detail detail) {
  const std::size_t most_listed = most_listed_in(detail);
  std::size_t listed = 0;
  for (const auto& [keys, conversion] : report.conversions) {
    if (conversion.counts.mismatch == 0 || ++listed > most_listed) continue;
    page.line("Mismatches by kind ({}):", keys);
    for (std::size_t kind = 0; kind < mismatch_kind_count; ++kind) {
      if (conversion.kinds.at(kind) == 0) continue;
      page.line("  {:>13}  {}: {}", grouped(conversion.kinds.at(kind)),
                mismatch_kinds.at(kind).name, mismatch_kinds.at(kind).meaning);
    }
  }
  if (listed > most_listed)
    page.line("{} with mismatches not shown", counted(listed - most_listed, "more conversion"));
}

void write_commands(TextPage& page, const std::vector<const FileReport*>& files,
                    const Spelling& spell, Detail detail) {
  std::set<std::string> listed;
  for (const FileReport* file : files) {
    if (!file->diagnose.empty() && listed.size() < most_listed_in(detail) &&
        listed.insert(spell(file->diagnose)).second)
      page.line("To learn why, run: {}", spell(file->diagnose));
  }
}

void write_probes(TextPage& page, const Report& report, const Spelling& spell) {
  std::vector<std::string> independent;
  std::vector<std::string> skipped;
  for (const Probe& probe : report.probes()) {
    if (probe.result != Probe::Result::dependent) {
      (probe.result == Probe::Result::independent ? independent : skipped).push_back(probe.name());
      continue;
    }
    const bool fails = probe.fails(report.strict);
    page.inked(fails ? TextInk::red : TextInk::yellow,
               "Dependence found by the " + probe.name() + " probe")
        .line("{}: {}", fails ? "" : spell(message(" (it fails only with {})", Option{"strict"})),
              probe.witness);
  }
  if (!independent.empty()) page.line("Probes that found nothing: {}.", join(independent));
  if (!skipped.empty()) page.line("Probes that could not be run: {}.", join(skipped));
}

void write_ending(TextPage& page, const Report& report, const Spelling& spell) {
  write_deviations(page, report, spell);
  write_probes(page, report, spell);
  for (const std::string& caveat : caveats(report)) page.line("{}", caveat);
  page.inked(report.status() == Status::passed ? TextInk::green : TextInk::red,
             verdict_word(report))
      .line(": {}", verdict_phrase(report));
}

/// The rows that a summary of tensors must leave to the errors and the verdict.
std::size_t rows_around_summary(const Report& report, const Spelling& spell) {
  TextPage ending;
  write_ending(ending, report, spell);
  return rows_taken(error_lines(report, spell, Detail::brief)) + rows_taken(ending.take());
}

/// The first of each cause, whole, for as long as they take only a few rows.
void write_few_errors(TextPage& page, const Report& report, const Spelling& spell) {
  constexpr std::size_t most_rows = 6;
  std::set<std::string> causes;
  std::size_t rows = 0;
  std::uint64_t shown = 0;
  const bool are_few = report.error_count() <= most_rows / 2;
  for (const FileReport& file : report.files) {
    for (const Remark& error : file.errors) {
      const std::string line = error.location.text() + ": error: " + spell(error.text);
      const bool is_new = causes.insert(without_numbers(spell(error.text))).second;
      const std::size_t more_rows = rows_taken(printable(line));
      if (shown > 0 && (!(is_new || are_few) || rows + more_rows > most_rows)) continue;
      page.line("{}", line);
      rows += more_rows;
      ++shown;
    }
  }
  if (report.error_count() > shown) {
    page.line("{} not shown; see {}", counted(report.error_count() - shown, "more error"),
              spell(Option{"verbose"}));
  }
}

void write_errors(TextPage& page, const Report& report, const Spelling& spell) {
  for (const FileReport& file : report.files) {
    for (const Remark& error : file.errors)
      page.line("{}: error: {}", error.location.text(), spell(error.text));
    if (file.error_count > file.errors.size()) {
      page.line("{}: {} not shown", file.path,
                counted(file.error_count - file.errors.size(), "more error"));
    }
  }
}

}  // namespace

std::string text_report(const Report& report, const Spelling& spell, Colour colour, Detail detail) {
  const bool has_summary = detail == Detail::brief && has_many_tensors(report);
  std::vector<const FileReport*> files;
  for (const FileReport& file : report.files) {
    if (!has_summary || !is_in_summary(file)) files.push_back(&file);
  }
  TextPage page(colour);
  for (const FileReport* file : files) write_file(page, *file, spell, detail);
  write_kinds(page, report, detail);
  write_commands(page, files, spell, detail);
  if (has_summary) {
    write_tensor_summary(page, report, spell,
                         screen_rows - std::min(screen_rows, rows_around_summary(report, spell)));
  }
  write_ending(page, report, spell);
  return page.take();
}

std::string error_lines(const Report& report, const Spelling& spell, Detail detail) {
  TextPage page;
  if (detail == Detail::brief && has_many_tensors(report)) {
    write_few_errors(page, report, spell);
  } else {
    write_errors(page, report, spell);
  }
  if (report.converter_failure.empty()) return page.take();
  return page.take() + printable_lines("verify: error: " + spell(report.converter_failure));
}

}  // namespace halfulp
