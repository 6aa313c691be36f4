#include "tensors/general_faults.hpp"

#include <algorithm>

#include "support/host_environment.hpp"
#include "tensors/scale_search.hpp"

namespace halfulp::tensors {
namespace {

/// Only scales that follow a rule show this fault, so they are not taken on trust.
std::optional<Identification> by_signed_maximum(const Suspect& suspect) {
  Layout layout = suspect.context.layout;
  if (layout.parts.scales == nullptr || suspect.found.claim.scale.is_given()) return std::nullopt;
  layout.takes_signed_maximum = true;
  if (layout.is_nvfp4() && layout.peak) {
    // The tensor scale may be free of the fault that the block scales have.
    Identification found = suspect.identified_as(layout, suspect.options);
    if (found.is_clean()) return found;
  }
  layout.peak.reset();
  Identification found = suspect.identified_as(layout, suspect.options);
  return found.takes_on_trust ? std::nullopt : std::optional(std::move(found));
}

/// A stated rule that is not the one that was followed.
Explanations test_other_recipes(const Suspect& suspect) {
  TensorOptions open = suspect.options;
  if ((!open.recipe && !open.scale_rule) || open.scale_rule == "given") return {};
  open.recipe.reset();
  open.scale_rule.reset();
  const Layout& layout = suspect.context.layout;
  const Identification found = suspect.identified_as(layout, open);
  Explanations explanations;
  if (!found.takes_on_trust) explanations.push_back({found.models.front(), found.unexplained});
  // No tool has been tried for a claim that was stated in full.
  if (!open.is_whole_claim || found.unexplained == 0 || !layout.block_format) return explanations;
  for (const char* tool : {"compressed-tensors", "modelopt", "comfyui", "transformer-engine"}) {
    const bool is_inverse =
        layout.parts.tensor_scale != nullptr && is_inverse_tensor_scale(*layout.parts.tensor_scale);
    if (recipes_of_tool(tool, layout, is_inverse).scales.empty()) continue;
    open.recipe = tool;
    const Identification by_tool = suspect.identified_as(layout, open);
    if (by_tool.is_clean()) return {{by_tool.models.front(), 0}};
  }
  return explanations;
}

void adopt(const Explanations& explanations, Identification& found) {
  for (const Explanation& each : explanations) {
    if (each.unexplained >= found.unexplained || 2 * each.unexplained > found.mismatches) continue;
    found.models = {each.model};
    found.unexplained = each.unexplained;
    found.fault_detail = each.detail;
  }
}

}  // namespace

TensorModel Suspect::model_of(const TensorClaim& claim, const char* fault) const {
  TensorModel model = claim.describe(context.layout);
  model.faults.emplace_back(fault);
  return model;
}

Identification Suspect::identified_as(const Layout& layout,
                                      const TensorOptions& other_options) const {
  TensorCheckContext other(layout, context.workers);
  other.pieces.use_sample();
  Identification on_sample = identify(other, other_options);
  if (other.pieces.is_whole()) return on_sample;
  // What fails in most of a sample is not worth a search of the whole.
  constexpr std::uint64_t hopeless = 1000;
  if (on_sample.unexplained > hopeless || on_sample.takes_on_trust) {
    on_sample.unexplained = layout.own_count();
    return on_sample;
  }
  other.pieces.use_whole();
  return identify(other, other_options);
}

std::vector<TensorClaim> Suspect::claims_by_stored_scales() const {
  if (!context.layout.is_scaled() || context.layout.lacks_scales) return {found.claim};
  TensorClaim base = found.claim;
  base.basis = TensorClaim::Basis::stored;
  base.rounding = element_rounding(context.layout, options.keys);
  std::vector<TensorClaim> claims;
  for (const ElementRecipe& recipe :
       allowed_element_recipes(context.layout, options, base.tensor_scale.inverse.has_value())) {
    if (!recipe.ignores_scale() || base.scale.is_plain_ratio)
      claims.push_back(with_element_recipe(base, recipe));
  }
  return claims.empty() ? std::vector{found.claim} : claims;
}

std::uint64_t Suspect::wrong_scales() const {
  std::uint64_t count = 0;
  if (context.layout.parts.scales == nullptr || found.claim.trusts_scales) return count;
  ScaleComparison comparison;
  for (std::size_t index = 0; index < context.pieces.count(); ++index)
    comparison.add(context, found.claim.scale, found.claim.tensor_scale,
                   context.pieces.with_tiles(index), [&](const ScaleMiss& /*miss*/) { ++count; });
  return count;
}

void name_faults(TensorCheckContext& context, const TensorOptions& options,
                 const std::function<std::vector<const Tensor*>()>& neighbours,
                 Identification& found) {
  const HostEnvironment default_environment;
  const Suspect suspect{context, options, found};
  if (found.takes_on_trust || found.unexplained > 0) {
    const auto by_sign = by_signed_maximum(suspect);
    if (by_sign && by_sign->mismatches == 0 && found.mismatches == 0) {
      found.claim = by_sign->claim;
      found.claim.basis = TensorClaim::Basis::stored;
      found.takes_on_trust = false;
      found.mismatches = found.unexplained = context.layout.own_tile_count();
    }
    if (by_sign) adopt({{by_sign->models.front(), by_sign->unexplained}}, found);
  }
  if (found.mismatches == 0) return;

  if (2 * found.unexplained > found.mismatches) {
    found.models = {found.claim.describe(context.layout)};
    found.unexplained = found.mismatches;
  }
  for (const auto test :
       {test_least_scale, test_zeros, test_tensor_scale, test_zero_scales, test_nan_scales,
        test_other_recipes, test_finite_scales, test_scale_relations, test_missing_scales,
        test_element_order, test_dropped_lanes}) {
    if (found.unexplained > 0) adopt(test(suspect), found);
  }
  if (8 * found.unexplained > context.layout.own_count())
    adopt(test_other_originals(suspect, neighbours()), found);
  if (!found.models.front().faults.empty()) found.advice = {};
}

}  // namespace halfulp::tensors
