#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "call_plan.hpp"
#include "checks/judge.hpp"
#include "model/subject.hpp"
#include "run_checker.hpp"
#include "verdict_counter.hpp"

namespace halfulp {

/// Judges one thread's share of a sweep, into a report of its own.
class SweepChecker {
 public:
  /// `blank` is the report to start from. `most_rows` is how many rows of each verdict to keep
  /// for a capture.
  SweepChecker(const Setting& setting, const Profile* profile, const JudgeOptions& options,
               Report blank, std::size_t most_rows);
  SweepChecker(const SweepChecker&) = delete;
  SweepChecker& operator=(const SweepChecker&) = delete;
  ~SweepChecker() = default;

  /// Each input goes to the oracle. The first is at `first_index`.
  void check_list(Subject& converter, std::span<const std::uint64_t> inputs,
                  std::uint64_t first_index);

  /// The plan's calls from `begin` up to `end`. Each lane's result goes to the oracle.
  void check_calls(Subject& converter, const CallPlan& plan, std::uint64_t begin,
                   std::uint64_t end);

  /// The 4-byte inputs from `first` to `last`, run by run against the oracle's steps.
  void check_range(Subject& converter, std::uint64_t first, std::uint64_t last);

  /// Each case of an operation goes to the oracle. The first is at `first_index`.
  void check_terms(Subject& converter, std::span<const Terms> cases, std::uint64_t first_index);

  /// An operation's cases from `begin` up to `end`, against halfulp's own arithmetic. The oracle
  /// gets a sample, and the differences unless they are too many.
  void check_cases(Subject& converter, std::uint64_t begin, std::uint64_t end,
                   std::uint64_t noise_seed);

  /// For stochastic rounding with unknown bits. What it asks counts only where it is wrong.
  void check_fairness(Subject& converter, std::uint64_t noise_seed);

  const Report& report();
  [[nodiscard]] const DeviationsSeen& evidence() const { return evidence_; }
  [[nodiscard]] const std::vector<TestVector>& rows() const { return rows_; }
  [[nodiscard]] bool has_dropped_rows() const { return has_dropped_rows_; }

 private:
  void check_case(const Terms& terms, std::uint64_t output, std::uint64_t index);
  void count_findings(const Operation& operation, CaseFindings findings);
  void keep_row(const Observation& first, std::uint64_t last, Verdict verdict);

  Keys keys_;
  std::optional<std::uint64_t> tolerance_;
  Report report_;
  DeviationsSeen evidence_;
  Judge judge_;
  VerdictCounter counter_;
  RunChecker runs_;
  std::size_t most_rows_;
  std::array<std::size_t, 4> rows_by_verdict_ = {};
  std::vector<TestVector> rows_;
  bool has_dropped_rows_ = false;
};

}  // namespace halfulp
