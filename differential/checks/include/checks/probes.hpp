#pragma once

// Whether a converter is a pure function of each input. These throw ConverterFailure.

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "checks/judge.hpp"
#include "model/subject.hpp"

namespace halfulp {

/// Any NaN of `to` is taken to be the same as any other.
Probe probe_order(Subject& converter, const Format& to, const std::vector<std::uint64_t>& inputs);

/// Two answers to one input may differ if they are NaNs or the case is unspecified, but neither may
/// then be wrong unless both are. The output of `asked` is not used.
bool are_same_answer(Judge& judge, Observation asked, std::uint64_t a, std::uint64_t b);

struct ProbeOptions {
  /// The sweep found no mismatch from the first of these inputs to the second, so a wrong answer
  /// there is news, even if every probe gets the same one.
  std::pair<std::uint64_t, std::uint64_t> passed_inputs;
  bool tries_long_buffers = true;
  std::span<const Failure> failures = {};  ///< Of the sweep. Their inputs are tried in each lane.
};

struct ProbeFindings {
  std::vector<Probe> probes;
  /// A checksum of the specified answers to inputs of every shard. It tells builds apart where
  /// their files cannot be found.
  std::uint64_t answers = 0;
};

/// Lanes, repetition, order, batch length, alignment, the host's rounding mode, FTZ and DAZ, and
/// writes outside the output buffer. Every answer is judged.
ProbeFindings run_probes(Subject& converter, Judge& judge, const ProbeOptions& options);

}  // namespace halfulp
