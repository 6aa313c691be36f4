#include "checks/tensors/check.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <span>

#include "halfulp/blocks.hpp"
#include "halfulp/names.hpp"
#include "support/host_environment.hpp"
#include "support/parallel.hpp"
#include "tensors/extent.hpp"
#include "tensors/failures.hpp"
#include "tensors/losses.hpp"

namespace halfulp::tensors {
namespace {

/// halfulp's own quantiser, if it can follow the claim.
std::optional<Quantizer> own_quantizer(const Layout& layout, const TensorClaim& claim,
                                       const Conversion& rounding) {
  auto quantization = claim.scale.production;
  const TensorScale& t = claim.tensor_scale;
  if (!quantization || quantization->format != layout.block_format ||
      rounding.policy != satfinite || t.inverse || t.value != static_cast<float>(t.value) ||
      layout.pitch % layout.tile_columns != 0 || layout.tile_rows > 1 || layout.pooled_rows > 1 ||
      claim.element.zeros != ElementRecipe::Zeros::keep_sign ||
      (layout.is_nvfp4() ? claim.element.name != claim.scale.name
                         : claim.element.precision != ElementRecipe::Precision::exact) ||
      (layout.from != f32 && layout.from != bf16 && layout.from != f16)) {
    return std::nullopt;
  }
  quantization->from = layout.from;
  quantization->packing = Packing::bytes;
  quantization->round = rounding.round;
  quantization->random = rounding.random;
  return Quantizer(*quantization);
}

/// One thread's share of a check.
class PartCheck {
 public:
  PartCheck(const TensorCheckContext& first, std::size_t thread, const TensorClaim& claim,
            const TensorScale& loaded_scale)
      : context_(first, thread), claim_(claim), losses_(context_, claim, loaded_scale) {
    if (claim.rounding.has_unknown_bits()) elements.count_fairness_in(fairness.emplace());
  }

  /// Returns whether all of the piece is right.
  bool add(std::size_t index, bool needs_oracle) {
    const std::uint64_t earlier_scales = wrong_scales;
    if (layout_.parts.scales != nullptr) {
      scales_.add(context_, claim_.trusts_scales ? any_scale_ : claim_.scale, claim_.tensor_scale,
                  context_.pieces.with_tiles(index), [this](const ScaleMiss& miss) {
                    extent.add_scale(miss.index);
                    if (++wrong_scales <= most_failures) first_wrong_scales.push_back(miss);
                  });
    }
    const bool has_right_scales = wrong_scales == earlier_scales;
    if (!needs_oracle && elements.add_if_identical(index)) return has_right_scales;
    return elements.add_by_oracle(
               index, production(context_.pieces.with_elements(index), has_right_scales),
               [this](std::uint64_t position) { extent.add_element(position); }) == 0 &&
           has_right_scales;
  }

  Losses& losses() { return losses_; }

 private:
  /// halfulp's own code is checked along the way. A wrong scale of its Quantizer would show in the
  /// elements.
  ElementComparison::Production production(const Piece& piece, bool has_right_scales) {
    if (layout_.holder || fairness ||
        claim_.element.zeros == ElementRecipe::Zeros::positive_output ||
        (!layout_.is_scaled() && rounding_ == Conversion{layout_.from, layout_.from}))
      return {};
    return [this, &piece, has_right_scales](std::span<const double> scaled, std::uint8_t* out) {
      if (quantizer_ && (has_right_scales || claim_.basis != TensorClaim::Basis::stored)) {
        std::vector<std::uint8_t> scales(quantizer_->scale_bytes(piece.count));
        quantizer_->quantize(piece.inputs.data(), piece.count, scales.data(), out,
                             static_cast<float>(claim_.tensor_scale.value), piece.first);
      } else {
        context_.answers.converter(rounding_).convert(
            scaled.empty() ? static_cast<const void*>(piece.inputs.data()) : scaled.data(), out,
            piece.count, piece.first);
      }
    };
  }

