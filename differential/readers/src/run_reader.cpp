#include "run_reader.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "halfulp/catalogue.hpp"
#include "model/comparison.hpp"
#include "model/values.hpp"
#include "support/counts.hpp"
#include "support/limits.hpp"

namespace halfulp {

RunLedger* RunReader::ledger_for(const Setting& setting, const Conversion& conversion) {
  if (conversion.from == decimal || conversion.random.seeded || setting.keys.has_unknown_bits() ||
      setting.keys.op() != Op::convert)
    return nullptr;
  return &ledgers_.try_emplace(setting.identity(), conversion.from, conversion.to).first->second;
}

void RunReader::observe(Observation run, RunLedger* ledger, Series& series) {
  const Conversion& conversion = series.conversion();
  const auto* input = std::get_if<std::uint64_t>(&run.input);
  const std::uint64_t first = input != nullptr ? *input : 0;
  const std::uint64_t last = run.last_input.value_or(first);
  if (last < first) {
    throw std::invalid_argument(fmt::format(
        "this run goes backwards, from {} to {}; runs rise in the order of bit patterns, for "
        "negative values too",
        show_bits(conversion.from, first), show_bits(conversion.from, last)));
  }
  if (ledger == nullptr && last != first)
    throw std::invalid_argument(
        "the inputs of a run cannot each have their own random bits; give each its own row");
  if (++rows_ > limits::runs)
    throw std::invalid_argument("a file may have at most " + grouped(limits::runs) + " runs");
  run.last_input.reset();
  const auto output = observed_bits(run, conversion.to);
  const auto pass_on = [&](RunLedger::Inputs part) {
    run.input = part.first;
    run.last_input = part.last != part.first ? std::optional(part.last) : std::nullopt;
    series.observe(run);
  };
  has_rows_outside_ledgers_ = has_rows_outside_ledgers_ || run.random;
  if (ledger != nullptr && run.random)
    ledger = &by_random_.try_emplace({ledger, *run.random}, conversion.from, conversion.to)
                  .first->second;
  if (ledger == nullptr || !output) {
    has_rows_outside_ledgers_ = true;
    input != nullptr ? pass_on({first, last}) : series.observe(run);
    return;
  }
  const auto fresh = ledger->add({first, last}, *output, run.place.line);
  if (fresh.size() != 1 || fresh[0].first != first || fresh[0].last != last)
    sink_.note("some runs overlap, and the inputs that they share are counted once");
  for (const RunLedger::Inputs& part : fresh) pass_on(part);
}

void RunReader::finish() {
  if (rows_ == 0) return;
  RunCoverage coverage{.converters = ledgers_.size(), .has_other_rows = has_rows_outside_ledgers_};
  for (const auto& [identity, ledger] : ledgers_)
    coverage.whole += ledger.holds_every_input() ? 1 : 0;
  sink_.runs_cover(coverage);
}

}  // namespace halfulp
