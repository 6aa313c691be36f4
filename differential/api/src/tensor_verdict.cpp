#include "tensor_verdict.hpp"

#include <fmt/core.h>

#include <cmath>

namespace halfulp::api {
namespace {

using tensors::TensorCheckContext;

/// A tensor whose scales are not held to a rule must at least be about as close as the rule's.
void judge_error(TensorCheckContext& context, TensorVerdict& verdict) {
  TensorReport& report = verdict.outcome.report;
  const tensors::TensorClaim& claim = verdict.found.claim;
  const tensors::Layout& layout = context.layout;
  const bool has_free_scales =
      layout.is_scaled() &&
      (claim.trusts_scales || claim.scale.is_given() || claim.has_given_tensor_scale);
  const std::optional<double>& stated = verdict.reading.options.max_error;
  report.error_limit = stated;
  if (!stated && (has_free_scales || !verdict.found.advice.empty()))
    report.error_limit = exceeded_error_limit(context, verdict.outcome);
  if (!report.error_limit || report.relative_error <= *report.error_limit) return;
  // Accepting the scales would not make it pass.
  verdict.found.advice = {};
  if (!stated && (!has_free_scales || report.counts.mismatch > 0))
    return report.error_limit.reset();
  if (report.counts.mismatch == 0) ++verdict.found.unexplained;
  verdict.outcome.add({.location = {layout.parts.elements->source->name(), 0, layout.name()},
                       .claim = "from=" + report.from + ' ' + report.judged_by.keys(),
                       .reason = fmt::format(
                           "its relative error, {:.3g}, is over {:.3g}, {}", report.relative_error,
                           *report.error_limit,
                           stated ? "the stated limit" : "which is four times the exact rule's")});
}

/// A recipe may itself give NaN, as zero times an overflowed factor does. That excuses nothing.
void judge_lost_values(TensorCheckContext& context, TensorVerdict& verdict) {
  const tensors::Layout& layout = context.layout;
  TensorReport& report = verdict.outcome.report;
  if (!layout.is_scaled() || report.counts.mismatch > 0 || std::isfinite(report.relative_error) ||
      verdict.reading.options.keys.has("overflow") || layout.holder)
    return;
  tensors::Numbers& elements = context.answers.numbers(layout.element);
  tensors::Numbers& inputs = context.answers.numbers(layout.from);
  for (std::size_t index = 0; index < context.pieces.count(); ++index) {
    const tensors::Piece& piece = context.pieces.with_elements(index);
    piece.for_each_run([&](std::size_t begin, std::size_t end, std::size_t tile) {
      for (std::size_t i = begin; i < end && piece.tiles[tile].is_finite(); ++i) {
        if (std::isfinite(elements.value_of(piece.observed[i]))) continue;
        report.counts.match -= std::min<std::uint64_t>(report.counts.match, 1);
        verdict.outcome.add(
            {.location = {layout.parts.elements->source->name(), 0,
                          layout.element_name(piece.first + i)},
             .claim = "from=" + report.from + ' ' + report.judged_by.keys(),
             .input = Number::of(layout.from, inputs.bits_of(piece.values[i])),
             .observed = Number::of(layout.element, piece.observed[i]),
             .reason = "its recipe gives this, but a finite value must stay finite"});
      }
    });
  }
}

}  // namespace

TensorVerdict reach_verdict(std::span<const tensors::Layout> layouts,
                            const tensors::TensorOptions& options,
                            const tensors::FusedPeaks& fused_peaks,
                            const std::function<std::vector<const Tensor*>()>& neighbours,
                            tensors::Workers& workers) {
  constexpr std::size_t most_witnesses = 4;
  // A piece that refutes the sample's claim joins the sample.
  for (std::vector<std::uint64_t> witnesses;;) {
    TensorVerdict verdict{choose_reading(layouts, options, fused_peaks, witnesses, workers)};
    TensorCheckContext context(verdict.reading.layout, workers);
    verdict.found = std::move(verdict.reading.on_sample);
    const bool is_small = context.pieces.is_small();
    if (!is_small && verdict.found.is_first_exact_fit && witnesses.size() < most_witnesses) {
      verdict.outcome = check_tensor(context, verdict.found.claim, tensors::OnMismatch::stop);
      if (const auto& refuted_at = verdict.outcome.stopped_at) {
        witnesses.push_back(*refuted_at);
        continue;
      }
    } else {
      if (!is_small) verdict.found = identify(context, verdict.reading.options);
      name_faults(context, verdict.reading.options, neighbours, verdict.found);
      verdict.outcome = check_tensor(context, verdict.found.claim);
    }
    const std::uint64_t before = verdict.outcome.report.counts.mismatch;
    judge_lost_values(context, verdict);
    check_padding(context.layout, verdict.outcome);
    verdict.found.unexplained += verdict.outcome.report.counts.mismatch - before;
    judge_error(context, verdict);
    return verdict;
  }
}

void judge_rounding(TensorVerdict& verdict, std::size_t earlier_tests, FileReport& file) {
  tensors::TensorOutcome& outcome = verdict.outcome;
  if (!outcome.fairness) return;
  FairnessClaim claim(verdict.found.claim.rounding);
  claim.earlier_tests = earlier_tests;
  Fairness fairness = judge_fairness(*outcome.fairness, claim);
  const tensors::Layout& layout = verdict.reading.layout;
  fairness.subject = layout.name();
  std::vector<TensorModel>& models = verdict.found.models;
  const bool has_unnamed_strays = outcome.fairness->strays > 0 && verdict.found.unexplained > 0;
  if (has_unnamed_strays && !models.empty() && models.front().faults.empty())
    models.front().faults.emplace_back("not-a-neighbour");
  auto failure =
      file.add_fairness(fairness, {layout.parts.elements->source->name(), 0, layout.name()});
  if (!failure) return;
  failure->claim = "from=" + outcome.report.from + ' ' + outcome.report.judged_by.keys();
  outcome.add(*failure);
  for (TensorModel& model : models) model.faults.push_back(fairness.faults.front().name);
  if (verdict.found.fault_detail.empty())
    verdict.found.fault_detail = fairness.faults.front().detail;
}

}  // namespace halfulp::api
