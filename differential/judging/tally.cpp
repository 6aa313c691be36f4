#include "judging/tally.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "judging/failure.hpp"
#include "observations/printed.hpp"

namespace halfulp {
namespace {

constexpr std::size_t most_failures = 100;
constexpr std::size_t most_remarks = 20;

}  // namespace

class Tally::JudgedSeries : public Series {
 public:
  JudgedSeries(Tally& tally, const Setting& setting, const Profile* profile)
      : tally_(tally),
        keys_(setting.keys),
        judge_(setting, profile, tally.options_, tally.evidence_) {}

  [[nodiscard]] const Conversion& conversion() const override { return judge_.conversion(); }

  void observe(const Observation& observation) override {
    const Judgement judgement = judge_.judge(observation);
    if (observation.is_repeat && judgement.verdict != Verdict::mismatch) return;
    tally_.count(judgement);
    if (std::holds_alternative<UnknownInput>(observation.input)) ++tally_.file_.counts.weak;
    if (tally_.wants_failure(judgement)) record(observation, judgement);
    if (judgement.verdict == Verdict::mismatch) retry_with_suspected_precision(observation);
  }

 private:
  void record(const Observation& observation, const Judgement& judgement) {
    Keys keys = keys_;
    if (observation.random) keys.set("random", std::to_string(*observation.random));
    Failure failure = describe_failure(conversion(), observation, judgement);
    failure.location = location_of(tally_.file_.path, observation.place);
    failure.conversion = keys.text();
    tally_.file_.failures.push_back(std::move(failure));
  }

  void retry_with_suspected_precision(Observation observation) {
    const auto* const* printed = std::get_if<const Printed*>(&observation.output);
    if (printed == nullptr) return;
    Printed coarser = **printed;
    if (!coarser.suspected_precision) return;
    coarser.precision = *coarser.suspected_precision;
    observation.output = &coarser;
    const Evidence real_evidence = tally_.evidence_;
    if (judge_.judge(observation).verdict != Verdict::mismatch)
      tally_.suspect_precision(coarser.precision);
    tally_.evidence_ = real_evidence;
  }

  Tally& tally_;
  Keys keys_;
  Judge judge_;
};

Tally::Tally(const std::string& file_name, ProfileLibrary& profiles, const JudgeOptions& options,
             Report& report)
    : profiles_(profiles), options_(options), report_(report), file_{.path = file_name} {}

std::unique_ptr<Series> Tally::open(const Setting& setting) {
  const auto producer = setting.provenance.find("producer");
  const Profile* profile =
      profiles_.for_producer(producer == setting.provenance.end() ? "" : producer->second);
  return std::make_unique<JudgedSeries>(*this, setting, profile);
}

void Tally::count(const Judgement& judgement) {
  Counts& counts = file_.counts;
  if (judgement.steps)
    report_.largest_distance = std::max(report_.largest_distance, *judgement.steps);
  switch (judgement.verdict) {
    case Verdict::match: ++counts.match; break;
    case Verdict::unspecified: ++counts.unspecified; break;
    case Verdict::mismatch: ++counts.mismatch; break;
    case Verdict::known: {
      ++counts.known;
      const Deviation& deviation = *judgement.deviation;
      DeviationCount& seen = report_.deviations[deviation.id];
      if (seen.count == 0) seen = {deviation.kind, deviation.summary};
      ++seen.count;
      break;
    }
  }
}

/// A strict run shows one witness for each deviation.
bool Tally::wants_failure(const Judgement& judgement) {
  if (judgement.verdict == Verdict::mismatch) return file_.counts.mismatch <= most_failures;
  return judgement.verdict == Verdict::known && report_.strict &&
         witnessed_.insert(judgement.deviation).second;
}

void Tally::suspect_precision(const oracle::Precision& precision) {
  suspected_precision_ = precision;
  ++explained_by_precision_;
}

void Tally::contradiction(const Place& place, const std::string& cause) {
  if (++file_.counts.mismatch <= most_failures)
    file_.failures.push_back({.location = location_of(file_.path, place), .reason = cause});
}

void Tally::unchecked(const Place& place, std::uint64_t count, const std::string& reason) {
  file_.counts.unchecked += count;
  const auto same = std::find_if(file_.unchecked.begin(), file_.unchecked.end(),
                                 [&](const Remark& remark) { return remark.text == reason; });
  if (same != file_.unchecked.end()) {
    same->count += count;
  } else if (file_.unchecked.size() < most_remarks) {
    file_.unchecked.push_back({location_of(file_.path, place), reason, count});
  }
}

void Tally::error(const InputError& error) {
  if (++file_.error_count <= most_remarks)
    file_.errors.push_back({error.location(), error.cause()});
}

void Tally::note(const std::string& text) {
  auto& notes = file_.notes;
  if (notes.size() < most_remarks && std::find(notes.begin(), notes.end(), text) == notes.end())
    notes.push_back(text);
}

void Tally::finish() {
  if (file_.counts.checked() == 0 && file_.error_count == 0) {
    error({file_.path, 1,
           file_.counts.unchecked > 0 ? "nothing was checked: none of its values could be judged"
                                      : "nothing was checked: it holds no values"});
  }
  if (suspected_precision_ && explained_by_precision_ == file_.counts.mismatch) {
    file_.notes.push_back(fmt::format(
        "every mismatch goes if its numbers were printed with {0}; if they were, pass --printf {0}",
        printf_text(*suspected_precision_)));
  }
  for (const Deviation* deviation : evidence_.missed) {
    if (!evidence_.shown.contains(deviation)) file_.stale.push_back(deviation->id);
  }
  report_.files.push_back(std::move(file_));
}

}  // namespace halfulp
