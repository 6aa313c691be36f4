#include <fmt/core.h>

#include <algorithm>

#include "diagnosis/writers.hpp"
#include "format/strings.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"

namespace halfulp::diagnosis {
namespace {

std::string at(const std::string& location) { return location.empty() ? "" : " at " + location; }

std::string spell(const Witness& witness) {
  return fmt::format("{} gives {}, not {}{}", shown_phrase(witness.input),
                     shown_phrase(witness.observed), shown_phrase(witness.expected),
                     at(witness.location));
}

std::string values(std::uint64_t count) {
  return fmt::format("{} value{}", count, count == 1 ? "" : "s");
}

std::string spell(const FittedModel& model) {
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
    if (cause.fault != nullptr) faults.push_back(cause.name);
  }
  return fmt::format("{} with {}", join(keys, " "), faults.empty() ? "no fault" : join(faults));
}

class Page {
 public:
  /// Every line passes through here, so nothing from a user's file reaches the terminal raw.
  void line(std::size_t depth, const std::string& words) {
    text_.append(2 * depth, ' ').append(printable(words)).push_back('\n');
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

void write_unspecified(Page& page, const Diagnosis& diagnosis) {
  if (diagnosis.unspecified == 0) return;
  page.line(1, fmt::format("That counts {} on which it differs in an unspecified case.",
                           values(diagnosis.unspecified)));
}

void write_first_model(Page& page, const Diagnosis& diagnosis) {
  const FittedModel& model = diagnosis.models.front();
  page.line(1, fmt::format("{} explains {} of {}: {}",
                           diagnosis.is_complete() ? "This model" : "No model fits. The closest",
                           diagnosis.explained, diagnosis.of, spell(model)));
  for (const Cause& cause : model.causes) {
    page.line(2, fmt::format("{}, {}: {}", cause.name, values(cause.count), cause.rule));
    if (cause.witness) page.line(3, spell(*cause.witness));
  }
  write_unspecified(page, diagnosis);
  if (!diagnosis.is_complete()) return;
  page.line(1, diagnosis.confirmed > 0 ? fmt::format("Confirmed on {} not used to choose it.",
                                                     values(diagnosis.confirmed))
                                       : "Not confirmed: there were no values to spare.");
}

void write_other_models(Page& page, const std::vector<FittedModel>& models) {
  constexpr std::size_t most_shown = 6;
  for (std::size_t i = 1; i < std::min(models.size(), most_shown); ++i) {
    page.line(1, "Also fits: " + spell(models[i]));
    const auto& separation = models[i].separation;
    if (!separation) {
      page.line(2, "No directed input tells it from the first.");
      continue;
    }
    const bool needs_order = models[0].depends_on_order || models[i].depends_on_order;
    const char* how = separation->is_after_subnormal ? " after a subnormal" : " alone";
    page.line(2, fmt::format("To tell, convert {}{}: the first gives {}, and this {}",
                             shown_phrase(separation->input), needs_order ? how : "",
                             shown_phrase(separation->first_gives),
                             shown_phrase(separation->this_gives)));
  }
  if (models.size() > most_shown)
    page.line(1, fmt::format("--json lists {} more that fit.", models.size() - most_shown));
}

void write_order(Page& page, const Diagnosis& diagnosis) {
  if (const auto& conflict = diagnosis.conflict) {
    page.line(1, "Order matters, or position or hidden state: one input gave two outputs.");
    page.line(2, !diagnosis.order_witness.empty()
                     ? diagnosis.order_witness
                     : fmt::format("{} gives {}{} and {}{}", shown_phrase(conflict->input),
                                   shown_phrase(conflict->first), at(conflict->first_location),
                                   shown_phrase(conflict->second), at(conflict->second_location)));
  } else if (diagnosis.depends_on_order()) {
    page.line(1, "Order matters in this model: a result depends on the buffer's earlier elements.");
  }
}

void write_remainder(Page& page, const Diagnosis& diagnosis) {
  constexpr std::size_t most_shown = 8;
  const auto& groups = diagnosis.remainder;
  if (!groups.empty()) page.line(1, "Unexplained:");
  for (std::size_t i = 0; i < std::min(groups.size(), most_shown); ++i) {
    page.line(2, fmt::format("{}: {}", groups[i].kind, groups[i].count));
    page.line(3, spell(groups[i].witness));
  }
  if (groups.size() > most_shown)
    page.line(2, fmt::format("--json lists {} more kinds.", groups.size() - most_shown));
  if (diagnosis.looks_stochastic)
    page.line(1,
              "Nearly all of these went to their other neighbour, as under stochastic rounding.");
}

void write_diagnosis(Page& page, const std::string& subject, const Diagnosis& diagnosis) {
  const Provenance& provenance = diagnosis.declared.provenance;
  const auto function = provenance.find("function");
  page.line(0, fmt::format("{}{}: declared {}", subject,
                           function == provenance.end() ? "" : " " + function->second,
                           diagnosis.declared.keys.text()));
  if (!diagnosis.models.empty()) {
    write_first_model(page, diagnosis);
  } else if (diagnosis.declared.keys.has("to")) {
    page.line(1, fmt::format("No model fits. The declared conversion explains {} of {}",
                             diagnosis.explained, diagnosis.of));
    write_unspecified(page, diagnosis);
  } else {
    page.line(1, "No format fits these outputs.");
  }
  write_order(page, diagnosis);
  write_other_models(page, diagnosis.models);
  write_remainder(page, diagnosis);
}

}  // namespace

std::string findings_text(const Findings& findings) {
  constexpr std::size_t most_shown = 20;
  Page page;
  for (const std::string& note : findings.notes) page.line(0, findings.subject + ": note: " + note);
  for (const Diagnosis& diagnosis : findings.conversions) {
    if (diagnosis.of > 0) write_diagnosis(page, findings.subject, diagnosis);
  }
  for (std::size_t i = 0; i < std::min(findings.contradictions.size(), most_shown); ++i) {
    const Remark& remark = findings.contradictions[i];
    page.line(0, remark.location + ": the file contradicts itself: " + remark.text);
  }
  if (findings.of() == 0) return page.take();
  const char* verdict = findings.explained() == findings.of() ? "EXPLAINED" : "UNEXPLAINED";
  page.line(0, fmt::format("{}: the diagnosis explains {} of {}",
                           findings.errors.empty() ? verdict : "ERROR", findings.explained(),
                           findings.of()));
  return page.take();
}

std::string explanation_text(const Explanation& explanation) {
  Page page;
  const auto row = [&](std::string_view label, const std::string& words) {
    page.line(0, fmt::format("{:<16}{}", label, words));
  };
  const auto neighbour = [&](std::string_view label, const std::optional<Shown>& shown) {
    if (shown)
      row(label, shown_phrase(*shown) + (shown->bits.empty() ? ", which has no code" : ""));
  };
  row("conversion", explanation.keys.text());
  row("value", shown_phrase(explanation.input));
  neighbour("toward zero", explanation.toward_zero);
  if (explanation.midpoint) row("midpoint", *explanation.midpoint);
  neighbour("away from zero", explanation.away_from_zero);
  for (std::size_t i = 0; i < explanation.rules.size(); ++i)
    row(i == 0 ? "rule" : "", explanation.rules[i]);
  row("result", shown_phrase(explanation.result));
  page.line(0, "");
  page.line(0, "Under each preset, with the keys above kept:");
  for (const PresetResult& preset : explanation.presets) {
    const bool is_same = preset.result.bits == explanation.result.bits;
    row("  " + preset.name, shown_phrase(Shown{preset.result.bits, preset.result.value}) +
                                (is_same ? "" : "  differs"));
  }
  return page.take();
}

}  // namespace halfulp::diagnosis
