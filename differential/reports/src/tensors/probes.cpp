#include "tensors/probes.hpp"

#include <algorithm>
#include <set>

#include "format/strings.hpp"
#include "model/fault.hpp"
#include "reports/phrases.hpp"
#include "tensors/groups.hpp"
#include "tensors/wording.hpp"

namespace halfulp {
namespace {

std::string probe_names(const TensorList& probes) {
  std::vector<std::string_view> names;
  names.reserve(probes.size());
  for (const TensorReport* probe : probes) names.push_back(probe->name);
  return join(names);
}

/// They all come from one call, such as `ties.2`, whose scales are `ties.2_scale`.
std::vector<const Failure*> witnesses_of(const TensorReport& probe, const FileReport& file) {
  std::vector<const Failure*> witnesses;
  std::string_view first_call;
  for (const Failure& failure : file.failures) {
    const std::string_view place = failure.location.object;
    const std::string_view call = place.substr(0, place.find_first_of("[_"));
    if (first_call.empty() && (call == probe.name || call.substr(0, call.find('.')) == probe.name))
      first_call = call;
    if (call == first_call) witnesses.push_back(&failure);
  }
  return witnesses;
}

/// Probes that nothing explains may each have a cause of their own, so they stay apart.
std::vector<TensorList> probes_by_cause(const FileReport& file, const Spelling& spell) {
  return group_tensors(tensors_of(file), [&](const TensorReport& probe) {
    if (probe.counts.mismatch == 0) return std::string();
    return clauses({probe.unexplained > 0 ? probe.name : "", cause_phrase(probe, spell),
                    probe.models.empty() ? "" : probe.models[0].keys()});
  });
}

void write_causes(TextPage& page, const FileReport& file, const Spelling& spell, bool has_rules) {
  std::set<std::string> explained_faults;
  for (const TensorList& group : probes_by_cause(file, spell)) {
    const TensorReport& first = *group.front();
    std::uint64_t mismatches = 0;
    for (const TensorReport* probe : group) mismatches += probe->counts.mismatch;
    page.inked(TextInk::red, probe_names(group))
        .line(": {}; {}", counted(mismatches, "mismatch", "mismatches"),
              mismatch_account(first, spell));
    for (const Failure* witness : witnesses_of(first, file)) {
      Failure shown = *witness;
      shown.claim.clear();
      shown.reason.clear();
      page.line("    {}", clauses({shown.location.text(), failure_phrase(shown)}, ": "));
      page.line("      {}", witness->reason);
    }
    if (!has_rules || first.models.empty()) continue;
    for (const std::string& fault : first.models[0].faults) {
      if (explained_faults.insert(fault).second)
        page.line("    {}: {}", fault, spell(rule_of_fault(fault)));
    }
  }
}

void write_probes_of(TextPage& page, const FileReport& file, const Spelling& spell,
                     bool has_rules) {
  TensorList passed = tensors_of(file);
  std::erase_if(passed, [](const TensorReport* probe) { return probe->counts.mismatch > 0; });
  if (!passed.empty())
    page.inked(TextInk::green, "Probes that match").line(": {}", probe_names(passed));
  write_causes(page, file, spell, has_rules);
  std::set<std::string> departures;
  for (const TensorReport& probe : file.tensors) {
    if (!probe.departure.empty() && departures.insert(probe.departure).second)
      page.line("The recipe departs from the exact rule: {}", probe.departure);
  }
  for (const Message& note : file.notes) page.line("note: {}", spell(note));
}

}  // namespace

bool is_of_live_quantizer(const Report& report) {
  return report.sweep && report.files.size() == 1 && !report.files.front().tensors.empty();
}

void write_probe_summary(TextPage& page, const Report& report, const Spelling& spell) {
  const FileReport& file = report.files.front();
  page.inked(TextInk::bold, "Claim").line(": {}", file.path);
  write_probes_of(page, file, spell, false);
  if (!file.diagnose.empty()) page.line("To learn why, run: {}", spell(file.diagnose));
}

void write_probe_findings(TextPage& page, const Report& report, const Spelling& spell) {
  const FileReport& file = report.files.front();
  page.line("Nearest claim: {}", file.path);
  write_probes_of(page, file, spell, true);
}

}  // namespace halfulp
