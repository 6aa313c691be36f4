// Tests for faults that only the directed inputs of a live quantiser can tell from damage.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "checks/tensors/scale_comparison.hpp"
#include "format/strings.hpp"
#include "tensors/allowed_recipes.hpp"
#include "tensors/general_faults.hpp"

namespace halfulp::tensors {
namespace {

using Lanes = std::set<std::size_t>;

/// What is wrong besides the block scales.
std::uint64_t misses_under_stored_scales(const Suspect& suspect) {
  const auto& expected = suspect.found.claim.expected_tensor_scale;
  ElementSearch search(suspect.context, suspect.claims_by_stored_scales());
  return search.mismatches(search.best()) +
         (expected && suspect.context.stored_tensor_scale() != *expected ? 1 : 0);
}

/// "lane 3", or "lanes 3, 16 to 31".
std::string lanes_text(const Lanes& lanes) {
  std::vector<std::string> runs;
  for (const std::size_t first : lanes) {
    if (lanes.contains(first - 1)) continue;
    std::size_t last = first;
    while (lanes.contains(last + 1)) ++last;
    runs.push_back(last == first ? std::to_string(first) : fmt::format("{} to {}", first, last));
  }
  constexpr std::size_t most_runs = 6;
  if (runs.size() > most_runs)
    return fmt::format("{} lanes, from {} to {}", lanes.size(), *lanes.begin(), *lanes.rbegin());
  return (lanes.size() == 1 ? "lane " : "lanes ") + join(runs);
}

struct LanePeak {
  Tile tile;
  std::size_t lane = 0;
};

LanePeak peak_without(std::span<const double> values, const Lanes& dropped) {
  LanePeak peak;
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    if (dropped.contains(lane)) continue;
    const double size = std::abs(values[lane]);
    if (peak.tile.is_finite() && (std::isnan(size) || size > peak.tile.largest)) peak.lane = lane;
    peak.tile.extend({std::isfinite(size) ? size : 0, 0, std::isnan(size), std::isinf(size)});
  }
  return peak;
}

/// The lanes of the maxima whose scales are wrong even when `dropped` are left out.
Lanes lanes_of_missed_maxima(const Suspect& suspect, const Lanes& dropped) {
  TensorCheckContext& context = suspect.context;
  const TensorClaim& claim = suspect.found.claim;
  Lanes missed;
  for (std::size_t index = 0; index < context.pieces.count(); ++index) {
    const Piece& piece = context.pieces.with_elements(index);
    piece.for_each_run([&](std::size_t begin, std::size_t end, std::size_t tile) {
      const LanePeak peak =
          peak_without(std::span(piece.values).subspan(begin, end - begin), dropped);
      const double stored = context.scales.value_of(piece.tiles[tile].stored_scale);
      const auto wanted = context.wanted_scale(claim.scale, claim.tensor_scale, peak.tile);
      if (wanted && context.scales.nearest(*wanted) != stored &&
          !(std::isnan(*wanted) && std::isnan(stored)))
        missed.insert(peak.lane);
    });
    if (!dropped.empty() && !missed.empty()) break;
  }
  return missed;
}

}  // namespace

Explanations test_nan_scales(const Suspect& suspect) {
  TensorCheckContext& context = suspect.context;
  const TensorClaim& claim = suspect.found.claim;
  if (!suspect.options.is_whole_claim || context.layout.parts.scales == nullptr) return {};
  std::uint64_t lost = 0;
  std::uint64_t others = 0;
  ScaleComparison comparison;
  for (std::size_t index = 0; index < context.pieces.count(); ++index) {
    comparison.add(context, claim.scale, claim.tensor_scale, context.pieces.with_tiles(index),
                   [&](const ScaleMiss& miss) {
                     const double stored = context.scales.value_of(miss.tile.stored_scale);
                     ++(miss.tile.is_finite() && !std::isfinite(stored) ? lost : others);
                   });
  }
  if (lost == 0) return {};
  return {{suspect.model_of(claim, "nan-scale"), others + misses_under_stored_scales(suspect)}};
}

Explanations test_finite_scales(const Suspect& suspect) {
  TensorCheckContext& context = suspect.context;
  const TensorClaim& claim = suspect.found.claim;
  if (!suspect.options.is_whole_claim || context.layout.parts.scales == nullptr) return {};
  const char* fault = nullptr;
  std::uint64_t others = 0;
  ScaleComparison comparison;
  const auto on_miss = [&](const ScaleMiss& miss) {
    if (miss.tile.is_finite() || !std::isfinite(context.scales.value_of(miss.tile.stored_scale))) {
      ++others;
    } else if (miss.tile.has_nan || fault == nullptr) {
      fault = miss.tile.has_nan ? "finite-scale-for-nan" : "infinity-dropped-from-max";
    }
  };
  for (std::size_t index = 0; index < context.pieces.count(); ++index)
    comparison.add(context, claim.scale, claim.tensor_scale, context.pieces.with_tiles(index),
                   on_miss);
  if (fault == nullptr) return {};
  // Under the scale that such a block should have, its elements mean nothing.
  std::vector<TensorClaim> claims = suspect.claims_by_stored_scales();
  for (TensorClaim& each : claims) each.basis = TensorClaim::Basis::expected;
  ElementSearch search(context, std::move(claims));
  return {{suspect.model_of(claim, fault), others + search.mismatches(search.best())}};
}

/// 2^-127 is subnormal in f32, so tools divide by the least normal number, or not at all.
Explanations test_least_scale(const Suspect& suspect) {
  using namespace formulas;
  TensorCheckContext& context = suspect.context;
  const Layout& layout = context.layout;
  if (!suspect.options.is_whole_claim || layout.parts.scales == nullptr || !layout.block_format ||
      layout.is_nvfp4())
    return {};
  std::uint64_t least_misses = misses_under_stored_scales(suspect);
  Explanations explanations;
  for (const auto& [divisor, text] : {std::pair{0x1p-126, "2^-126"}, {1.0, "1"}}) {
    if (least_misses == 0) break;
    std::vector<TensorClaim> claims = suspect.claims_by_stored_scales();
    for (TensorClaim& each : claims)
      each.element.divisor = replaced_up_to(scale, 0x1p-127, divisor) * layout.element_unit();
    ElementSearch search(context, std::move(claims));
    const std::uint64_t misses = search.mismatches(search.best());
    if (2 * misses >= least_misses) continue;
    least_misses = misses;
    explanations.clear();
    // The scales may have a fault of their own.
    Identification found = suspect.found;
    for (const ScaleRecipe& recipe : allowed_scale_recipes(layout, suspect.options, false)) {
      found.claim.scale = recipe;
      explanations.push_back({suspect.model_of(found.claim, "misread-least-scale"),
                              misses + Suspect{context, suspect.options, found}.wrong_scales(),
                              std::string("values were divided by ") + text});
    }
  }
  return explanations;
}

Explanations test_dropped_lanes(const Suspect& suspect) {
  const Layout& layout = suspect.context.layout;
  if (!suspect.options.is_whole_claim || layout.parts.scales == nullptr || layout.tile_rows > 1)
    return {};
  const Lanes dropped = lanes_of_missed_maxima(suspect, {});
  if (dropped.empty() || dropped.size() >= layout.tile_columns ||
      !lanes_of_missed_maxima(suspect, dropped).empty())
    return {};
  return {{suspect.model_of(suspect.found.claim, "lane-dropped-from-max"),
           misses_under_stored_scales(suspect), lanes_text(dropped)}};
}

}  // namespace halfulp::tensors
