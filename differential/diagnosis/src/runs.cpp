#include "runs.hpp"

#include <algorithm>
#include <set>

#include "model/comparison.hpp"
#include "oracle/steps.hpp"
#include "support/limits.hpp"

namespace halfulp::diagnosis {
namespace {

Observation single_input(Observation run, std::uint64_t input) {
  run.input = input;
  run.last_input.reset();
  return run;
}

}  // namespace

std::uint64_t add_run(Sample& sample, const Observation& run) {
  const Conversion conversion = Operand{.random = run.random}.applied_to(sample.conversion());
  oracle::StepFinder steps(conversion);
  const auto run_first = std::get<std::uint64_t>(run.input);
  const std::uint64_t run_last = run.last_input.value_or(run_first);
  std::uint64_t first = run_first;
  for (std::uint64_t count = 0; count < limits::steps_in_a_run / 4; ++count) {
    // The stand-in for an unknown target has no steps worth following.
    const oracle::Step step =
        sample.has_declared_target()
            ? steps.from(first, run_last)
            : oracle::Step{std::min(run_last, first | detail::ones(conversion.from.mantissa_bits))};
    // Either end may be a tie, and a fault may come back to an output that it has left.
    const std::uint64_t reach = step.last - first;
    std::set<std::uint64_t> offsets = {0, std::min<std::uint64_t>(reach, 1),
                                       reach - std::min<std::uint64_t>(reach, 1), reach};
    if (!shows_value(run, conversion.to, step.bits)) offsets.insert(reach / 2);
    for (std::uint64_t next = 0; const std::uint64_t offset : offsets) {
      sample.add(single_input(run, first + offset), offset - next);
      next = offset + 1;
    }
    if (step.last == run_last) return 0;
    first = step.last + 1;
  }
  return run_last - first + 1;
}

void split_runs(Sample& sample, const Hypothesis& hypothesis) {
  const Predictor predictor(hypothesis);
  const std::size_t rows = sample.rows().size();
  for (std::size_t index = 0; index < rows; ++index) {
    const Row& row = *sample.rows()[index];
    if (row.inputs_before == 0) continue;
    const auto agreement_at = [&](std::uint64_t input) {
      return predictor.compare({single_input(row.observation, input), row.history});
    };
    const auto last = std::get<std::uint64_t>(row.observation.input);
    const std::uint64_t first = last - row.inputs_before;
    const Agreement at_end = predictor.compare(row);
    if (agreement_at(first) == at_end) continue;
    std::uint64_t low = first;
    std::uint64_t high = last;
    while (high - low > 1) {
      const std::uint64_t middle = low + (high - low) / 2;
      (agreement_at(middle) == at_end ? high : low) = middle;
    }
    sample.add(single_input(row.observation, first));
    if (low != first) sample.add(single_input(row.observation, low), low - first - 1);
    if (high != last) sample.add(single_input(row.observation, high));
    sample.set_inputs_before(index, high != last ? last - high - 1 : 0);
  }
}

}  // namespace halfulp::diagnosis
