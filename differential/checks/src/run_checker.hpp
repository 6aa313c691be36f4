#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "checks/judge.hpp"
#include "oracle/steps.hpp"
#include "verdict_counter.hpp"

namespace halfulp {

/// Judges runs of inputs that gave one output, in a time that follows the oracle's steps.
class RunChecker {
 public:
  /// Told of each part of a run that has one verdict: its first value, and its last input.
  using Listener = std::function<void(const Observation&, std::uint64_t last, Verdict)>;

  /// Unless `always_asks_judge`, an output is only compared with its step. `judge` and `counter`
  /// must outlive this.
  RunChecker(Judge& judge, VerdictCounter& counter, bool always_asks_judge, Listener listener = {});

  /// Checks the inputs from that of `run` to `last`. Returns how many of them it left, since they
  /// lie past the limit on steps.
  std::uint64_t check(const Observation& run, std::uint64_t last);

  /// Lets this many more inputs be put to a profile one by one.
  void allow_single_inputs(std::uint64_t count) { inputs_to_ask_ = count; }
  /// How many inputs count as known because a fault of the profile predicted their neighbours.
  [[nodiscard]] std::uint64_t known_by_sample() const { return known_by_sample_; }

 private:
  /// The steps of one conversion. It keeps the last, since the next run often starts in it.
  class Staircase {
   public:
    explicit Staircase(const Conversion& conversion) : finder_(conversion) {}
    const oracle::Step& step_at(std::uint64_t input);

   private:
    oracle::StepFinder finder_;
    std::uint64_t first_ = 1;
    oracle::Step step_;
  };

  /// Consecutive inputs of a run that have one answer from the oracle.
  struct Piece {
    const Observation& run;
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    [[nodiscard]] Observation at(std::uint64_t input) const;
  };

  [[nodiscard]] std::uint64_t last_of_step(const Observation& run, std::uint64_t input);
  void check_piece(const Piece& piece);
  void judge_piece(const Piece& piece);
  void count_known_by_fault(const Piece& piece, const Judgement& judgement);
  void count_piece(const Piece& piece, const Judgement& judgement);

  Judge& judge_;
  VerdictCounter& counter_;
  bool always_asks_judge_;
  Listener listener_;
  std::optional<std::uint64_t> random_;  // That of `steps_`, if a row gave it.
  Staircase steps_;
  std::optional<Staircase> upper_steps_;  // Where the random bits are unknown.
  std::uint64_t inputs_to_ask_ = 0;
  std::uint64_t known_by_sample_ = 0;
};

}  // namespace halfulp
