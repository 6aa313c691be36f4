#include "diagnosis/lanes.hpp"

#include <fmt/core.h>

#include "checks/edges.hpp"
#include "checks/lanes.hpp"
#include "diagnosis/conversions.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/round.hpp"
#include "model/cover.hpp"

namespace halfulp::diagnosis {
namespace {

/// Puts each value in every lane, so that neither their order nor cross-talk has a say, and reads
/// one lane of the results.
class OneLane : public Subject {
 public:
  OneLane(Subject& converter, std::size_t lane, const Random& random)
      : Subject(converter.sizes()), converter_(converter), lane_(lane), random_(random) {}

  std::vector<std::uint64_t> convert(std::span<const std::uint64_t> inputs,
                                     std::uint64_t first_index,
                                     const CallConditions& conditions) override {
    if (!takes_random()) return apply({inputs}, first_index, conditions);
    std::vector<std::uint64_t> drawn(inputs.size());
    for (std::size_t i = 0; i < drawn.size(); ++i)
      drawn[i] = detail::random_at(random_, first_index + i);
    return apply({inputs, drawn}, first_index, conditions);
  }

  std::vector<std::uint64_t> apply(const Operands& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override {
    const std::size_t lanes = converter_.lanes();
    std::vector<std::vector<std::uint64_t>> spread(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (const std::uint64_t bits : operands[i]) spread[i].insert(spread[i].end(), lanes, bits);
    }
    const auto all = converter_.apply({spread.begin(), spread.end()}, first_index, conditions);
    std::vector<std::uint64_t> outputs(all.size() / lanes);
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = all[i * lanes + lane_];
    return outputs;
  }

  [[nodiscard]] bool takes_random() const override { return converter_.takes_random(); }
  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    return converter_.allows(conditions);
  }

 private:
  Subject& converter_;
  std::size_t lane_;
  Random random_;
};

/// Such as "lanes 0, 2".
std::string name_of_lanes(const std::vector<std::size_t>& lanes) {
  std::vector<std::string> numbers;
  numbers.reserve(lanes.size());
  for (const std::size_t lane : lanes) numbers.push_back(std::to_string(lane));
  return (lanes.size() == 1 ? "lane " : "lanes ") + join(numbers);
}

void add_lane_findings(const LaneSurvey& survey, const Conversion& conversion, Findings& findings) {
  static const Fault swapping{swapped_lanes, "", "The results come out in the wrong lanes."};
  const auto witness_of = [&](const LaneDifference& difference, const Format& to) {
    return Witness{{},
                   Number::of(conversion.from, difference.input),
                   Number::of(to, difference.other),
                   Number::of(to, difference.usual)};
  };
  Diagnosis& first = findings.conversions.front();
  const Format to = first.models.empty() ? conversion.to : first.models.front().keys.resolve().to;
  if (const auto& swapped = survey.swapped) {
    if (first.models.empty())
      findings.add_note(fmt::format("{}: {}", swapped_lanes, swapped->sentence));
    for (FittedModel& model : first.models)
      model.causes.push_back({.fault = &swapping,
                              .name = swapping.id(),
                              .rule = "T" + swapped->sentence.substr(1) + "."});
    if (!first.models.empty()) {
      first.models.front().causes.back().count = swapped->count;
      first.models.front().causes.back().witness = witness_of(*swapped, to);
    }
  }
  const std::uint64_t differing = survey.cross_talk ? survey.cross_talk->count : 0;
  // The others only repeat a lane's answers, so they are explained if all of those are.
  const std::uint64_t agreeing = first.is_complete() ? survey.values - differing : 0;
  first.explained += agreeing;
  first.of += agreeing + differing;
  if (const auto& crossed = survey.cross_talk) {
    const Witness witness = witness_of(*crossed, to);
    first.remainder.push_back({"cross-talk", crossed->count, witness});
    first.conflict = {witness.input, witness.expected, witness.observed, {}, {}};
    first.order_witness = crossed->sentence;
  }
}

}  // namespace

Findings diagnose_lanes(const Keys& declared, Subject& converter) {
  constexpr int widest_listed_source = 16;
  const bool has_target = declared.has("to");
  Conversion conversion = Keys::parse("to=f16").overridden_by(declared).resolve();
  DeviationsSeen unused;
  std::optional<Judge> judge;
  if (has_target) judge.emplace(Setting{declared}, nullptr, JudgeOptions{}, unused);
  const LaneSurvey survey =
      survey_lanes(converter, conversion,
                   conversion.from.width() <= widest_listed_source ? all_inputs(conversion.from)
                                                                   : edge_inputs(conversion),
                   judge ? &*judge : nullptr);
  Findings findings;
  for (const std::vector<std::size_t>& group : survey.groups) {
    OneLane lane(converter, group.front(), conversion.random);
    Diagnosis& diagnosis = findings.conversions.emplace_back(diagnose_converter(declared, lane));
    if (survey.groups.size() > 1) diagnosis.declared.provenance["function"] = name_of_lanes(group);
  }
  if (!has_target)
    conversion.to = detail::unsigned_integer(8 * static_cast<int>(converter.sizes().out));
  add_lane_findings(survey, conversion, findings);
  return findings;
}

}  // namespace halfulp::diagnosis
