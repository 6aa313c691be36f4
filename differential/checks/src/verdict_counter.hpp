#pragma once

#include <cstdint>

#include "checks/judge.hpp"
#include "model/report.hpp"

namespace halfulp {

/// Enters the verdicts of one conversion in a report.
class VerdictCounter {
 public:
  /// `report` and `file` must outlive it.
  VerdictCounter(Keys keys, Report& report, FileReport& file);

  /// `weight` is the number of values that the observation stands for.
  void count(const Observation& observation, const Judgement& judgement, std::uint64_t weight = 1);

  /// For results that were found right without a judge.
  void count_matches(std::uint64_t count);
  void count_bounds(BoundWidth width, std::uint64_t count);
  /// For a mismatch and `more` others, which were found without a judge and so have no kind.
  void count_unsorted(const Observation& observation, Judgement judgement, std::uint64_t more);
  /// An unfair rounding is one mismatch.
  void count_fairness(Fairness fairness);

 private:
  void count_mismatch(const Observation& observation, const Judgement& judgement,
                      std::uint64_t weight);
  void count_known(const Observation& observation, const Judgement& judgement,
                   std::uint64_t weight);
  void count_bound(const Observation& observation, const Judgement& judgement, BoundShare used);
  void keep_sample(const Observation& observation);
  [[nodiscard]] Failure describe(const Observation& observation, const Judgement& judgement) const;

  Keys keys_;
  Conversion conversion_;
  Report& report_;
  FileReport& file_;
  ConversionReport& totals_;
};

}  // namespace halfulp
