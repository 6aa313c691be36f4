#include "verdict_counter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classify.hpp"
#include "format/strings.hpp"
#include "model/comparison.hpp"
#include "model/values.hpp"

namespace halfulp {
namespace {

/// A file with its own seed on every row must not make the report grow with it.
ConversionReport& totals_for(Report& report, const std::string& keys,
                             const Conversion& conversion) {
  constexpr std::size_t most_conversions = 5000;
  if (report.conversions.size() >= most_conversions && !report.conversions.contains(keys))
    return report.conversions["others"];
  report.conversions[keys].conversion = conversion;
  return report.conversions[keys];
}

}  // namespace

VerdictCounter::VerdictCounter(Keys keys, Report& report, FileReport& file)
    : keys_(std::move(keys)),
      conversion_(keys_.resolve()),
      report_(report),
      file_(file),
      totals_(totals_for(report, keys_.text(), conversion_)) {
  if (!is_checked_against_a_capture(keys_.get("unit")))
    file.add_note(
        "this unit follows its published description, and was not checked against a capture");
}

void VerdictCounter::count(const Observation& observation, const Judgement& judgement,
                           std::uint64_t weight) {
  file_.counts[judgement.verdict] += weight;
  totals_.counts[judgement.verdict] += weight;
  if (std::holds_alternative<UnknownInput>(observation.input)) file_.counts.weak += weight;
  if (judgement.steps)
    report_.largest_distance = std::max(report_.largest_distance, *judgement.steps);
  if (judgement.bound) count_bound(observation, judgement, *judgement.bound);
  if (report_.samples_wanted > 0) keep_sample(observation);
  if (judgement.verdict == Verdict::mismatch) {
    count_mismatch(observation, judgement, weight);
  } else if (judgement.verdict == Verdict::known) {
    count_known(observation, judgement, weight);
  } else {
    return;
  }
  if (const auto* bits = std::get_if<std::uint64_t>(&observation.input))
    totals_.differences[binade_of(conversion_.from, *bits)][judgement.verdict] += weight;
}

void VerdictCounter::count_matches(std::uint64_t count) {
  file_.counts.match += count;
  totals_.counts.match += count;
}

void VerdictCounter::count_unsorted(const Observation& observation, Judgement judgement,
                                    std::uint64_t more) {
  file_.counts.mismatch += 1 + more;
  totals_.counts.mismatch += 1 + more;
  std::uint64_t& of_kind = totals_.kinds.at(static_cast<std::size_t>(MismatchKind::other));
  judgement.reason.append(judgement.reason.empty() ? "" : "; ")
      .append("it is one of too many mismatches to sort into kinds");
  if (of_kind == 0) file_.failures.push_back(describe(observation, judgement));
  of_kind += 1 + more;
}

void VerdictCounter::count_bound(const Observation& observation, const Judgement& judgement,
                                 BoundShare used) {
  std::optional<BoundUse>& bound = report_.bound;
  if (!bound || used.share > bound->share) bound = {used.share, describe(observation, judgement)};
  if (judgement.verdict != Verdict::mismatch) count_bounds(used.width, 1);
}

void VerdictCounter::count_bounds(BoundWidth width, std::uint64_t count) {
  if (width == BoundWidth::narrow || count == 0) return;
  const std::string is_wider = fmt::format(
      "the bound for so many terms in {} is wider than a usual ", keys_.get("accumulate"));
  if (width == BoundWidth::hides_a_term) {
    file_.add_note(is_wider + "term, so it can hide a lost one; check a shorter sum too");
  } else {
    file_.add_gap({Gap::Kind::sampled, {file_.path}, is_wider + "sum of them", count});
  }
}

void VerdictCounter::count_fairness(Fairness fairness) {
  fairness.subject = keys_.text();
  auto failure = file_.add_fairness(
      fairness, report_.sweep ? Location{.object = "all inputs"} : Location{file_.path});
  if (!failure) return;
  failure->claim = keys_.text();
  file_.failures.push_back(*failure);
  ++file_.counts.mismatch;
  ++totals_.counts.mismatch;
  ++totals_.kinds.at(static_cast<std::size_t>(failure->kind));
}

void VerdictCounter::count_mismatch(const Observation& observation, const Judgement& judgement,
                                    std::uint64_t weight) {
  const MismatchKind kind = classify_mismatch(conversion_, observation, judgement);
  std::uint64_t& of_kind = totals_.kinds.at(static_cast<std::size_t>(kind));
  if (of_kind == 0 || file_.failures.size() < most_failures) {
    file_.failures.push_back(describe(observation, judgement));
    file_.failures.back().kind = kind;
  }
  of_kind += weight;
}

void VerdictCounter::count_known(const Observation& observation, const Judgement& judgement,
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

void VerdictCounter::keep_sample(const Observation& observation) {
  const auto* input = std::get_if<std::uint64_t>(&observation.input);
  const auto output = input != nullptr ? observed_bits(observation, conversion_.to) : std::nullopt;
  if (!output) return;
  totals_.samples.emplace_back(*input, *output);
  --report_.samples_wanted;
}

Failure VerdictCounter::describe(const Observation& observation, const Judgement& judgement) const {
  Keys keys = keys_;
  if (observation.random)
    keys = keys.overridden_by(Keys::parse("random=" + std::to_string(*observation.random)));
  const Format& to = conversion_.to;
  Failure failure{.location = observation.place.in(file_.path),
                  .claim = keys.text(),
                  .conversion = keys.resolve()};
  if (keys.has_unknown_bits()) failure.conversion.reset();
  std::vector<std::string> reasons = {judgement.reason};
  if (!std::holds_alternative<UnknownInput>(observation.input))
    failure.input = number_of(conversion_, observation.operand());
  if (report_.sweep) {
    const auto& code = failure.input.code;
    failure.location = {.object = code ? "input " + show_bits(code->format, code->bits)
                                       : "operands " + failure.input.operands};
  }

  const auto bits = observed_bits(observation, to);
  if (const auto* const* printed = std::get_if<const Printed*>(&observation.output)) {
    failure.observed = Number::of((*printed)->text);
    // Bits are given only where the text leaves no doubt of them.
    if (bits && !detail::is_nan(to, *bits) && judgement.expected)
      failure.observed.code = {to, *bits};
  } else if (bits == undefined_output) {
    failure.observed = Number::of("x");
  } else if (bits) {
    failure.observed = Number::of(to, *bits);
    if (!is_code(to, *bits)) reasons.emplace_back("its unused bits must be zero");
  }
  if (judgement.expected) failure.expected = Number::of(to, judgement.expected->bits);
  if (judgement.expected && observation.flags) {
    failure.observed.flags = observation.flags;
    failure.expected.flags = judgement.expected->flags;
  }
  if (judgement.steps) reasons.push_back("distance in steps: " + std::to_string(*judgement.steps));
  std::erase(reasons, "");
  failure.reason = join(reasons, "; ");
  if (judgement.verdict == Verdict::known) failure.deviation = judgement.deviation->id;
  return failure;
}

}  // namespace halfulp
