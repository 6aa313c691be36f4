#pragma once

#include <functional>
#include <span>
#include <vector>

#include "checks/tensors/check.hpp"
#include "diagnosis/tensors.hpp"

namespace halfulp::api {

struct TensorVerdict {
  tensors::Reading reading;
  tensors::Identification found;
  tensors::TensorOutcome outcome;
};

/// The options seldom state a whole claim, so diagnosis completes it, from a sample if that is
/// enough. The verdict comes from the check alone. `layouts` are the ways to read one tensor or one
/// expert, and `neighbours` the other originals of its shape.
TensorVerdict reach_verdict(std::span<const tensors::Layout> layouts,
                            const tensors::TensorOptions& options,
                            const tensors::FusedPeaks& fused_peaks,
                            const std::function<std::vector<const Tensor*>()>& neighbours,
                            tensors::Workers& workers);

/// Where the random bits are unknown: tests how the elements were rounded, and lists that in
/// `file`.
void judge_rounding(TensorVerdict& verdict, std::size_t earlier_tests, FileReport& file);

}  // namespace halfulp::api
