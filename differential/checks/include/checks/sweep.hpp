#pragma once

// Running a live converter over many inputs, on all cores.

#include <cstdint>
#include <functional>
#include <vector>

#include "checks/judge.hpp"
#include "model/cover.hpp"
#include "model/report.hpp"
#include "model/subject.hpp"
#include "model/wiring.hpp"

namespace halfulp {

struct SweepOptions {
  Cover cover = Cover::all;
  Shard shard = {};
  Wiring wiring = {};      ///< As the converter was prepared with.
  std::size_t length = 0;  ///< Of each dot product.
  std::uint64_t noise_seed = 1;
  std::size_t threads = 1;
  const Profile* profile = nullptr;
  JudgeOptions judging = {};
  bool runs_probes = true;
  bool probes_long_buffers = true;
  bool records_answers = false;  ///< In the report's `build`.

  /// If set, it receives the inputs and outputs for a capture. Those of a source that is too wide
  /// to list are runs.
  std::vector<TestVector>* rows = nullptr;

  /// Told, from any thread, of each share of the sweep that is done. The shares add up to 1. What
  /// it throws ends the sweep.
  std::function<void(double)> on_progress = {};
};

/// A report that sweeps with these options can be added to.
Report blank_sweep_report(const Message& converter, const SweepOptions& options, bool strict);

/// Adds one conversion to `report`. A converter's failure goes there too, with all that was checked
/// before it. Throws std::invalid_argument if the keys make no conversion.
void sweep(const Setting& setting, const SubjectFactory& start, const SweepOptions& options,
           Report& report);

}  // namespace halfulp
