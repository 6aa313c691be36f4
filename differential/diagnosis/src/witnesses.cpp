#include "witnesses.hpp"

namespace halfulp::diagnosis {

Number input_of(const Format& from, const Operand& operand) {
  return number_of({from, from}, operand);
}

Number output_of(const Format& to, const Observation& observation) {
  const auto* bits = std::get_if<std::uint64_t>(&observation.output);
  return bits != nullptr ? Number::of(to, *bits)
                         : Number::of(std::get<const Printed*>(observation.output)->text);
}

Number prediction_of(const FaultModel& model, const Operand& operand, const History& history) {
  return Number::of(model.conversion().to, model.predict(operand, history).result.bits);
}

Witness witness_of(const Sample& sample, const Row& row, const Grader& grader,
                   const FaultModel& expecting) {
  Witness shown{row.observation.place.in(sample.file()), input_of(grader.source(), row.operand()),
                output_of(grader.predictor().model().conversion().to, row.observation),
                prediction_of(expecting, row.operand(), row.history)};
  const Flags flags = expecting.predict(row.operand(), row.history).result.flags;
  if (row.observation.flags.value_or(flags) != flags) {
    shown.observed.flags = row.observation.flags;
    shown.expected.flags = flags;
  }
  return shown;
}

}  // namespace halfulp::diagnosis