  TensorCheckContext context_;
  const TensorClaim& claim_;
  const Layout& layout_ = context_.layout;
  Conversion rounding_ = claim_.rounding.resolve();
  std::optional<Quantizer> quantizer_ = own_quantizer(layout_, claim_, rounding_);
  ScaleRecipe any_scale_;
  ScaleComparison scales_;
  Losses losses_;

 public:
  ElementComparison elements{context_, claim_};
  Extent extent{layout_};
  std::optional<FairnessTally> fairness;
  std::uint64_t wrong_scales = 0;
  std::vector<ScaleMiss> first_wrong_scales;
};

/// Consecutive pieces that one thread takes. Sums are kept apart for each, so that the result does
/// not depend on the number of threads.
struct Task {
  std::size_t first;
  std::size_t end;
  LossSums sums = {};
  std::size_t worst_piece = 0;

  void add(const LossSums& more, std::size_t piece) {
    if (more.largest_error > sums.largest_error) worst_piece = piece;
    sums = {sums.squared_errors + more.squared_errors, sums.squared_values + more.squared_values,
            std::max(sums.largest_error, more.largest_error), sums.clipped + more.clipped,
            sums.zeroed + more.zeroed};
  }
};

/// A task takes whole bands unless they are large, so that threads seldom wait for one survey.
std::vector<Task> tasks_for(const PieceGrid& grid) {
  constexpr std::size_t usual_pieces = 16;
  constexpr std::size_t most_pieces = 256;
  std::vector<Task> tasks;
  for (std::size_t first = 0; first < grid.count(); first = tasks.back().end) {
    const std::size_t end = std::min(first + usual_pieces, grid.count());
    const std::size_t band_end = grid.has_bands() ? grid.band_of(end - 1).second : end;
    tasks.push_back({first, band_end - first <= most_pieces ? band_end : end});
  }
  return tasks;
}

class TensorCheck {
 public:
  TensorCheck(TensorCheckContext& context, const TensorClaim& claim)
      : context_(context), claim_(claim), parts_(context.workers.threads()) {}

  TensorOutcome run(OnMismatch on_mismatch) {
    check_tensor_scale();
    const PieceGrid& grid = context_.pieces.grid();
    std::vector<Task> tasks = tasks_for(grid);
    std::atomic<std::size_t> stop = grid.count();
    for_each_index(tasks.size(), parts_.size(), [&](std::size_t thread, std::size_t index) {
      Task& task = tasks[index];
      for (std::size_t piece = task.first; piece < std::min(task.end, stop.load()); ++piece) {
        const bool is_right = part(thread).add(piece, is_for_oracle(piece));
        task.add(part(thread).losses().of_piece(piece), piece);
        if (is_right || on_mismatch == OnMismatch::go_on) continue;
        for (std::size_t seen = stop; piece < seen && !stop.compare_exchange_weak(seen, piece);) {
        }
      }
    });
    if (stop < grid.count()) {
      const PieceGrid::Area area = grid.area_of(stop);
      return {.stopped_at =
                  area.row * layout_.columns + std::min(area.column, layout_.columns - 1)};
    }
    gather_mismatches();
    gather_losses(tasks);
    return std::move(outcome_);
  }

 private:
  PartCheck& part(std::size_t thread) {
    if (!parts_[thread])
      parts_[thread] = std::make_unique<PartCheck>(context_, thread, claim_, loaded_scale_);
    return *parts_[thread];
  }

  /// One piece in each stretch of so many, drawn from a seed that the tensor's size gives.
  [[nodiscard]] bool is_for_oracle(std::size_t piece) const {
    const std::size_t stretch = std::min<std::size_t>(context_.pieces.grid().count(), 512);
    return context_.pieces.is_small() ||
           fingerprint_of(layout_.own_count() + piece / stretch) % stretch == piece % stretch;
  }

