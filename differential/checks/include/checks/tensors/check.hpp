#pragma once

#include <memory>
#include <vector>

#include "checks/fairness.hpp"
#include "checks/tensors/context.hpp"

namespace halfulp::tensors {

struct TensorOutcome {
  TensorReport report;
  std::vector<Failure> failures = {};  ///< The first of them.
  std::uint64_t largest_distance = 0;  ///< In steps, if a tolerance is set.
  double squared_errors = 0;
  double squared_values = 0;
  /// If the rest was not checked: the index of a value of the original in the piece that failed.
  std::optional<std::uint64_t> stopped_at = {};
  std::shared_ptr<FairnessTally> fairness = {};  ///< Where the random bits are unknown.

  /// Counts it, and lists it unless the list is full.
  void add(const Failure& mismatch);
};

enum class OnMismatch : std::uint8_t { go_on, stop };

/// Judges every scale and element of a tensor by `claim`, on all threads. It never tries another
/// claim. Vector kernels compare each piece, and the oracle decides those that differ, a seeded
/// sample of the others, and all of a small tensor. Throws InputError and Unjudgeable.
TensorOutcome check_tensor(TensorCheckContext& context, const TensorClaim& claim,
                           OnMismatch on_mismatch = OnMismatch::go_on);

/// The limit for a tensor whose scales are not judged: four times the relative error that its
/// format's exact rule would give it. Nothing if `outcome` is within it.
std::optional<double> exceeded_error_limit(TensorCheckContext& context,
                                           const TensorOutcome& outcome);

/// NaN in the scales and the rows that only fill up a kernel's tiles. A kernel multiplies them by
/// zero, which gives NaN again.
void check_padding(const Layout& layout, TensorOutcome& outcome);

/// For a scale that has no original to follow, such as that of an activation.
void check_positive_and_finite(const Tensor& scales, TensorOutcome& outcome);

}  // namespace halfulp::tensors
