#include "tensors/probes.hpp"

#include <algorithm>
#include <set>

#include "format/strings.hpp"
#include "model/fault.hpp"
#include "reports/phrases.hpp"
#include "reports/witness_kinds.hpp"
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

/// One of each kind. They all come from one call, such as `ties.2`, whose scales are
/// `ties.2_scale`.
std::vector<const Failure*> witnesses_of(const TensorReport& probe, const FileReport& file) {
  std::vector<const Failure*> witnesses;
  std::string_view first_call;
  std::set<std::pair<std::string, bool>> kinds;
  for (const Failure& failure : file.failures) {
    const std::string_view place = failure.location.object;
    const std::string_view call = place.substr(0, place.find_first_of("[_"));
    if (first_call.empty() && (call == probe.name || call.substr(0, call.find('.')) == probe.name))
      first_call = call;
    if (call == first_call && kinds.insert(witness_kind(failure)).second)
      witnesses.push_back(&failure);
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

void write_witness(TextPage& page, Failure witness) {
  const std::string reason = std::exchange(witness.reason, "");
  witness.claim.clear();
  page.line("    {}", clauses({witness.location.text(), failure_phrase(witness)}, ": "));
  page.line("      {}", reason);
}

void write_causes(TextPage& page, const FileReport& file, const Spelling& spell, bool has_rules) {
  constexpr std::size_t most_unexplained = 4;
  std::size_t unexplained = 0;
  TensorList folded;
  std::set<std::string> explained_faults;
  for (const TensorList& group : probes_by_cause(file, spell)) {
    const TensorReport& first = *group.front();
    const std::vector<const Failure*> witnesses = witnesses_of(first, file);
    // Where so many are unexplained, one fault is likely to be in them all.
    if (first.unexplained > 0 && ++unexplained > most_unexplained &&
        std::ranges::none_of(witnesses,
                             [](const Failure* each) { return shows_no_number(*each); })) {
      folded.push_back(&first);
      continue;
    }
    std::uint64_t mismatches = 0;
    for (const TensorReport* probe : group) mismatches += probe->counts.mismatch;
    page.inked(TextInk::red, probe_names(group))
        .line(": {}; {}", counted(mismatches, "mismatch", "mismatches"),
              mismatch_account(first, spell));
    for (const Failure* witness : witnesses) write_witness(page, *witness);
    if (!has_rules || first.models.empty()) continue;
    for (const std::string& fault : first.models[0].faults) {
      if (explained_faults.insert(fault).second)
        page.line("    {}: {}", fault, spell(rule_of_fault(fault)));
    }
  }
  if (!folded.empty())
    page.inked(TextInk::red, probe_names(folded)).line(": more mismatches that are not explained");
}

void write_probes_of(TextPage& page, const FileReport& file, const Spelling& spell,
                     bool has_rules) {
  TensorList passed = tensors_of(file);
  std::erase_if(passed, [](const TensorReport* probe) { return probe->counts.mismatch > 0; });
  if (!passed.empty())
    page.inked(TextInk::green, "Probes that match").line(": {}", probe_names(passed));
  write_causes(page, file, spell, has_rules);
  std::vector<std::string_view> departures;
  for (const TensorReport& probe : file.tensors) {
    for (const std::string_view way : split(probe.departure, ";")) {
      if (std::ranges::count(departures, way) == 0) departures.push_back(way);
    }
  }
  if (!departures.empty())
    page.line("The recipe departs from the exact rule: {}", join(departures, "; "));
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
