#include "sweep_checker.hpp"

#include <algorithm>
#include <functional>

#include "checks/fairness_trial.hpp"

namespace halfulp {

SweepChecker::SweepChecker(const Setting& setting, const Profile* profile,
                           const JudgeOptions& options, Report blank, std::size_t most_rows)
    : keys_(setting.keys),
      tolerance_(options.tolerance),
      report_(std::move(blank)),
      judge_(setting, profile, options, evidence_),
      counter_(setting.keys, report_, report_.files.emplace_back(setting.keys.text())),
      runs_(
          judge_, counter_, options.tolerance || judge_.has_profile(),
          most_rows > 0 ? std::bind_front(&SweepChecker::keep_row, this) : RunChecker::Listener()),
      most_rows_(most_rows) {}

const Report& SweepChecker::report() {
  if (report_.sweep) {
    report_.sweep->possible_versions = judge_.possible_versions();
    report_.sweep->known_by_sample = runs_.known_by_sample();
  }
  return report_;
}

void SweepChecker::check_list(Subject& converter, std::span<const std::uint64_t> inputs,
                              std::uint64_t first_index) {
  const std::vector<std::uint64_t> outputs = converter.convert(inputs, first_index);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Observation observation{
        .input = inputs[i], .output = outputs[i], .index = first_index + i};
    const Judgement judgement = judge_.judge(observation);
    counter_.count(observation, judgement);
    keep_row(observation, inputs[i], judgement.verdict);
  }
}

void SweepChecker::check_calls(Subject& converter, const CallPlan& plan, std::uint64_t begin,
                               std::uint64_t end) {
  const std::uint64_t most_calls = (1 << 18) / converter.lanes();
  for (; begin < end; begin += most_calls) {
    const Calls calls = plan.calls(begin, std::min(begin + most_calls, end));
    const std::vector<std::uint64_t> outputs = calls.put_to(converter);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Observation observation{.input = calls.inputs[i],
                                    .output = outputs[i],
                                    .random = calls.random_of(i),
                                    .index = begin * calls.lanes + i};
      Judgement judgement = judge_.judge(observation);
      if (judgement.verdict == Verdict::mismatch && calls.lanes > 1)
        judgement.reason.append(judgement.reason.empty() ? "" : "; ")
            .append(calls.place_of(i, converter.sizes().in));
      counter_.count(observation, judgement);
      keep_row(observation, calls.inputs[i], judgement.verdict);
    }
  }
}

void SweepChecker::check_range(Subject& converter, std::uint64_t first, std::uint64_t last) {
  runs_.allow_single_inputs(1 << 14);
  while (first <= last) {
    for (const OutputRun& run :
         converter.convert_range(static_cast<std::uint32_t>(first), last - first + 1)) {
      const std::uint64_t end = first + run.length;
      while (first < end) first = end - runs_.check({.input = first, .output = run.bits}, end - 1);
    }
  }
}

void SweepChecker::check_terms(Subject& converter, std::span<const Terms> cases,
                               std::uint64_t first_index) {
  const std::vector<std::uint64_t> outputs = results_of(converter, cases, first_index);
  for (std::size_t i = 0; i < cases.size(); ++i) check_case(cases[i], outputs[i], first_index + i);
}

