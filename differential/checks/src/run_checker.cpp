#include "run_checker.hpp"

#include <algorithm>

#include "model/comparison.hpp"
#include "model/neighbours.hpp"
#include "support/limits.hpp"

namespace halfulp {

const oracle::Step& RunChecker::Staircase::step_at(std::uint64_t input) {
  if (input < first_ || input > step_.last) {
    first_ = input;
    step_ = finder_.from(input, UINT64_MAX);
  }
  return step_;
}

Observation RunChecker::Piece::at(std::uint64_t input) const {
  return {.place = run.place,
          .input = input,
          .output = run.output,
          .random = run.random,
          .index = input};
}

RunChecker::RunChecker(Judge& judge, VerdictCounter& counter, bool always_asks_judge,
                       Listener listener)
    : judge_(judge),
      counter_(counter),
      always_asks_judge_(always_asks_judge),
      listener_(std::move(listener)),
      steps_(judge.has_unknown_bits() ? to_lower_neighbour(judge.conversion())
                                      : judge.conversion()) {
  if (judge.has_unknown_bits()) upper_steps_.emplace(to_upper_neighbour(judge.conversion()));
}

std::uint64_t RunChecker::check(const Observation& run, std::uint64_t last) {
  if (run.random != random_) {
    random_ = run.random;
    steps_ = Staircase(Operand{.random = random_}.applied_to(judge_.conversion()));
  }
  std::uint64_t first = std::get<std::uint64_t>(run.input);
  for (std::uint64_t steps = 0; steps < limits::steps_in_a_run; ++steps) {
    const Piece piece{run, first, std::min(last, last_of_step(run, first))};
    check_piece(piece);
    if (piece.last == last) return 0;
    first = piece.last + 1;
  }
  return last - first + 1;
}

std::uint64_t RunChecker::last_of_step(const Observation& run, std::uint64_t input) {
  const Conversion& conversion = judge_.conversion();
  const oracle::Step& step = steps_.step_at(input);
  if (upper_steps_) return std::min(step.last, upper_steps_->step_at(input).last);
  if (judge_.has_profile()) return std::min(step.last, judge_.last_with_same_exceptions(input));
  // Any NaN matches any NaN, so the steps between payloads do not matter.
  const Format& from = conversion.from;
  const bool has_free_payload = from.nan == NanEncoding::ieee && detail::is_nan(from, input) &&
                                detail::is_nan(conversion.to, step.bits) &&
                                shows_value(run, conversion.to, step.bits);
  return has_free_payload ? input | detail::ones(from.mantissa_bits + from.padding_bits)
                          : step.last;
}

void RunChecker::check_piece(const Piece& piece) {
  const Format& to = judge_.conversion().to;
  const oracle::Step& step = steps_.step_at(piece.first);
  const bool matches =
      shows_value(piece.run, to, step.bits) ||
      (upper_steps_ && shows_value(piece.run, to, upper_steps_->step_at(piece.first).bits));
  const bool is_plainly_wrong = step.open_case == oracle::OpenCase::none && !upper_steps_ &&
                                observed_bits(piece.run, to) != undefined_output;
  if (always_asks_judge_ || !(matches || is_plainly_wrong)) {
    judge_piece(piece);
  } else {
    count_piece(piece, {.verdict = matches ? Verdict::match : Verdict::mismatch,
                        .expected = Result{step.bits}});
  }
}

/// Only a profile's model can change within a piece, so it is split wherever verdicts differ. A
/// model that is monotonic gives one answer between two inputs where it agrees.
void RunChecker::judge_piece(const Piece& piece) {
  const Judgement judgement = judge_.judge(piece.at(piece.first));
  const auto agrees = [&](std::uint64_t input) {
    if (input <= piece.first || input > piece.last) return true;
    const Judgement other = judge_.judge(piece.at(input));
    return other.verdict == judgement.verdict && other.deviation == judgement.deviation;
  };
  const std::uint64_t middle = piece.first + (piece.last - piece.first) / 2;
  if (agrees(piece.last) && agrees(middle) && agrees(piece.first + 1)) {
    if (judgement.verdict == Verdict::known && judgement.rests_on_fault) {
      count_known_by_fault(piece, judgement);
    } else {
      count_piece(piece, judgement);
    }
    return;
  }
  judge_piece({piece.run, piece.first, middle});
  judge_piece({piece.run, middle + 1, piece.last});
}

/// A fault may act on any input, so short pieces are asked about in full. Long ones would take
/// hours.
void RunChecker::count_known_by_fault(const Piece& piece, const Judgement& judgement) {
  const std::uint64_t length = piece.last - piece.first + 1;
  if (length > 3 && length <= inputs_to_ask_) {
    inputs_to_ask_ -= length;
    for (std::uint64_t input = piece.first; input - piece.first < length; ++input)
      count_piece({piece.run, input, input}, judge_.judge(piece.at(input)));
    return;
  }
  if (length > 3) known_by_sample_ += length - 3;
  count_piece(piece, judgement);
}

void RunChecker::count_piece(const Piece& piece, const Judgement& judgement) {
  if (listener_) listener_(piece.at(piece.first), piece.last, judgement.verdict);
  // Either end may be a tie, which is a kind of its own.
  const std::uint64_t length = piece.last - piece.first + 1;
  counter_.count(piece.at(piece.first), judgement);
  if (length > 2) counter_.count(piece.at(piece.first + 1), judgement, length - 2);
  if (length > 1) counter_.count(piece.at(piece.last), judgement);
}

}  // namespace halfulp
