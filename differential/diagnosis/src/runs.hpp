#pragma once

// A run enters a sample as a few rows for each step that it crosses.

#include "sample.hpp"
#include "space.hpp"

namespace halfulp::diagnosis {

/// Returns how many of its inputs were left out, since they lie past the limit on steps.
std::uint64_t add_run(Sample& sample, const Observation& run);

/// Adds rows where `hypothesis` starts or stops explaining a run, so that counts are exact.
void split_runs(Sample& sample, const Hypothesis& hypothesis);

}  // namespace halfulp::diagnosis