  void check_tensor_scale() {
    if (!claim_.expected_tensor_scale) return;
    const double value = context_.stored_tensor_scale();
    loaded_scale_ =
        claim_.tensor_scale.inverse ? TensorScale{.inverse = value} : TensorScale{value};
    if (value == claim_.expected_tensor_scale) return;
    outcome_.add(wrong_tensor_scale(context_, value, *claim_.expected_tensor_scale));
    report_.extent = "the tensor scale";
  }

  void gather_mismatches() {
    ElementComparison::Tally elements;
    Extent extent(layout_);
    std::vector<ScaleMiss> scales;
    for (const auto& each : parts_) {
      if (!each) continue;
      elements.add(each->elements.tally());
      extent.add(each->extent);
      if (const auto& fairness = each->fairness) {
        if (!outcome_.fairness) outcome_.fairness = std::make_shared<FairnessTally>();
        *outcome_.fairness += *fairness;
      }
      report_.counts.mismatch += each->wrong_scales;
      scales.insert(scales.end(), each->first_wrong_scales.begin(), each->first_wrong_scales.end());
    }
    std::ranges::sort(scales, {}, &ScaleMiss::index);
    for (const ScaleMiss& miss : std::span(scales).first(std::min(scales.size(), most_failures)))
      outcome_.failures.push_back(wrong_scale(context_, miss));
    const Conversion rounding = claim_.rounding.resolve();
    for (const auto& [position, miss] : elements.first_misses) {
      Failure& failure =
          outcome_.failures.emplace_back(wrong_element(layout_, rounding, position, miss));
      if (outcome_.fairness)
        failure.reason.insert(
            0, failure.reason.empty() ? "it is not a neighbour" : "it is not a neighbour; ");
    }
    for (Failure& failure : outcome_.failures) {
      failure.claim = "from=" + report_.from + ' ' + report_.judged_by.keys();
      if (outcome_.fairness) failure.conversion.reset();
    }
    report_.counts += elements.counts;
    outcome_.largest_distance = elements.largest_distance;
    if (const std::string text = extent.text(); !text.empty())
      report_.extent += (report_.extent.empty() ? "" : ", and ") + text;
  }

  void gather_losses(const std::vector<Task>& tasks) {
    Task all{};
    for (const Task& task : tasks) all.add(task.sums, task.worst_piece);
    report_.clipped = all.sums.clipped;
    report_.zeroed = all.sums.zeroed;
    outcome_.squared_errors = all.sums.squared_errors;
    outcome_.squared_values = all.sums.squared_values;
    const double ratio = std::sqrt(all.sums.squared_errors / all.sums.squared_values);
    if (all.sums.squared_errors != 0)
      report_.relative_error = std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
    if (all.sums.largest_error == 0) return;
    std::uint64_t position = 0;
    report_.largest_error =
        part(0).losses().exactly_of_piece(all.worst_piece, position).largest_error;
    report_.largest_error_at = layout_.element_name(position);
  }

  TensorCheckContext& context_;
  const TensorClaim& claim_;
  const Layout& layout_ = context_.layout;
  TensorScale loaded_scale_ = claim_.tensor_scale;  // As a loader would read it.
  std::vector<std::unique_ptr<PartCheck>> parts_;   // By thread.
  TensorOutcome outcome_{{.name = layout_.name(),
                          .from = format_name(layout_.from),
                          .layout = layout_.description(),
                          .values = layout_.own_count(),
                          .scales = layout_.parts.scales != nullptr ? layout_.own_tile_count() : 0,
                          .judged_by = claim_.describe(layout_),
                          .departure = claim_.departure()}};
  TensorReport& report_ = outcome_.report;
};

}  // namespace

void TensorOutcome::add(const Failure& mismatch) {
  ++report.counts.mismatch;
  if (failures.size() < most_failures) failures.push_back(mismatch);
}

TensorOutcome check_tensor(TensorCheckContext& context, const TensorClaim& claim,
                           OnMismatch on_mismatch) {
  const HostEnvironment default_environment;
  context.pieces.use_whole();
  return TensorCheck(context, claim).run(on_mismatch);
}

}  // namespace halfulp::tensors
