#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cause_totals.hpp"
#include "format/strings.hpp"
#include "reports/diagnoses.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"
#include "text_page.hpp"

namespace halfulp::diagnosis {
namespace {

/// How many of `count` items to show.
std::size_t shown_of(std::size_t count, std::size_t most, Detail detail) {
  return detail == Detail::all ? count : std::min(count, most);
}

std::string at(const Location& location) {
  return location.file.empty() ? "" : " at " + location.text();
}

std::string phrase_of(const Witness& witness) {
  return fmt::format("{} gives {}, not {}{}", show(witness.input).phrase(),
                     show_output(witness.observed).phrase(), show_output(witness.expected).phrase(),
                     at(witness.location));
}

std::string phrase_of(const FittedModel& model) {
  std::vector<std::string> keys;
  for (const std::string_view key : Keys::names) {
    const auto cause = std::ranges::find(model.causes, key, &Cause::key);
    if (cause != model.causes.end()) {
      keys.push_back(cause->name);
    } else if (key == "to" || key == "round" || key == "overflow") {
      keys.push_back(fmt::format("{}={}", key, model.keys.get(key)));
    }
  }
  std::vector<std::string> faults;
  for (const Cause& cause : model.causes) {
    if (cause.key.empty()) faults.push_back(cause.name);
  }
  return fmt::format("{} with {}", join(keys, " "), faults.empty() ? "no fault" : join(faults));
}

std::string phrase_of(const Region& region) {
  return fmt::format("{} to {}, {}", show(Number{region.first}).phrase(),
                     show(Number{region.last}).phrase(), counted(region.count, "value"));
}

void write_more(TextPage& page, std::string_view indent, std::size_t count, const std::string& noun,
                const Spelling& spell) {
  if (count > 0)
    page.line("{}{} lists {}.", indent, spell(Option{"verbose"}), counted(count, "more " + noun));
}

void write_unspecified(TextPage& page, const Diagnosis& diagnosis) {
  if (diagnosis.unspecified == 0) return;
  page.line("  That counts {} on which it differs in an unspecified case.",
            counted(diagnosis.unspecified, "value"));
}

// Scripts match "explains N of N", so those two counts have no commas.

void write_first_model(TextPage& page, const Diagnosis& diagnosis) {
  const FittedModel& model = diagnosis.models.front();
  page.line("  {} explains {} of {}: {}",
            diagnosis.is_complete() ? "This model" : "No model fits. The closest",
            diagnosis.explained, diagnosis.of, phrase_of(model));
  for (const Cause& cause : model.causes) {
    page.line("    {}, {}: {}", cause.name, counted(cause.count, "value"), cause.rule);
    if (cause.witness) page.line("      {}", phrase_of(*cause.witness));
  }
  write_unspecified(page, diagnosis);
  if (!diagnosis.is_complete()) return;
  page.line("  {}", diagnosis.confirmed > 0 ? fmt::format("Confirmed on {} not used to choose it.",
                                                          counted(diagnosis.confirmed, "value"))
                                            : "Not confirmed: there were no values to spare.");
}

void write_other_models(TextPage& page, const std::vector<FittedModel>& models,
                        const Spelling& spell, Detail detail) {
  const std::size_t shown = shown_of(models.size(), 6, detail);
  for (std::size_t i = 1; i < shown; ++i) {
    page.line("  Also fits: {}", phrase_of(models[i]));
    const auto& separation = models[i].separation;
    if (!separation) {
      page.line("    No directed input tells it from the first.");
      continue;
    }
    const bool needs_order = models[0].depends_on_order || models[i].depends_on_order;
    const char* how = separation->is_after_subnormal ? " after a subnormal" : " alone";
    page.line("    To tell, convert {}{}: the first gives {}, and this {}",
              show(separation->input).phrase(), needs_order ? how : "",
              show_output(separation->first_gives).phrase(),
              show_output(separation->this_gives).phrase());
  }
  write_more(page, "  ", models.size() - shown, "model", spell);
}

void write_order(TextPage& page, const Diagnosis& diagnosis) {
  if (const auto& conflict = diagnosis.conflict) {
    page.line("  Order matters, or position or hidden state: one input gave two outputs.");
    page.line(
        "    {}",
        !diagnosis.order_witness.empty()
            ? diagnosis.order_witness
            : fmt::format("{} gives {}{} and {}{}", show(conflict->input).phrase(),
                          show_output(conflict->first).phrase(), at(conflict->first_location),
                          show_output(conflict->second).phrase(), at(conflict->second_location)));
  } else if (diagnosis.depends_on_order()) {
    page.line("  Order matters in this model: a result depends on the buffer's earlier elements.");
  }
}

void write_regions(TextPage& page, const std::vector<Region>& regions, const Spelling& spell,
                   Detail detail) {
  const std::size_t shown = shown_of(regions.size(), 10, detail);
  for (const Region& region : std::span(regions).first(shown)) {
    if (region.count == 1) {
      page.line("    {}", phrase_of(region.witness));
      continue;
    }
    page.line("    {}: {}", phrase_of(region), region.pattern.rule);
    page.line("      {}", phrase_of(region.witness));
  }
  write_more(page, "    ", regions.size() - shown, "region", spell);
}

void write_kinds(TextPage& page, const std::vector<RemainderGroup>& groups, const Spelling& spell,
                 Detail detail) {
  const std::size_t shown = shown_of(groups.size(), 8, detail);
  for (const RemainderGroup& group : std::span(groups).first(shown)) {
    page.line("    {}: {}", group.kind, grouped(group.count));
    page.line("      {}", phrase_of(group.witness));
  }
  write_more(page, "    ", groups.size() - shown, "kind", spell);
}

/// The remainder holds only wrong results, so a right one that the model misses is in no list.
void write_right_misses(TextPage& page, const Diagnosis& diagnosis) {
  if (diagnosis.models.empty()) return;
  std::uint64_t right = diagnosis.of - diagnosis.explained;
  for (const RemainderGroup& group : diagnosis.remainder) right -= std::min(right, group.count);
  if (right > 0)
    page.line("  The model misses {} that the converter gets right.", counted(right, "value"));
}

void write_remainder(TextPage& page, const Diagnosis& diagnosis, const Spelling& spell,
                     Detail detail) {
  const auto& regions = diagnosis.regions;
  if (!regions.empty()) page.line("  Unexplained, in {}:", counted(regions.size(), "region"));
  write_regions(page, regions, spell, detail);
  // The kinds add something only where no pattern is known.
  const auto is_unknown = [](const Region& region) { return region.pattern.name == "unknown"; };
  if (!diagnosis.remainder.empty() &&
      (detail == Detail::all || regions.empty() || std::ranges::any_of(regions, is_unknown))) {
    page.line("  Unexplained, by kind:");
    write_kinds(page, diagnosis.remainder, spell, detail);
  }
  if (diagnosis.looks_stochastic)
    page.line("  Nearly all of these went to their other neighbour, as under stochastic rounding.");
}

void write_diagnosis(TextPage& page, const std::string& subject, const Diagnosis& diagnosis,
                     const Spelling& spell, Detail detail) {
  const std::string function = diagnosis.provenance("function");
  page.line("{}{}{}: declared {}", subject, function.empty() ? "" : " ", function,
            diagnosis.declared.keys.text());
  if (!diagnosis.models.empty()) {
    write_first_model(page, diagnosis);
  } else if (diagnosis.declared.keys.has("to")) {
    page.line("  No model fits. The declared conversion explains {} of {}", diagnosis.explained,
              diagnosis.of);
    write_unspecified(page, diagnosis);
  } else {
    page.line("  No format fits these outputs.");
  }
  if (diagnosis.not_neighbours > 0)
    page.line("  {} not a neighbour of the input.",
              counted(diagnosis.not_neighbours, "result is", "results are"));
  if (diagnosis.fairness) page.line("  {}", fairness_phrase(*diagnosis.fairness));
  write_order(page, diagnosis);
  write_other_models(page, diagnosis.models, spell, detail);
  write_remainder(page, diagnosis, spell, detail);
  write_right_misses(page, diagnosis);
}

/// Such as "narrow (f32 to f16)".
std::string name_of(const Diagnosis& diagnosis) {
  const Keys& keys = diagnosis.declared.keys;
  const std::string function = diagnosis.provenance("function");
  const std::string formats =
      fmt::format("{} to {}", keys.get("from"), keys.has("to") ? keys.get("to") : "any format");
  return function.empty() ? formats : fmt::format("{} ({})", function, formats);
}

void write_unexplained_conversions(TextPage& page, std::vector<const Diagnosis*> diagnoses,
                                   const Spelling& spell, Detail detail) {
  std::erase_if(diagnoses, [](const Diagnosis* each) { return each->is_complete(); });
  if (diagnoses.empty()) return;
  std::uint64_t values = 0;
  for (const Diagnosis* each : diagnoses) values += each->of - each->explained;
  page.line("  Unexplained, {} in {}:", counted(values, "value"),
            counted(diagnoses.size(), "conversion"));
  const std::size_t shown = shown_of(diagnoses.size(), 6, detail);
  for (const Diagnosis* each : std::span(diagnoses).first(shown)) {
    page.line("    {}, {}{}", name_of(*each), counted(each->of - each->explained, "value"),
              each->remainder.empty() ? "" : ": " + phrase_of(each->remainder.front().witness));
  }
  write_more(page, "    ", diagnoses.size() - shown, "conversion", spell);
}

void write_roll_up(TextPage& page, const Findings& findings,
                   const std::vector<const Diagnosis*>& diagnoses, const Spelling& spell,
                   Detail detail) {
  const auto count = [&](auto predicate) {
    return static_cast<std::uint64_t>(std::ranges::count_if(diagnoses, predicate));
  };
  const auto is_as_declared = [](const Diagnosis* each) {
    return each->is_complete() && !each->models.empty() && each->models.front().causes.empty();
  };
  page.line("{}: {}, of which {} as declared", spell(findings.subject),
            counted(diagnoses.size(), "conversion"), counted(count(is_as_declared), "is", "are"));
  const std::vector<CauseTotal> totals = cause_totals(findings);
  const std::size_t shown = shown_of(totals.size(), 8, detail);
  for (const CauseTotal& total : std::span(totals).first(shown)) {
    const Cause& cause = *total.example;
    page.line("  {}, {} in {}: {}", cause.name, counted(total.values, "value"),
              counted(total.conversions, "conversion"), cause.rule);
    if (cause.witness)
      page.line("    {}: {}", name_of(*total.example_from), phrase_of(*cause.witness));
  }
  write_more(page, "  ", totals.size() - shown, "cause", spell);
  write_unexplained_conversions(page, diagnoses, spell, detail);
  if (const auto ordered = count(&Diagnosis::depends_on_order); ordered > 0)
    page.line("  Order matters in {}.", counted(ordered, "conversion"));
  if (const auto open = count([](const Diagnosis* each) { return each->models.size() > 1; });
      open > 0)
    page.line("  Another model also fits {}.", counted(open, "conversion"));
  if (detail == Detail::brief) page.line("  {} shows each conversion.", spell(Option{"verbose"}));
}

std::string text_in_detail(const Findings& findings, const Spelling& spell, Detail detail) {
  constexpr std::size_t many_conversions = 4;
  constexpr std::size_t most_shown = 20;
  TextPage page;
  for (const Message& note : findings.notes)
    page.line("{}: note: {}", spell(findings.subject), spell(note));
  std::vector<const Diagnosis*> diagnoses;
  for (const Diagnosis& diagnosis : findings.conversions) {
    if (diagnosis.of > 0) diagnoses.push_back(&diagnosis);
  }
  if (diagnoses.size() >= many_conversions) {
    write_roll_up(page, findings, diagnoses, spell, detail);
    if (detail == Detail::brief) diagnoses.clear();
  }
  for (const Diagnosis* diagnosis : diagnoses)
    write_diagnosis(page, spell(findings.subject), *diagnosis, spell, detail);
  for (std::size_t i = 0; i < shown_of(findings.contradictions.size(), most_shown, detail); ++i) {
    const Remark& remark = findings.contradictions[i];
    page.line("{}: the file contradicts itself: {}", remark.location.text(), spell(remark.text));
  }
  if (findings.of() == 0) return page.take();
  const char* verdict = findings.explained() == findings.of() ? "EXPLAINED" : "UNEXPLAINED";
  page.line("{}: the diagnosis explains {} of {}", findings.errors.empty() ? verdict : "ERROR",
            findings.explained(), findings.of());
  return page.take();
}

}  // namespace

std::string findings_text(const Findings& findings, const Spelling& spell) {
  return text_in_detail(findings, spell, Detail::brief);
}

std::string verbose_findings_text(const Findings& findings, const Spelling& spell) {
  return text_in_detail(findings, spell, Detail::all);
}

}  // namespace halfulp::diagnosis
