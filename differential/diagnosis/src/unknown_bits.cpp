#include "unknown_bits.hpp"

#include "checks/fairness.hpp"
#include "model/comparison.hpp"
#include "space.hpp"

namespace halfulp::diagnosis {

Fairness fairness_of(const Sample& sample) {
  const Conversion& conversion = sample.conversion();
  FairnessTally tally;
  for (const Row* row : sample.rows()) {
    if (!row->observation.is_repeat)
      tally.add(row->observation, conversion.to, neighbours_of(conversion, row->operand()));
  }
  FairnessClaim claim(sample.keys());
  claim.has_positions = false;
  return judge_fairness(tally, claim);
}

void add_fairness(Diagnosis& diagnosis, const Sample& sample, Fairness fairness) {
  HypothesisSpace space(sample);
  diagnosis.not_neighbours = Predictor(space.declared()).misses(sample.rows()).size();
  if (diagnosis.models.empty()) diagnosis.models.push_back({.keys = sample.keys()});
  std::vector<Cause>& causes = diagnosis.models.front().causes;
  if (!diagnosis.is_complete()) {
    causes.push_back({.name = "not-a-neighbour",
                      .rule = "The result is neither of the two values beside the input.",
                      .count = diagnosis.of - diagnosis.explained});
  }
  for (const auto& [name, detail] : fairness.faults)
    causes.push_back({.name = name, .rule = detail, .count = fairness.values});
  diagnosis.fairness = std::move(fairness);
}

}  // namespace halfulp::diagnosis
