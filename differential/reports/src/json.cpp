#include <nlohmann/json.hpp>

#include "json_parts.hpp"
#include "reports/writers.hpp"

namespace halfulp {
namespace {

Document failure_of(const Failure& failure) {
  Document entry = {{"location", failure.location.text()}};
  put_number(entry, "input", show(failure.input));
  put_number(entry, "observed", show(failure.observed));
  put_number(entry, "expected", show(failure.expected));
  entry["verdict"] = failure.deviation.empty() ? "mismatch" : "known";
  put_text(entry, "deviation", failure.deviation);
  if (failure.deviation.empty()) entry["kind"] = text_of(failure.kind).name;
  put_text(entry, "conversion", failure.claim);
  put_text(entry, "reason", failure.reason);
  return entry;
}

const char* coverage_word(bool is_exhaustive) { return is_exhaustive ? "exhaustive" : "sampled"; }

void add_file(Document& document, const FileReport& file, const Spelling& spell) {
  if (!file.is_skipped)
    document["files"].push_back({{"path", file.path}, {"summary", summary_document(file.counts)}});
  if (!file.diagnose.empty()) document["files"].back()["diagnose"] = spell(file.diagnose);
  if (!file.filed_as.empty()) document["files"].back()["filed_as"] = file.filed_as;
  if (file.coverage) document["files"].back()["coverage"] = coverage_word(file.is_exhaustive());
  for (const Fairness& fairness : file.fairness) {
    Document& entry = document["stochastic"].emplace_back(
        Document{{"location", file.path}, {"subject", fairness.subject}});
    entry.update(fairness_document(fairness));
  }
  for (const Failure& failure : file.failures) document["failures"].push_back(failure_of(failure));
  for (const Remark& error : file.errors)
    append_remark(document["errors"], error.location, spell(error.text));
  for (const Remark& remark : file.unchecked) {
    document["unchecked"].push_back({{"location", remark.location.text()},
                                     {"count", remark.count},
                                     {"reason", spell(remark.text)}});
  }
  for (const Gap& gap : file.gaps()) {
    document["gaps"].push_back({{"kind", gap.words().name},
                                {"location", gap.location.text()},
                                {"count", gap.count},
                                {"reason", spell(gap.text)}});
  }
  for (const Location& place : file.ignored) document["ignored"].push_back(place.text());
  for (const std::string& id : file.stale)
    document["stale"].push_back({{"location", file.path}, {"id", id}});
  for (const Message& note : file.notes) append_remark(document["notes"], {file.path}, spell(note));
}

Document conversion_of(const std::string& keys, const ConversionReport& conversion) {
  Document kinds = Document::array();
  for (std::size_t kind = 0; kind < mismatch_kind_count; ++kind) {
    if (conversion.kinds.at(kind) > 0)
      kinds.push_back(
          {{"kind", mismatch_kinds.at(kind).name}, {"count", conversion.kinds.at(kind)}});
  }
  return {{"conversion", keys}, {"summary", summary_document(conversion.counts)}, {"kinds", kinds}};
}

void add_sweep_keys(Document& document, const Report& report, const SweepReport& sweep,
                    const Spelling& spell) {
  // The seed is text, because many JSON readers round integers past 2^53.
  document["sweep"] = {{"converter", spell(sweep.converter)},
                       {"profile", sweep.profile},
                       {"complete", sweep.is_complete},
                       {"cover", cover_name(sweep.cover)},
                       {"noise_seed", std::to_string(sweep.noise_seed)},
                       {"shard_count", sweep.shard_count},
                       {"shards", sweep.shards}};
  put_text(document["sweep"], "build", sweep.build);
  put_text(document["sweep"], "profile_checksum", sweep.profile_checksum);
  if (sweep.known_by_sample > 0) document["sweep"]["known_by_sample"] = sweep.known_by_sample;
  if (sweep.has_untried_combinations) document["sweep"]["untried_combinations"] = true;
  if (sweep.possible_versions) document["sweep"]["possible_versions"] = *sweep.possible_versions;
  Document& probes = document["probes"] = Document::array();
  for (const Probe& probe : sweep.probes) {
    probes.push_back({{"probe", probe.name()},
                      {"result", probe.result_name()},
                      {"fails", probe.fails(report.strict)}});
    put_text(probes.back(), "witness", probe.witness);
  }
  put_text(document, "converter_failure", spell(report.converter_failure));
}

}  // namespace

std::string json_report(const Report& report, const Spelling& spell) {
  Document document = {{"schema", 1},
                       {"result", result_name(report.status())},
                       {"summary", summary_document(report.totals())},
                       {"strict", report.strict},
                       {"complete", report.is_complete()},
                       {"weakly_checked", report.totals().weak}};
  if (report.sweep || report.has_runs())
    document["coverage"] = coverage_word(report.is_exhaustive());
  if (report.sweep) add_sweep_keys(document, report, *report.sweep, spell);
  if (report.bound) {
    Document worst = failure_of(report.bound->worst);
    for (const char* key : {"verdict", "kind"}) worst.erase(key);
    document["bound"] = {{"largest_share", report.bound->share}, {"worst", worst}};
  }
  if (report.tolerance)
    document["tolerance"] = {{"allowed", *report.tolerance},
                             {"largest_distance", report.largest_distance}};
  for (const char* list : {"deviations", "failures", "errors", "unchecked", "gaps", "ignored",
                           "stale", "notes", "conversions", "files"})
    document[list] = Document::array();
  for (const auto& [id, deviation] : report.deviations) {
    document["deviations"].push_back({{"id", id},
                                      {"kind", deviation.kind},
                                      {"count", deviation.count},
                                      {"summary", deviation.summary},
                                      {"witness", failure_of(deviation.witness)}});
  }
  for (const auto& [keys, conversion] : report.conversions)
    document["conversions"].push_back(conversion_of(keys, conversion));
  for (const FileReport& file : report.files) add_file(document, file, spell);
  put_tensors(document, report, spell);
  return document_text(document);
}

}  // namespace halfulp
