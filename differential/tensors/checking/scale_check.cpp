#include "tensors/checking/scale_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "format/strings.hpp"
#include "impl/elements.hpp"
#include "observations/values.hpp"

namespace halfulp::tensors {
namespace {

Shown shown_as(const Format& format, std::uint64_t bits) {
  return {show_bits(format, bits), show_value(format, bits)};
}

double stored_form(const TensorScale& scale) { return scale.inverse.value_or(scale.value); }

Format tensor_scale_format(const Tensor& stored) {
  return stored.is_float() ? stored.format.value_or(f32) : f32;
}

}  // namespace

ScaleCheck::ScaleCheck(const Bench& bench)
    : bench_(bench), layout_(bench.layout), scales_(bench.answers.numbers(layout_.scale)) {
  if (layout_.parts.tensor_scale != nullptr) {
    add_entries_for_tensor_scale(*layout_.parts.tensor_scale);
  } else {
    const bool is_stated = layout_.block_format == nvfp4 && bench.options.tensor_scale_value;
    is_tensor_scale_derived_ = !is_stated;
    add_entries({is_stated ? bench.options.tensor_scale_value.value_or(1) : 1}, false);
  }
  Race& race = race_.emplace(
      entries_.size(), bench.pieces.count_with_tiles(),
      [this](std::size_t entry, std::size_t piece) { return trial(entries_[entry], piece); });
  for (std::size_t i = 0; i < entries_.size(); ++i) race.handicap(i, entries_[i].misses);
  best_ = judge_ = race.winner([](std::size_t /*entry*/) { return true; });
  nearest_ = {judge_};
  if (model().fault.empty()) return;

  for (std::size_t i = judge_ + 1; i < entries_.size() && race.misses(judge_) == 0; ++i) {
    const ScaleModel& other = entries_[i].model;
    const bool is_rival = other.fault.empty() || other.sound_model == model().sound_model;
    if (is_rival && race.stays_within(i, 0)) nearest_.push_back(i);
  }
  judge_ = model().sound_model;
  race.stays_within(judge_, std::numeric_limits<std::uint64_t>::max());
}

void ScaleCheck::add_entries_for_tensor_scale(const Tensor& stored) {
  const Format format = tensor_scale_format(stored);
  if (stored.bytes() != format.element_size() || (stored.format && !stored.is_float()))
    throw Unjudgeable("its tensor scale, " + stored.description() + ", is not one float");
  std::array<std::uint8_t, 8> bytes = {};
  TensorReader(stored).read(0, stored.bytes(), bytes.data());
  Numbers& numbers = bench_.answers.numbers(format);
  const double value = numbers.value_of(load_element(bytes.data(), stored.bytes(), 0));
  largest_ = bench_.pieces.largest();

  const bool is_named_inverse = contains(stored.name, "global_scale");
  for (const bool is_inverse : {is_named_inverse, !is_named_inverse}) {
    for (TensorScale derived : derived_tensor_scales(bench_, largest_, is_inverse)) {
      if (numbers.nearest(stored_form(derived)) != value && in_f32(value) != stored_form(derived))
        continue;
      if (is_inverse) {
        derived.inverse = value;
      } else {
        derived.value = value;
      }
      add_entries(derived, false);
      return;
    }
  }
  is_tensor_scale_derived_ = false;
  if (value > 0 && std::isfinite(value)) {
    add_entries(is_named_inverse ? TensorScale{in_f32(1 / value), value} : TensorScale{value},
                false);
  }
  std::set<double> blamed;
  for (const TensorScale& derived : derived_tensor_scales(bench_, largest_, is_named_inverse)) {
    if (blamed.insert(stored_form(derived)).second) add_entries(derived, true);
  }
  stored_tensor_scale_ = is_named_inverse ? TensorScale{1 / value, value} : TensorScale{value};
}

void ScaleCheck::add_entries(const TensorScale& tensor_scale, bool blames_tensor_scale) {
  const std::size_t first = entries_.size();
  if (!blames_tensor_scale) stored_tensor_scale_ = tensor_scale;
  for (ScaleModel& model : scale_models(bench_, tensor_scale)) {
    model.sound_model += first;
    entries_.push_back({.model = std::move(model),
                        .tensor_scale = tensor_scale,
                        .blames_tensor_scale = blames_tensor_scale,
                        .misses = blames_tensor_scale ? 1U : 0U});
  }
}

std::uint64_t ScaleCheck::trial(Entry& entry, std::size_t index) {
  const Piece& piece = bench_.pieces.with_tiles(index);
  std::uint64_t misses = 0;
  for (std::size_t i = 0; i < piece.tiles.size(); ++i) {
    const Tile& tile = piece.tiles[i];
    const double stored = scales_.value_of(tile.stored_scale);
    // ModelOpt lets an NVFP4 scale underflow, but nothing else gives these to a tile of numbers.
    const bool is_useless =
        tile.is_finite() && (tile.largest > 0 || entry.model.name == "given") &&
        (!std::isfinite(stored) || (stored == 0 && tile.largest > 0 && !layout_.block_format));
    std::optional<std::uint64_t> expected;
    if (const auto wanted = entry.model.wanted(tile)) {
      ++entry.judged;
      expected = scales_.bits_of(*wanted);
      if (expected == tile.stored_scale || (std::isnan(*wanted) && std::isnan(stored))) continue;
    } else if (!is_useless) {
      continue;
    }
    entry.useless += is_useless ? 1 : 0;
    if (++misses > most_failures) continue;
    const double largest =
        tile.has_infinity ? std::numeric_limits<double>::infinity() : tile.largest;
    entry.first_misses.push_back(
        {piece.first_tile + i, tile.has_nan ? std::nan("") : largest, tile.stored_scale, expected});
  }
  std::vector<Miss>& kept = entry.first_misses;
  std::sort(kept.begin(), kept.end(), [](const Miss& a, const Miss& b) { return a.tile < b.tile; });
  kept.resize(std::min(kept.size(), most_failures));
  entry.misses += misses;
  return misses;
}

bool ScaleCheck::try_rival() {
  while (race_ && next_rival_ < entries_.size()) {
    const std::size_t rival = next_rival_++;
    if (rival == best_ || !entries_[rival].model.fault.empty()) continue;
    if (!race_->stays_within(rival, entries_[best_].misses + 1) || race_->misses(rival) == 0)
      continue;
    judge_ = rival;
    nearest_ = {rival};
    return true;
  }
  return false;
}

bool ScaleCheck::may_be_given() const {
  const Entry& judge = entries_[judge_];
  return !layout_.block_format && bench_.options.scale_rule != judge.model.name &&
         judge.useless == 0 && 2 * judge.misses > judge.judged;
}

bool ScaleCheck::has_given_tensor_scale() const {
  return !is_tensor_scale_derived_ && !entries_[judge_].blames_tensor_scale;
}

std::vector<const ScaleModel*> ScaleCheck::explanations() const {
  std::vector<const ScaleModel*> models;
  models.reserve(nearest_.size());
  for (const std::size_t entry : nearest_) models.push_back(&entries_[entry].model);
  return models;
}

Shown ScaleCheck::shown_maximum(double largest) const {
  return shown_as(layout_.from, bench_.answers.numbers(layout_.from).bits_of(largest));
}

void ScaleCheck::report(const std::string& conversion, Finding& finding) const {
  const Entry& judge = entries_[judge_];
  finding.report.mismatch += judge.misses;
  if (judge.blames_tensor_scale) {
    const Tensor& stored = *layout_.parts.tensor_scale;
    Numbers& numbers = bench_.answers.numbers(tensor_scale_format(stored));
    const auto shown = [&](const TensorScale& scale) {
      return shown_as(numbers.format(), numbers.bits_of(stored_form(scale)));
    };
    finding.failures.push_back({.location = stored.location(),
                                .conversion = conversion,
                                .input = shown_maximum(largest_),
                                .observed = shown(stored_tensor_scale_),
                                .expected = shown(judge.tensor_scale),
                                .reason = "the tensor scale of " + layout_.parts.name +
                                          "; the input is its largest magnitude"});
  }
  const Tensor& stored = *layout_.parts.scales;
  for (const Miss& miss : judge.first_misses) {
    const std::uint64_t unit =
        layout_.scale_position(miss.tile) * 8 * layout_.scale.element_size() / stored.bits;
    finding.failures.push_back(
        {.location = stored.location() +
                     (stored.shape.empty() ? "" : list_text(index_at(stored.shape, unit))),
         .conversion = conversion,
         .input = shown_maximum(miss.largest),
         .observed = shown_as(layout_.scale, miss.observed),
         .expected = miss.expected ? shown_as(layout_.scale, *miss.expected) : Shown{},
         .reason = "the scale of " + layout_.tile_name(miss.tile) +
                   "; the input is their largest magnitude"});
  }
}

}  // namespace halfulp::tensors
