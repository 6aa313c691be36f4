// The text of a diagnosis of tensors.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/fault.hpp"
#include "reports/phrases.hpp"
#include "tensors/lists.hpp"
#include "tensors/probes.hpp"
#include "tensors/wording.hpp"

namespace halfulp {
namespace {

std::string after_colon(const std::string& text) { return text.empty() ? "" : ": " + text; }

void write_tensor_group(TextPage& page, const diagnosis::TensorFindings::Group& group,
                        const Spelling& spell) {
  page.line("{}", model_phrase(group.model));
  for (const std::string& fault : group.model.faults)
    page.line("  {}: {}", fault, spell(rule_of_fault(fault)));
  for (const TensorReport* tensor : group.tensors) {
    const bool is_first = tensor->models[0] == group.model;
    const std::string details = is_first ? after_colon(cause_details(*tensor)) : "";
    if (tensor->unexplained > 0) {
      page.line("  is nearest to {}, but leaves {} unexplained{}", tensor->name,
                counted(tensor->unexplained, "value"), details);
    } else {
      page.line("  {} {}{}{}", is_first ? "explains" : "also explains", tensor->name,
                tensor->layout.empty() ? "" : " (" + tensor->layout + ')', details);
    }
  }
}

void write_each_finding(TextPage& page, const Report& report,
                        const diagnosis::TensorFindings& findings, const Spelling& spell) {
  for (const auto& group : findings.groups) write_tensor_group(page, group, spell);
  for (const FileReport& file : report.files) {
    for (const TensorReport& tensor : file.tensors) {
      if (tensor.counts.mismatch > 0 && tensor.models.empty())
        page.line("{}", mismatch_sentence(tensor, spell));
    }
    for (const Remark& remark : file.unchecked)
      page.line("{}: {}", remark.location.text(), unchecked_phrase(remark, spell));
    for (const Message& note : file.notes) page.line("{}: note: {}", file.path, spell(note));
  }
}

/// What each fault of these tensors' first models is.
ScreenList rule_list(const TensorList& tensors, const Spelling& spell) {
  std::vector<std::string> faults;
  for (const TensorList& group : group_by_cause(tensors, spell)) {
    if (group[0]->models.empty()) continue;
    for (const std::string& fault : group[0]->models[0].faults) {
      if (std::ranges::find(faults, fault) == faults.end()) faults.push_back(fault);
    }
  }
  return {"Faults", TextInk::bold, faults.size(),
          [faults, spell](std::size_t index) {
            return ScreenEntry{{faults[index] + ": " + spell(rule_of_fault(faults[index]))}};
          },
          [size = faults.size()](std::size_t shown) {
            return shown < size ? counted(size - shown, "fault") : "";
          }};
}

ScreenList model_list(const TensorList& tensors) {
  const auto first_model = [](const TensorReport& tensor) {
    if (tensor.models.empty()) return std::string();
    return (tensor.unexplained > 0 ? "nearest is " : "") + model_phrase(tensor.models[0]);
  };
  return tensor_list("Simplest models", TextInk::bold, "model", group_tensors(tensors, first_model),
                     [first_model](const TensorList& group) {
                       return ScreenEntry{{first_model(*group[0])}, name_patterns(group)};
                     });
}

void write_findings_summary(TextPage& page, const Report& report, const Spelling& spell) {
  constexpr std::size_t other_rows = 3;
  const TensorList tensors = tensors_of(report);
  page.line("{}: {}", counted(tensors.size(), "tensor"), standings_phrase(tensors));
  write_lists(page,
              {cause_list(tensors, spell), rule_list(tensors, spell), model_list(tensors),
               unchecked_list(tensors, spell), note_list(report, spell)},
              screen_rows - other_rows);
  page.line("{} lists every tensor, with all of its models.", spell(Option{"json"}));
}

}  // namespace

std::string diagnosis::findings_text(const Report& report, const Spelling& spell) {
  const TensorFindings findings(report);
  TextPage page;
  if (is_of_live_quantizer(report)) {
    write_probe_findings(page, report, spell);
  } else if (has_many_tensors(report)) {
    write_findings_summary(page, report, spell);
  } else {
    write_each_finding(page, report, findings, spell);
  }
  constexpr std::array words = {"EXPLAINED", "UNEXPLAINED", "ERROR"};
  page.line("{}: {} of {} explained", words.at(static_cast<std::size_t>(findings.status)),
            grouped(findings.explained), counted(findings.of, "value"));
  return page.take();
}

}  // namespace halfulp
