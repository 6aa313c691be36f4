#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/observation.hpp"
#include "run_ledger.hpp"

namespace halfulp {

/// Passes on the rows of a file of runs, so that each input of a converter is given once.
class RunReader {
 public:
  explicit RunReader(Sink& sink) : sink_(sink) {}

  /// The runs under this setting, or null if one input may rightly give two outputs.
  RunLedger* ledger_for(const Setting& setting, const Conversion& conversion);

  /// Throws std::invalid_argument.
  void observe(Observation run, RunLedger* ledger, Series& series);

  void note_other_row() { has_rows_outside_ledgers_ = true; }

  /// Tells the sink what the runs cover, if there were any.
  void finish();

 private:
  Sink& sink_;
  std::map<std::string, RunLedger> ledgers_;
  std::map<std::pair<const RunLedger*, std::uint64_t>, RunLedger> by_random_;
  std::uint64_t rows_ = 0;
  bool has_rows_outside_ledgers_ = false;
};

}  // namespace halfulp
