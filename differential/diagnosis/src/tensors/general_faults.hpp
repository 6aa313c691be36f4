#pragma once

// Tests for faults that hold for any constant or any order. Each runs over the pieces that its
// context shows, and gives nothing if the fault does not apply.

#include <optional>
#include <string>
#include <vector>

#include "tensors/searches.hpp"

namespace halfulp::tensors {

struct Explanation {
  TensorModel model;
  std::uint64_t unexplained = 0;
  std::string detail = {};
};

/// A tensor with mismatches, and the sound claim that came nearest.
struct Suspect {
  TensorCheckContext& context;
  const TensorOptions& options;
  const Identification& found;

  [[nodiscard]] TensorModel model_of(const TensorClaim& claim, const char* fault) const;
  /// Identifies the tensor again, as if it had this layout.
  [[nodiscard]] Identification identified_as(const Layout& layout,
                                             const TensorOptions& other_options) const;
  /// The nearest claim with each element recipe that works from the stored scale.
  [[nodiscard]] std::vector<TensorClaim> claims_by_stored_scales() const;
  [[nodiscard]] std::uint64_t wrong_scales() const;
};

using Explanations = std::vector<Explanation>;

Explanations test_tensor_scale(const Suspect& suspect);
Explanations test_scale_relations(const Suspect& suspect);
Explanations test_zero_scales(const Suspect& suspect);
Explanations test_nan_scales(const Suspect& suspect);
Explanations test_finite_scales(const Suspect& suspect);
Explanations test_least_scale(const Suspect& suspect);
Explanations test_dropped_lanes(const Suspect& suspect);
Explanations test_missing_scales(const Suspect& suspect);

/// A rule that gives the stored scales, but in another order.
std::optional<ScaleRecipe> rule_with_permuted_scales(const Suspect& suspect);

Explanations test_zeros(const Suspect& suspect);
Explanations test_element_order(const Suspect& suspect);
Explanations test_other_originals(const Suspect& suspect,
                                  const std::vector<const Tensor*>& originals);

}  // namespace halfulp::tensors
