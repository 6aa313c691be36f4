#include "points.hpp"

#include <algorithm>

#include "model/comparison.hpp"

namespace halfulp::diagnosis {

Grader::Grader(const Sample& sample, const Hypothesis& model, const Hypothesis& declared,
               Arithmetic arithmetic)
    : sample_(sample),
      model_(model, arithmetic),
      declared_(declared, arithmetic),
      source_(model.conversion().from),
      target_((sample.has_declared_target() ? declared : model).conversion().to) {}

bool Grader::is_right(const Row& row) const {
  return sample_.has_declared_target() && declared_.compare(row) == Agreement::exact;
}

Point Grader::point_of(const Row& row) const {
  const Observation& observation = row.observation;
  const oracle::Answer answer = model_.model().predict(row.operand(), row.history);
  const auto bits = observed_bits(observation, target_);
  const bool is_wrong = model_.compare(row, answer) == Agreement::none && !is_right(row);
  return {.input = std::get<std::uint64_t>(observation.input),
          .output = bits.value_or(0),
          .expected = answer.result.bits,
          .is_wrong = is_wrong,
          .is_plain = bits && observation.contradiction.empty() &&
                      (!is_wrong || bits != answer.result.bits),
          .row = &row};
}

Points Grader::points() const {
  if (!sample_.has_bits_as_inputs()) return {};
  Points all;
  all.reserve(sample_.rows().size());
  for (const Row* row : sample_.rows_by_input()) {
    const Point next = point_of(*row);
    if (all.empty() || all.back().input != next.input) {
      all.push_back(next);
      continue;
    }
    Point& known = all.back();
    const bool is_plain = known.is_plain && next.is_plain && known.output == next.output;
    if (!known.is_wrong) known = next;
    known.is_plain = is_plain;
  }
  return all;
}

}  // namespace halfulp::diagnosis
