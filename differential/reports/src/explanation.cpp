#include <algorithm>

#include "format/strings.hpp"
#include "reports/block_explanation.hpp"
#include "reports/documents.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"
#include "text_page.hpp"

namespace halfulp::diagnosis {
namespace {

std::string exact_phrase(const Number& number) { return show(number, Digits::all).phrase(); }

Document number_document(const std::optional<Number>& number) {
  if (!number) return nullptr;
  const Shown shown = show(*number, Digits::all);
  return {{"bits", number->code ? Document(shown.bits) : Document()}, {"value", shown.value}};
}

void write_scale(TextPage& page, const ExplainedScale& scale) {
  page.line("  {:<10}{}", "maximum", show(scale.maximum).phrase());
  for (std::size_t i = 0; i < scale.rules.size(); ++i)
    page.line("  {:<10}{}", i == 0 ? "rule" : "", scale.rules[i]);
  page.line("  {:<10}{}", "scale", show(scale.scale).phrase());
}

Document scale_document(const ExplainedScale& scale) {
  return {{"maximum", number_document(scale.maximum)},
          {"rules", scale.rules},
          {"scale", number_document(scale.scale)}};
}

}  // namespace

std::string explanation_text(const BlockExplanation& explanation) {
  TextPage page;
  page.line("{}", explanation.quantization);
  if (explanation.tensor) {
    page.line("tensor");
    write_scale(page, *explanation.tensor);
  }
  for (std::size_t index = 0; const ExplainedBlock& block : explanation.blocks) {
    page.line("block {}", index++);
    write_scale(page, block);
    for (const ExplainedElement& each : block.elements) {
      page.line("  {}{} -> {}, which decodes to {}{}{}", show(each.input).phrase(),
                each.scaled.empty() ? "" : " is scaled to " + each.scaled,
                show(each.element).phrase(), show(each.decoded).value,
                each.is_clipped ? "  clipped" : "", each.is_zeroed ? "  zeroed" : "");
    }
  }
  return page.take();
}

std::string explanation_json(const BlockExplanation& explanation) {
  Document body = {{"quantization", explanation.quantization}};
  if (explanation.tensor) body["tensor"] = scale_document(*explanation.tensor);
  for (const ExplainedBlock& block : explanation.blocks) {
    Document& entry = body["blocks"].emplace_back(scale_document(block));
    entry["clipped"] = std::ranges::count(block.elements, true, &ExplainedElement::is_clipped);
    entry["zeroed"] = std::ranges::count(block.elements, true, &ExplainedElement::is_zeroed);
    for (const ExplainedElement& each : block.elements) {
      entry["elements"].push_back(
          {{"input", number_document(each.input)},
           {"scaled", each.scaled.empty() ? Document() : Document(each.scaled)},
           {"element", number_document(each.element)},
           {"decoded", number_document(each.decoded)},
           {"clipped", each.is_clipped},
           {"zeroed", each.is_zeroed}});
    }
  }
  return document_text({{"schema", 1}, {"explanation", body}});
}

std::string explanation_text(const Explanation& explanation, const Spelling& spell) {
  TextPage page;
  const auto row = [&](std::string_view label, const std::string& words) {
    page.line("{:<16}{}", label, words);
  };
  const auto neighbour = [&](std::string_view label, const std::optional<Number>& number) {
    if (number) row(label, exact_phrase(*number) + (number->code ? "" : ", which has no code"));
  };
  row("conversion", explanation.keys.text());
  row("value", exact_phrase(explanation.input));
  neighbour("toward zero", explanation.toward_zero);
  if (explanation.midpoint) row("midpoint", *explanation.midpoint);
  neighbour("away from zero", explanation.away_from_zero);
  for (std::size_t i = 0; i < explanation.rules.size(); ++i)
    row(i == 0 ? "rule" : "", spell(explanation.rules[i]));
  row("result", exact_phrase(explanation.result));
  if (explanation.presets.empty()) return page.take();
  page.line("");
  page.line("Under each preset, with the keys above kept:");
  for (const PresetResult& preset : explanation.presets) {
    const bool is_same = show(preset.result).bits == show(explanation.result).bits;
    row("  " + preset.name, exact_phrase(preset.result) + (is_same ? "" : "  differs"));
  }
  return page.take();
}

std::string explanation_json(const Explanation& explanation, const Spelling& spell) {
  Document body = Document::object();
  body["conversion"] = explanation.keys.text();
  body["input"] = number_document(explanation.input);
  body["toward_zero"] = number_document(explanation.toward_zero);
  body["midpoint"] = explanation.midpoint ? Document(*explanation.midpoint) : Document();
  body["away_from_zero"] = number_document(explanation.away_from_zero);
  body["rules"] = Document::array();
  for (const Message& rule : explanation.rules) body["rules"].push_back(spell(rule));
  body["result"] = number_document(explanation.result);
  const std::string flags = show(explanation.result).flags;
  body["flags"] = split(flags, ",");
  for (const PresetResult& preset : explanation.presets)
    body["presets"][preset.name] = number_document(preset.result);
  return document_text({{"schema", 1}, {"explanation", body}});
}

}  // namespace halfulp::diagnosis
