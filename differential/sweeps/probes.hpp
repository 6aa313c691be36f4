#pragma once

// Whether a converter is a pure function of each input.

#include <cstdint>
#include <vector>

#include "converters/batch.hpp"
#include "halfulp/conversion.hpp"
#include "reports/report.hpp"

namespace halfulp {

/// Any NaN of `to` is taken to be the same as any other. Both throw ConverterFailure.
Probe probe_order(BatchConverter& converter, const Format& to,
                  const std::vector<std::uint64_t>& inputs);

/// Repetition, order, batch length, alignment, the host's rounding mode, FTZ and DAZ, and writes
/// outside the output buffer.
std::vector<Probe> run_probes(BatchConverter& converter, const Conversion& conversion);

}  // namespace halfulp
