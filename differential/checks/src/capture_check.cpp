#include "checks/capture_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "format/strings.hpp"
#include "model/printed.hpp"
#include "model/version.hpp"
#include "run_checker.hpp"
#include "support/counts.hpp"
#include "support/limits.hpp"
#include "verdict_counter.hpp"

namespace halfulp {

class CaptureCheck::JudgedSeries : public Series {
 public:
  JudgedSeries(CaptureCheck& check, const Setting& setting, const Profile* profile)
      : check_(check),
        judge_(setting, profile, check.options_, check.evidence_),
        counter_(setting.keys, check.report_, check.file_) {
    runs_.allow_single_inputs(1 << 16);
    if (!judge_.has_unknown_bits()) return;
    auto& [keys, tally] = check.tallies_[setting.identity()];
    keys = setting.keys;
    tally_ = &tally;
  }

  [[nodiscard]] const Conversion& conversion() const override { return judge_.conversion(); }

  void observe(const Observation& observation) override {
    if (observation.last_input) {
      observe_run(observation, *observation.last_input);
      return;
    }
    const Judgement judgement = judge_.judge(observation);
    if (observation.is_repeat && judgement.verdict != Verdict::mismatch) return;
    if (judgement.neighbours) tally_->add(observation, conversion().to, *judgement.neighbours);
    counter_.count(observation, judgement);
    if (judgement.verdict == Verdict::mismatch) retry_with_suspected_precision(observation);
  }

 private:
  void observe_run(const Observation& run, std::uint64_t last) {
    const Counts& counts = check_.file_.counts;
    const std::uint64_t so_far =
        check_.values_in_earlier_files_ + counts.checked() + counts.unchecked;
    if (last - std::get<std::uint64_t>(run.input) >=
        limits::inputs_in_runs - std::min(so_far, limits::inputs_in_runs))
      throw std::invalid_argument("one command can count at most 2^63 inputs");
    const std::uint64_t sampled = runs_.known_by_sample();
    if (const std::uint64_t left = runs_.check(run, last); left > 0) {
      check_.unchecked(run.place, left,
                       fmt::format("a run crosses more than {} steps of the target",
                                   grouped(limits::steps_in_a_run)));
    }
    if (runs_.known_by_sample() == sampled) return;
    check_.gap(Gap::Kind::sampled, run.place,
               "the profile's faults were asked only about the ends and middles of some runs",
               runs_.known_by_sample() - sampled);
  }

  void retry_with_suspected_precision(Observation observation) {
    const auto* const* printed = std::get_if<const Printed*>(&observation.output);
    if (printed == nullptr) return;
    Printed coarser = **printed;
    if (!coarser.suspected_precision) return;
    coarser.precision = *coarser.suspected_precision;
    observation.output = &coarser;
    const DeviationsSeen real_evidence = check_.evidence_;
    if (judge_.judge(observation).verdict != Verdict::mismatch)
      check_.suspect_precision(coarser.precision);
    check_.evidence_ = real_evidence;
  }

  CaptureCheck& check_;
  Judge judge_;
  VerdictCounter counter_;
  RunChecker runs_{judge_, counter_, true};
  FairnessTally* tally_ = nullptr;
};

CaptureCheck::CaptureCheck(const std::string& file_name, ProfileFinder find_profile,
                           const JudgeOptions& options, Report& report)
    : find_profile_(std::move(find_profile)),
      options_(options),
      report_(report),
      file_(file_name),
      values_in_earlier_files_(report.totals().checked() + report.totals().unchecked) {}

std::unique_ptr<Series> CaptureCheck::open(const Setting& stated) {
  Setting setting = stated;
  for (const auto& [key, value] : options_.provenance) {
    const std::string& in_file = setting.provenance.try_emplace(key, value).first->second;
    if (in_file != value)
      note(message("{} overrides the file's {}: {}",
                   Option{"provenance", fmt::format("{}={}", key, value)}, key, in_file));
    setting.provenance[key] = value;
  }
  for (const auto& [key, value] : setting.provenance) {
    if (auto& values = file_.provenance[key]; values.size() < most_remarks) values.insert(value);
  }
  const auto producer = setting.provenance.find("producer");
  const Profile* profile =
      find_profile_(producer == setting.provenance.end() ? "" : producer->second);
  if (const auto version = setting.provenance.find("version");
      profile != nullptr && version != setting.provenance.end() &&
      !parse_version(version->second)) {
    note(fmt::format(
        "the version {} has no number, so the profile's entries for any version may apply",
        quote(version->second)));
  }
  return std::make_unique<JudgedSeries>(*this, setting, profile);
}

void CaptureCheck::suspect_precision(const oracle::Precision& precision) {
  suspected_precision_ = precision;
  ++explained_by_precision_;
}

void CaptureCheck::contradiction(const Place& place, const std::string& cause) {
  ++file_.counts.mismatch;
  if (file_.failures.size() < most_failures)
    file_.failures.push_back({.location = place.in(file_.path), .reason = cause});
}

void CaptureCheck::unchecked(const Place& place, std::uint64_t count, const Message& reason) {
  file_.counts.unchecked += count;
  const auto same = std::find_if(file_.unchecked.begin(), file_.unchecked.end(),
                                 [&](const Remark& remark) { return remark.text == reason; });
  if (same != file_.unchecked.end()) {
    same->count += count;
  } else if (file_.unchecked.size() < most_remarks) {
    file_.unchecked.push_back({place.in(file_.path), reason, count});
  }
}

void CaptureCheck::gap(Gap::Kind kind, const Place& place, const Message& text,
                       std::uint64_t count) {
  file_.add_gap({kind, place.in(file_.path), text, count});
}

bool CaptureCheck::ignores(const std::string& object) {
  if (!report_.ignore.match_name(object)) return false;
  if (ignored_.insert(object).second) file_.ignored.push_back({file_.path, 0, object});
  return true;
}

void CaptureCheck::judge_tallies() {
  const std::size_t earlier_tests = tallies_.empty() ? 0 : report_.fairness_tests();
  for (const auto& [identity, entry] : tallies_) {
    FairnessClaim claim(entry.first);
    claim.has_positions = false;
    claim.earlier_tests = earlier_tests + file_.fairness.size();
    VerdictCounter(entry.first, report_, file_).count_fairness(judge_fairness(entry.second, claim));
  }
}

void CaptureCheck::finish() {
  judge_tallies();
  if (file_.counts.checked() == 0 && file_.error_count == 0 && ignored_.empty()) {
    error({file_.path, 1,
           file_.counts.unchecked > 0 ? "nothing was checked: none of its values could be judged"
                                      : "nothing was checked: it holds no values"});
  }
  if (suspected_precision_ && explained_by_precision_ == file_.counts.mismatch) {
    const std::string format = printf_text(*suspected_precision_);
    file_.notes.push_back(
        message("every mismatch goes if its numbers were printed with {}; if they were, pass {}",
                format, Option{"printf", format}));
  }
  file_.stale = evidence_.stale_ids();
  report_.files.push_back(std::move(file_));
}

}  // namespace halfulp
