#include "judging/counter.hpp"

#include <algorithm>

#include "judging/classify.hpp"
#include "judging/comparison.hpp"
#include "judging/failure.hpp"

namespace halfulp {
namespace {

/// A file with its own seed on every row must not make the report grow with it.
ConversionReport& totals_for(Report& report, const std::string& keys) {
  constexpr std::size_t most_conversions = 5000;
  const bool has_room =
      report.conversions.size() < most_conversions || report.conversions.contains(keys);
  return report.conversions[has_room ? keys : "others"];
}

std::uint64_t& count_of(Counts& counts, Verdict verdict) {
  switch (verdict) {
    case Verdict::match: return counts.match;
    case Verdict::known: return counts.known;
    case Verdict::unspecified: return counts.unspecified;
    default: return counts.mismatch;
  }
}

}  // namespace

Counter::Counter(Keys keys, Report& report, FileReport& file)
    : keys_(std::move(keys)),
      conversion_(keys_.resolve()),
      report_(report),
      file_(file),
      totals_(totals_for(report, keys_.text())) {}

void Counter::count(const Observation& observation, const Judgement& judgement,
                    std::uint64_t weight) {
  count_of(file_.counts, judgement.verdict) += weight;
  count_of(totals_.counts, judgement.verdict) += weight;
  if (std::holds_alternative<UnknownInput>(observation.input)) file_.counts.weak += weight;
  if (judgement.steps)
    report_.largest_distance = std::max(report_.largest_distance, *judgement.steps);
  if (report_.samples_wanted > 0) keep_sample(observation);
  if (judgement.verdict == Verdict::mismatch) {
    count_mismatch(observation, judgement, weight);
  } else if (judgement.verdict == Verdict::known) {
    count_known(observation, judgement, weight);
  } else {
    return;
  }
  if (const auto* bits = std::get_if<std::uint64_t>(&observation.input))
    count_of(totals_.differences[binade_of(conversion_.from, *bits)], judgement.verdict) += weight;
}

void Counter::count_mismatch(const Observation& observation, const Judgement& judgement,
                             std::uint64_t weight) {
  const MismatchKind kind = classify_mismatch(conversion_, observation, judgement);
  std::uint64_t& of_kind = totals_.kinds.at(static_cast<std::size_t>(kind));
  if (of_kind == 0 || file_.failures.size() < most_failures) {
    file_.failures.push_back(describe(observation, judgement));
    file_.failures.back().kind = kind;
  }
  of_kind += weight;
}

void Counter::count_known(const Observation& observation, const Judgement& judgement,
                          std::uint64_t weight) {
  const Deviation& deviation = *judgement.deviation;
  DeviationCount& seen = report_.deviations[deviation.id];
  if (seen.count == 0)
    seen = {deviation.kind, deviation.summary, 0, describe(observation, judgement)};
  seen.count += weight;
  // A strict run fails each file with one witness for each of its deviations.
  const auto is_same = [&](const Failure& failure) { return failure.deviation == deviation.id; };
  if (report_.strict && std::none_of(file_.failures.begin(), file_.failures.end(), is_same))
    file_.failures.push_back(describe(observation, judgement));
}

void Counter::keep_sample(const Observation& observation) {
  const auto* input = std::get_if<std::uint64_t>(&observation.input);
  const auto output = input != nullptr ? observed_bits(observation, conversion_.to) : std::nullopt;
  if (!output) return;
  totals_.samples.emplace_back(*input, *output);
  --report_.samples_wanted;
}

Failure Counter::describe(const Observation& observation, const Judgement& judgement) const {
  Keys keys = keys_;
  if (observation.random) keys.set("random", std::to_string(*observation.random));
  Failure failure = describe_failure(conversion_, observation, judgement);
  failure.location =
      report_.sweep ? "input " + failure.input.bits : location_of(file_.path, observation.place);
  failure.conversion = keys.text();
  return failure;
}

}  // namespace halfulp
