// Adding up the parts of a sweep: its threads, or its shards.

#include <algorithm>
#include <set>

#include "model/report.hpp"
#include "support/ordering.hpp"

namespace halfulp {
namespace {

/// Operands are padded hex, so their text is in the order of their bits.
std::pair<std::uint64_t, std::string> input_of(const Failure& failure) {
  return {failure.input.code.value_or(Code{}).bits, failure.input.operands};
}

/// Keeps the lowest inputs, so that the list does not depend on how the work was split.
void keep_first_failures(std::vector<Failure>& failures) {
  sort_by(failures, input_of);
  std::set<std::pair<MismatchKind, std::string>> seen;
  std::vector<Failure> kept;
  for (Failure& failure : failures) {
    const bool is_first = seen.emplace(failure.kind, failure.deviation).second;
    if (is_first || (failure.deviation.empty() && kept.size() < most_failures))
      kept.push_back(std::move(failure));
  }
  failures = std::move(kept);
}

void add_part(FileReport& whole, const FileReport& part) {
  whole.counts += part.counts;
  whole.failures.insert(whole.failures.end(), part.failures.begin(), part.failures.end());
  keep_first_failures(whole.failures);
  for (const std::string& id : part.stale) {
    if (std::ranges::count(whole.stale, id) == 0) whole.stale.push_back(id);
  }
  whole.fairness.insert(whole.fairness.end(), part.fairness.begin(), part.fairness.end());
  for (const Gap& gap : part.gaps()) whole.add_gap(gap);
  if (!part.diagnose.empty()) whole.diagnose = part.diagnose;
}

void add_part(ConversionReport& whole, const ConversionReport& part) {
  whole.conversion = part.conversion;
  whole.counts += part.counts;
  for (std::size_t kind = 0; kind < mismatch_kind_count; ++kind)
    whole.kinds.at(kind) += part.kinds.at(kind);
  for (const auto& [binade, more] : part.differences) whole.differences[binade] += more;
  whole.samples.insert(whole.samples.end(), part.samples.begin(), part.samples.end());
}

void add_part(SweepReport& whole, const SweepReport& part) {
  whole.is_complete = whole.is_complete && part.is_complete;
  whole.has_untried_combinations = whole.has_untried_combinations || part.has_untried_combinations;
  whole.known_by_sample += part.known_by_sample;
  if (!whole.possible_versions) whole.possible_versions = part.possible_versions;
  if (whole.possible_versions && part.possible_versions)
    std::erase_if(*whole.possible_versions, [&](const std::string& version) {
      return !part.possible_versions->contains(version);
    });
  for (const Probe& probe : part.probes) {
    const auto same = std::ranges::find(whole.probes, probe.kind, &Probe::kind);
    if (same == whole.probes.end()) {
      whole.probes.push_back(probe);
    } else if (probe.result > same->result) {
      *same = probe;
    }
  }
}

}  // namespace

void Report::add_sweep(const Report& part) {
  for (const FileReport& file : part.files) {
    const auto same = std::ranges::find(files, file.path, &FileReport::path);
    add_part(same == files.end() ? files.emplace_back(file.path) : *same, file);
  }
  for (const auto& [keys, conversion] : part.conversions) add_part(conversions[keys], conversion);
  for (const auto& [id, deviation] : part.deviations) {
    const auto [entry, is_new] = deviations.emplace(id, deviation);
    if (is_new) continue;
    entry->second.count += deviation.count;
    if (input_of(deviation.witness) < input_of(entry->second.witness))
      entry->second.witness = deviation.witness;
  }
  if (part.bound && (!bound || part.bound->share > bound->share)) bound = part.bound;
  largest_distance = std::max(largest_distance, part.largest_distance);
  if (sweep && part.sweep) add_part(*sweep, *part.sweep);
  if (converter_failure.empty()) converter_failure = part.converter_failure;
}

}  // namespace halfulp