void SweepChecker::check_cases(Subject& converter, std::uint64_t begin, std::uint64_t end,
                               std::uint64_t noise_seed) {
  constexpr int most_bits_judged_in_full = 16;
  constexpr std::uint64_t most_judged_differences = 1024;
  const Operation operation = keys_.operation();
  const Format& to = operation.conversion.to;
  // Only the judge can say that a difference is known, or that its case is unspecified.
  const bool judges_every_difference =
      judge_.has_profile() || !detail::is_float(to) || !detail::has_nan(to) || !to.has_zero;
  const int bits = operand_bits(operation);
  // About 20,000 samples. The stride is odd, so that each operand takes all sorts of values.
  const std::uint64_t stride =
      bits <= most_bits_judged_in_full ? 1 : std::uint64_t{212'079} >> (32 - bits) | 1U;
  CaseRange range{.operation = operation,
                  .sample_stride = stride,
                  .sample_remainder = noise_seed % stride,
                  .tolerance = tolerance_,
                  .most_differences = judges_every_difference ? end : most_judged_differences};
  std::optional<CaseResult> last_judged;
  std::uint64_t unsorted = 0;
  // The last difference that may be listed stands for all that follow it.
  const auto count_rest = [&] {
    if (!last_judged) return;
    const Terms terms = case_at(operation, last_judged->number);
    if (unsorted == 0) {
      check_case(terms, last_judged->bits, last_judged->number);
      return;
    }
    const Observation observation{
        .input = &terms, .output = last_judged->bits, .index = last_judged->number};
    counter_.count_unsorted(observation, judge_.judge(observation), unsorted);
  };
  try {
    for (range.first = begin; range.first < end;) {
      range.count = end - range.first;
      CaseFindings findings = converter.compare_cases(range);
      range.first += findings.covered;
      range.most_differences -= findings.differences.size();
      unsorted += findings.unlisted_differences;
      findings.covered -= findings.unlisted_differences;
      if (range.most_differences == 0 && !findings.differences.empty()) {
        last_judged = findings.differences.back();
        findings.differences.pop_back();
        --findings.covered;
      }
      count_findings(operation, std::move(findings));
    }
  } catch (const ConverterFailure&) {
    count_rest();
    throw;
  }
  count_rest();
  has_dropped_rows_ = has_dropped_rows_ || (most_rows_ > 0 && stride > 1);
}

void SweepChecker::count_findings(const Operation& operation, CaseFindings findings) {
  std::vector<CaseResult>& listed = findings.samples;
  listed.insert(listed.end(), findings.differences.begin(), findings.differences.end());
  std::ranges::sort(listed, {}, &CaseResult::number);
  for (const auto& [number, bits] : listed) check_case(case_at(operation, number), bits, number);
  counter_.count_matches(findings.covered - listed.size());
  report_.largest_distance = std::max(report_.largest_distance, findings.largest_distance);
}

void SweepChecker::check_case(const Terms& terms, std::uint64_t output, std::uint64_t index) {
  const Observation observation{.input = &terms, .output = output, .index = index};
  const Judgement judgement = judge_.judge(observation);
  counter_.count(observation, judgement);
  keep_row(observation, 0, judgement.verdict);
}

void SweepChecker::check_fairness(Subject& converter, std::uint64_t noise_seed) {
  constexpr std::size_t most_saved = 1 << 18;
  const FairnessTrial trial = try_fairness(converter, keys_, noise_seed);
  for (const Observation& stray : trial.strays) {
    const Judgement judgement = judge_.judge(stray);
    if (judgement.verdict != Verdict::mismatch) continue;
    counter_.count(stray, judgement);
    keep_row(stray, std::get<std::uint64_t>(stray.input), judgement.verdict);
  }
  counter_.count_fairness(trial.fairness);
  for (std::size_t i = 0; most_rows_ > 0 && i < std::min(trial.inputs.size(), most_saved); ++i)
    rows_.push_back({trial.inputs[i], {trial.outputs[i]}, i});
}

void SweepChecker::keep_row(const Observation& first, std::uint64_t last, Verdict verdict) {
  // A converter may draw the same bits in each call, so only one call is a fair sample.
  if (most_rows_ == 0 || (judge_.has_unknown_bits() && verdict != Verdict::mismatch)) return;
  if (++rows_by_verdict_.at(static_cast<std::size_t>(verdict)) > most_rows_) {
    has_dropped_rows_ = true;
  } else if (const auto* terms = std::get_if<const Terms*>(&first.input)) {
    rows_.push_back({.result = {std::get<std::uint64_t>(first.output)},
                     .index = first.index,
                     .terms = std::make_shared<const Terms>(**terms)});
  } else {
    const auto input = std::get<std::uint64_t>(first.input);
    rows_.push_back({input, {std::get<std::uint64_t>(first.output)}, first.index});
    rows_.back().random = first.random;
    if (!judge_.has_unknown_bits()) rows_.back().length = last - input + 1;
  }
}

}  // namespace halfulp
