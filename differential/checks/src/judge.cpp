#include "checks/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/comparison.hpp"
#include "model/exact_input.hpp"
#include "model/values.hpp"

namespace halfulp {
namespace {

using oracle::OpenCase;

bool shows_flags(const Observation& observation, const Flags& flags) {
  return observation.flags.value_or(flags) == flags;
}

bool has_nan_input(const Conversion& conversion, const Operand& operand) {
  const auto* bits = std::get_if<std::uint64_t>(&operand.input);
  return bits != nullptr ? detail::is_nan(conversion.from, *bits)
                         : exact_input(conversion, operand).value.kind == oracle::Value::Kind::nan;
}

/// What a production converter gave, if that is not what the oracle did.
std::string check_production(const std::vector<Engine>& engines, const Format& to,
                             const Operand& operand, const Result& expected) {
  for (const Engine& engine : engines) {
    const Result result = engine.run(operand);
    if (result.bits != expected.bits || (engine.gives_flags && result.flags != expected.flags)) {
      return fmt::format("halfulp's own {} converter gives {}{}, which differs from its oracle",
                         engine.name, show_bits(to, result.bits),
                         engine.gives_flags ? " with " + show_flags(result.flags) : "");
    }
  }
  return "";
}

/// The model's result, with its NaN as the producer writes it.
Result predict(const Forecast& forecast, const FaultModel& model, const Operand& operand) {
  const Conversion& conversion = model.conversion();
  Result result = model.predict(operand).result;
  if (forecast.nan && detail::is_nan(conversion.to, result.bits)) {
    result.bits =
        forecast.nan->apply(conversion.to, result.bits, has_nan_input(conversion, operand));
  }
  return result;
}

bool predicts(const Forecast& forecast, const FaultModel& model, const Format& declared,
              const Observation& observation, const Operand& operand) {
  const Format& to = model.conversion().to;
  const Result result = predict(forecast, model, operand);
  if (!shows_value(observation, to, result.bits) || !shows_flags(observation, result.flags))
    return false;
  // A model may call codes NaN that are numbers in the declared format, and those are not all
  // alike.
  const auto* bits = std::get_if<std::uint64_t>(&observation.output);
  if (bits != nullptr && !bits_match(declared, *bits, result.bits)) return false;
  return !forecast.nan || !detail::is_nan(to, result.bits) ||
         shows_nan_bits(observation, to, result.bits);
}

const ExactException* exception_at(const Deviation& deviation, const Operand& operand) {
  const auto* input = std::get_if<std::uint64_t>(&operand.input);
  const ExactException* exception = input != nullptr ? deviation.exception_from(*input) : nullptr;
  return exception != nullptr && exception->first <= *input ? exception : nullptr;
}

/// The entry that lists this very result, or null. Where two list an input, the later one holds.
const Deviation* excepting(const Forecast& forecast, const Format& to,
                           const Observation& observation, const Operand& operand) {
  for (std::size_t i = forecast.with_exceptions.size(); i-- > 0;) {
    const ExactException* exception = exception_at(*forecast.with_exceptions[i], operand);
    if (exception == nullptr) continue;
    const bool is_shown = shows_value(observation, to, exception->output) &&
                          (!forecast.nan || !detail::is_nan(to, exception->output) ||
                           shows_nan_bits(observation, to, exception->output));
    return is_shown ? forecast.with_exceptions[i] : nullptr;
  }
  return nullptr;
}

/// The step from which on the forecast's being right or wrong no longer changes.
const Forecast::Step& deciding_step(const Forecast& forecast, const Format& declared,
                                    const Observation& observation, const Operand& operand,
                                    bool is_right) {
  std::size_t index = forecast.steps.size() - 1;
  while (index > 0 && predicts(forecast, forecast.steps[index - 1].model, declared, observation,
                               operand) == is_right)
    --index;
  return forecast.steps[index];
}

}  // namespace

std::vector<std::string> DeviationsSeen::stale_ids() const {
  std::vector<std::string> ids;
  for (const Deviation* deviation : missed) {
    if (!shown.contains(deviation)) ids.push_back(deviation->id);
  }
  return ids;
}

Judge::Judge(const Setting& setting, const Profile* profile, const JudgeOptions& options,
             DeviationsSeen& evidence)
    : profile_(profile),
      stated_keys_(setting.keys),
      op_(setting.keys.op()),
      has_unknown_bits_(setting.keys.has_unknown_bits()),
      conversion_(setting.keys.resolve()),
      tolerance_(options.tolerance),
      dots_(DotJudge::for_keys(setting.keys, options.tolerance)),
      production_(op_ == Op::dot ? std::vector<Engine>() : options.production(conversion_)),
      is_read_back_(options.is_read_back),
      evidence_(evidence) {
  if (profile == nullptr) return;
  for (Forecast& forecast : make_forecasts(*profile, setting)) {
    std::vector<Engine> production;
    if (!forecast.steps.empty() && op_ != Op::dot)
      production = options.production(forecast.steps.back().model.conversion());
    candidates_.push_back({std::move(forecast), std::move(production)});
  }
}

Judgement Judge::judge(const Observation& observation) {
  require_operands_of(op_, observation);
  Judgement judgement = std::holds_alternative<UnknownInput>(observation.input)
                            ? judge_without_input(observation)
                            : judge_input(observation, observation.operand());
  if (const auto* output = std::get_if<std::uint64_t>(&observation.output);
      output != nullptr && *output == undefined_output &&
      (judgement.verdict != Verdict::match || judgement.steps)) {
    return {.verdict = Verdict::mismatch,
            .expected = judgement.expected,
            .reason = "the converter gave x or z for some of its bits"};
  }
  if (is_read_back_ && judgement.verdict == Verdict::match) {
    if (const Deviation* deviation = misreading(observation)) {
      judgement.verdict = Verdict::known;
      judgement.deviation = deviation;
      judgement.reason = "the code is right, but its producer takes it for an infinity or a NaN";
    }
  }
  if (!observation.contradiction.empty()) {
    judgement.verdict = Verdict::mismatch;
    judgement.reason.append(judgement.reason.empty() ? "" : "; ").append(observation.contradiction);
  }
  return judgement;
}

// With unknown bits, a result is judged under the R that comes nearest to giving it.
Judgement Judge::judge_input(const Observation& observation, const Operand& operand) {
  if (dots_) return dots_->judge(observation);
  if (!has_unknown_bits_) return judge_output(observation, operand);
  const Format& to = conversion_.to;
  const Neighbours neighbours = neighbours_of(conversion_, operand);
  const auto& [lower, upper, chance] = neighbours;
  for (const Result& neighbour : {lower, upper}) {
    if (shows_value(observation, to, neighbour.bits) && shows_flags(observation, neighbour.flags) &&
        (!detail::is_nan(to, neighbour.bits) || lower.bits != upper.bits))
      return {.expected = neighbour, .neighbours = neighbours};
  }
  const auto under = [&](std::uint64_t random) {
    return judge_output(observation, {operand.input, operand.index, random});
  };
  Judgement judgement = under(0);
  if (lower.bits != upper.bits && judgement.verdict == Verdict::mismatch) {
    Judgement upward = under(detail::ones(conversion_.random.bits));
    if (upward.verdict != Verdict::mismatch || (chance && chance->fraction > 0.5))
      judgement = std::move(upward);
    if (judgement.verdict == Verdict::mismatch && judgement.reason.empty() &&
        shows_flags(observation, lower.flags))
      judgement.reason = fmt::format("it is not a neighbour; those are {} and {}",
                                     show_bits(to, lower.bits), show_bits(to, upper.bits));
  }
  judgement.neighbours = neighbours;
  return judgement;
}

Judgement Judge::judge_output(const Observation& observation, const Operand& operand) {
  const Format& to = conversion_.to;
  constexpr std::uint64_t calls_before_memo = 10'000;
  if (++calls_ == calls_before_memo) memo_.emplace(conversion_);
  const auto [answer, is_recalled] =
      memo_ ? memo_->ask(operand) : OracleMemo::Reply{ask_oracle(conversion_, operand)};
  const Result& expected = answer.result;
  if (std::string fault = check_production(production_, to, operand, expected); !fault.empty()) {
    return {.verdict = Verdict::mismatch, .expected = expected, .reason = std::move(fault)};
  }
  const bool is_exact =
      shows_value(observation, to, expected.bits) && shows_flags(observation, expected.flags);
  if (!is_exact || detail::is_nan(to, expected.bits)) {
    Judgement judgement = judge_by_any_version(observation, operand, answer);
    if (!is_exact || judgement.verdict != Verdict::match) return judgement;
  }
  // A recalled answer means that a neighbouring input has already been tried on the profile.
  if (!is_recalled && !std::holds_alternative<UnknownInput>(observation.input))
    note_missed_deviations(observation, operand);
  return {.verdict = Verdict::match, .expected = expected};
}

const Deviation* Judge::misreading(const Observation& observation) {
  const auto* input = std::get_if<std::uint64_t>(&observation.input);
  const auto* output = std::get_if<std::uint64_t>(&observation.output);
  if (input == nullptr || output == nullptr) return nullptr;
  const auto is_special = [&](const Format& format) {
    return detail::is_infinite(format, *output) || detail::is_nan(format, *output);
  };
  if (is_special(conversion_.to)) return nullptr;
  const Operand operand{*input, observation.index, observation.random};
  const Forecast* blamed = nullptr;
  for (const Candidate& candidate : candidates_) {
    const Forecast& forecast = candidate.forecast;
    if (is_ruled_out(candidate)) continue;
    if (forecast.steps.empty() || !is_special(forecast.steps.back().model.conversion().to) ||
        predict(forecast, forecast.steps.back().model, operand).bits != *output)
      return nullptr;
    blamed = &forecast;
  }
  if (blamed == nullptr) return nullptr;
  const auto step = std::ranges::find_if(blamed->steps, [&](const Forecast::Step& each) {
    return is_special(each.model.conversion().to);
  });
  evidence_.shown.insert(step->deviation);
  return step->deviation;
}

bool Judge::is_ruled_out(const Candidate& candidate) const {
  return candidates_.size() > 1 &&
         evidence_.ruled_out.contains({profile_, candidate.forecast.version});
}

// One version must explain the whole file, so each value that passes rules out the versions under
// which it would not have.
Judgement Judge::judge_by_any_version(const Observation& observation, const Operand& operand,
                                      const oracle::Answer& expected) {
  if (candidates_.empty()) return judge_under(nullptr, observation, operand, expected);
  Judgement best{.verdict = Verdict::mismatch, .expected = expected.result};
  const Candidate* chosen = nullptr;
  std::vector<const Candidate*> failing;
  for (const Candidate& candidate : candidates_) {
    if (is_ruled_out(candidate)) continue;
    Judgement judgement = judge_under(&candidate, observation, operand, expected);
    if (judgement.verdict == Verdict::mismatch) failing.push_back(&candidate);
    if (chosen != nullptr && judgement.verdict >= best.verdict) continue;
    best = std::move(judgement);
    chosen = &candidate;
  }
  if (chosen == nullptr || best.verdict == Verdict::mismatch) {
    const auto would_pass = [&](const Candidate& other) {
      return is_ruled_out(other) &&
             judge_under(&other, observation, operand, expected).verdict != Verdict::mismatch;
    };
    if (std::ranges::any_of(candidates_, would_pass))
      best.reason =
          "some version of the producer gives this, but none gives both this and the earlier "
          "values";
    return best;
  }
  // An input that was only guessed says nothing of the version.
  if (std::holds_alternative<UnknownInput>(observation.input)) failing.clear();
  for (const Candidate* candidate : failing)
    evidence_.ruled_out.emplace(profile_, candidate->forecast.version);
  if (best.verdict != Verdict::known) return best;
  if (best.deviation == nullptr)
    best.deviation = credit_deviations(chosen->forecast, observation, operand);
  evidence_.shown.insert(best.deviation);
  return best;
}

Judgement Judge::judge_under(const Candidate* candidate, const Observation& observation,
                             const Operand& operand, const oracle::Answer& expected) const {
  const Format& to = conversion_.to;
  const Result& result = expected.result;
  if (!shows_value(observation, to, result.bits) || !shows_flags(observation, result.flags))
    return judge_difference(candidate, observation, operand, expected);
  if (candidate == nullptr || !candidate->forecast.nan) return {.expected = result};
  const std::uint64_t stated =
      candidate->forecast.nan->apply(to, result.bits, has_nan_input(conversion_, operand));
  if (shows_nan_bits(observation, to, stated)) return {.expected = result};
  if (const Deviation* listed = excepting(candidate->forecast, to, observation, operand))
    return {.verdict = Verdict::known, .expected = result, .deviation = listed};
  return {
      .verdict = Verdict::mismatch,
      .expected = result,
      .reason = "the profile says that its producer writes this NaN as " + show_bits(to, stated)};
}

Judgement Judge::judge_difference(const Candidate* candidate, const Observation& observation,
                                  const Operand& operand, const oracle::Answer& expected) const {
  const Format& to = conversion_.to;
  const bool has_right_flags = shows_flags(observation, expected.result.flags);
  const bool is_open = has_right_flags && expected.open_case != OpenCase::none &&
                       !is_fixed(candidate, expected.open_case, operand);
  const auto bits = tolerance_ || is_open ? observed_bits(observation, to) : std::nullopt;
  const auto [verdict, steps] =
      bits ? judge_code(to, *bits, expected.result.bits, tolerance_, is_open)
           : CodeVerdict{Verdict::mismatch};
  Judgement judgement{.verdict = has_right_flags ? verdict : Verdict::mismatch,
                      .expected = expected.result,
                      .steps = steps};
  if (!has_right_flags && steps && steps <= tolerance_)
    judgement.reason = "the value is within tolerance, but the flags differ";
  if (judgement.verdict == Verdict::match || candidate == nullptr) return judgement;

  const Forecast& forecast = candidate->forecast;
  if (const Deviation* listed =
          has_right_flags ? excepting(forecast, to, observation, operand) : nullptr)
    return {.verdict = Verdict::known, .expected = expected.result, .deviation = listed};
  if (forecast.steps.empty() ||
      !predicts(forecast, forecast.steps.back().model, to, observation, operand))
    return judgement;
  const Conversion& policy = forecast.steps.back().model.conversion();
  std::string fault = check_production(candidate->production, policy.to, operand,
                                       ask_oracle(policy, operand).result);
  const Verdict by_profile = fault.empty() ? Verdict::known : Verdict::mismatch;
  return {.verdict = by_profile,
          .expected = expected.result,
          .reason = std::move(fault),
          .rests_on_fault = !forecast.is_monotonic};
}

std::uint64_t Judge::last_with_same_exceptions(std::uint64_t input) const {
  std::uint64_t last = ~std::uint64_t{0};
  for (const Candidate& candidate : candidates_) {
    for (const Deviation* deviation : candidate.forecast.with_exceptions) {
      if (const ExactException* next = deviation->exception_from(input))
        last = std::min(last, next->first > input ? next->first - 1 : next->last);
    }
  }
  return last;
}

std::optional<std::set<std::string>> Judge::possible_versions() const {
  if (evidence_.ruled_out.empty()) return std::nullopt;
  std::set<std::string> versions;
  for (const Candidate& candidate : candidates_) {
    std::vector<std::string> numbers;
    for (const std::uint64_t number : candidate.forecast.version)
      numbers.push_back(std::to_string(number));
    if (!is_ruled_out(candidate)) versions.insert(numbers.empty() ? "0" : join(numbers, "."));
  }
  return versions;
}

Judgement Judge::judge_without_input(const Observation& observation) {
  for (std::size_t turn = 0; turn <= candidates_.size(); ++turn) {
    // As declared, and then as each forecast reads the format.
    if (turn > 0 && candidates_[turn - 1].forecast.steps.empty()) continue;
    const Format& reading =
        turn == 0 ? conversion_.from
                  : candidates_[turn - 1].forecast.steps.back().model.conversion().from;
    const auto code = observed_bits(observation, reading);
    if (!code) continue;
    Judgement judgement = judge_output(observation, {*code});
    judgement.expected.reset();
    if (judgement.verdict != Verdict::mismatch || !judgement.reason.empty()) return judgement;
  }
  return {.verdict = Verdict::mismatch,
          .reason = "it is not a value of " + format_name(conversion_.from)};
}

bool Judge::is_fixed(const Candidate* candidate, OpenCase open_case, const Operand& operand) const {
  if (!is_left_open(stated_keys_, open_case)) return true;
  if (candidate == nullptr) return false;
  // A producer that gives the format a NaN, say, has left nothing open.
  const Forecast& forecast = candidate->forecast;
  return forecast.fixes.contains(open_case) ||
         (!forecast.steps.empty() &&
          forecast.steps.back().model.predict(operand).open_case == OpenCase::none);
}

/// Marks every deviation that played a part, and returns the one that the observation counts under.
const Deviation* Judge::credit_deviations(const Forecast& forecast, const Observation& observation,
                                          const Operand& operand) {
  std::uint64_t before = ask_oracle(conversion_, operand).result.bits;
  for (const Forecast::Step& step : forecast.steps) {
    const std::uint64_t after = step.model.predict(operand).result.bits;
    if (std::exchange(before, after) != after) evidence_.shown.insert(step.deviation);
  }
  return deciding_step(forecast, conversion_.to, observation, operand, true).deviation;
}

void Judge::note_missed_deviations(const Observation& observation, const Operand& operand) {
  const auto is_undecided = [&](const Forecast::Step& step) {
    return step.surely_applies && !evidence_.shown.contains(step.deviation) &&
           !evidence_.missed.contains(step.deviation);
  };
  for (const Candidate& candidate : candidates_) {
    const Forecast& forecast = candidate.forecast;
    for (const Deviation* deviation : forecast.with_exceptions) {
      if (candidates_.size() == 1 && exception_at(*deviation, operand) != nullptr)
        evidence_.missed.insert(deviation);
    }
    if (std::none_of(forecast.steps.begin(), forecast.steps.end(), is_undecided)) continue;
    if (predicts(forecast, forecast.steps.back().model, conversion_.to, observation, operand))
      continue;
    const Forecast::Step& step =
        deciding_step(forecast, conversion_.to, observation, operand, false);
    if (step.surely_applies) evidence_.missed.insert(step.deviation);
  }
}

}  // namespace halfulp
