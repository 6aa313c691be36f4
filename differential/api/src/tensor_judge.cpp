#include "tensor_judge.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "readers/layouts.hpp"
#include "tensor_entries.hpp"

namespace halfulp::api {
namespace {

using tensors::Declaration;
using tensors::Layout;
using tensors::TensorCheckContext;

Location location_of(const TensorParts& parts) {
  return {parts.elements->source->name(), 0, parts.name};
}

void name_source(const Premises& premises, TensorReport& report) {
  if (!premises.declared) return;
  report.claim = ClaimSource::config;
  report.declared_in = premises.declared->source;
}

bool is_claimed_by(const tensors::TensorOptions& stated, const TensorVerdict& verdict) {
  const tensors::TensorClaim& claim = verdict.found.claim;
  const Layout& layout = verdict.reading.layout;
  return layout.is_scaled()
             ? claim.scale.name == stated.scale_rule || claim.element.is_named(stated.scale_rule) ||
                   claim.element.is_named(stated.recipe)
             : !layout.is_copy() && std::ranges::any_of(Keys::names, [&](std::string_view key) {
                 return key != "from" && stated.keys.has(key);
               });
}

void count_trusted_scales(TensorVerdict& verdict, FileReport& file) {
  if (!verdict.found.takes_on_trust) return;
  TensorReport& tensor = verdict.outcome.report;
  tensor.trusted_scales = verdict.found.claim.trusts_scales ? tensor.scales : 1;
  Message text = "scales that follow no rule were taken on trust";
  if (tensor.counts.mismatch == 0)
    text += message("; if they were tuned or shared, pass {}", Option{"scale", "given"});
  file.add_gap({Gap::Kind::scale, {file.path, 0, tensor.name}, text, tensor.trusted_scales});
  tensor.counts.unchecked += tensor.trusted_scales;
}

}  // namespace

TensorJudge::TensorJudge(const tensors::TensorOptions& options, const Context& context,
                         Report& report)
    : options_(options), context_(context), report_(report), workers_(context.threads) {
  workers_.tolerance = report.tolerance;
}

void TensorJudge::use(const tensors::TensorSet& set, const tensors::Originals& originals) {
  set_ = &set;
  originals_ = &originals;
  statements_ = std::make_unique<Statements>(options_, set, originals);
  related_ = std::make_unique<RelatedOriginals>(originals, workers_);
  precedents_ = {};
  view_of_stack_.clear();
}

void TensorJudge::judge(const TensorParts& parts, FileReport& file) {
  options_.keys.require_conversion("a tensor");
  const Tensor& stored = *parts.elements;
  const Tensor* original = tensors::find_tensor(originals_->tensors, parts.name);
  const auto fail = [&](const InputError& error) {
    file.tensors.push_back({.name = parts.name, .reason = error.cause(), .has_error = true});
    file.add_error(error);
  };
  workers_.on_progress = [this, &parts](double share) { context_.reach(parts.name, share); };
  try {
    if (original == nullptr) return judge_without_original(parts, file);
    if (original->count() == 0 && stored.count() == 0) throw tensors::Unjudgeable("it is empty");
    if (original->count() == 0 || stored.count() == 0)
      throw UsageError("its shape does not fit: " + stored.description() +
                       " cannot hold the original's " + list_text(original->shape));
    const Premises premises = statements_->premises_for(parts, *original);
    if (premises.declared && premises.cannot_be_followed() && !is_plain_cast(parts, *original))
      throw tensors::Unjudgeable(premises.declared->reason);
    std::optional<Refusal> refusal = statements_->refusal_of(parts, *original, premises);
    std::vector<Layout> layouts;
    if (!refusal) {
      layouts = layouts_for(parts, *original, premises);
      refusal = statements_->keep_declared(layouts, premises);
    }
    if (refusal) {
      enter_refused(location_of(parts), original->count(), refusal->reason, file,
                    refusal->explanation);
      return name_source(premises, file.tensors.back());
    }
    if (layouts.front().experts > 1 && layouts.size() > 1)
      layouts = {layouts.at(likeliest_for_experts(layouts, premises))};
    for (std::uint64_t expert = 0; expert < layouts.front().experts; ++expert) {
      for (Layout& layout : layouts) layout.expert = expert;
      judge_layouts(layouts, premises, file);
    }
  } catch (const tensors::Unjudgeable& reason) {
    enter_unchecked(location_of(parts), original != nullptr ? original->count() : stored.count(),
                    reason.cause(), file);
  } catch (const InputError& error) {
    fail(error);
  } catch (const std::invalid_argument& error) {
    fail({location_of(parts), cause_of(error)});
  }
}

void TensorJudge::judge_alone(const Layout& layout, const tensors::TensorOptions& options,
                              FileReport& file, std::function<void(double)> on_progress) {
  static const tensors::TensorSet no_set = {};
  static const tensors::Originals no_originals = {};
  use(no_set, no_originals);
  workers_.on_progress = std::move(on_progress);
  try {
    judge_layouts({layout}, {.options = options}, file);
  } catch (const tensors::Unjudgeable& reason) {
    throw UsageError(reason.cause());
  }
  file.tensors.back().claim = ClaimSource::flags;
}

void TensorJudge::judge_whole(FileReport& file) const {
  const std::string& source = set_->declarations.whole_model_source;
  if (!source.empty() && statements_->lacks_declared_quantisation())
    enter_refused({file.path, 0, "(all tensors)"}, 0,
                  "no tensor is quantised, though " + source + " declares that some are", file);
}

void TensorJudge::judge_without_original(const TensorParts& parts, FileReport& file) const {
  const Tensor& stored = *parts.elements;
  // This is a declaration, and no values.
  if (stored.name.ends_with("comfy_quant")) return;
  if (tensors::is_scale_without_original(stored)) {
    tensors::TensorOutcome outcome{
        {.name = parts.name, .reason = "a scale must be finite and positive"}};
    check_positive_and_finite(stored, outcome);
    outcome.report.unexplained = outcome.report.counts.mismatch;
    if (outcome.report.unexplained > 0) enter_outcome(std::move(outcome), file);
    return;
  }
  if (const auto refusal = statements_->refusal_of_stray(stored))
    return enter_refused(location_of(parts), stored.count(), refusal->reason, file);
  const auto declared =
      set_->declarations.of(parts.name.substr(0, parts.name.rfind('.') + 1) + "weight");
  const bool holds_pairs =
      parts.scales != nullptr && !stored.is_float() && stored.bits == 8 &&
      parts.scales->bits == 8 &&
      (stored.count() == 16 * parts.scales->count() || stored.count() == 8 * parts.scales->count());
  enter_unchecked(location_of(parts), stored.count() * (holds_pairs ? 2 : 1),
                  declared && declared->kind == Declaration::Kind::cannot_follow
                      ? declared->reason
                      : Message("the originals have no tensor of its name"),
                  file);
}

/// A method that halfulp cannot follow may also have changed tensors that it did not quantise.
bool TensorJudge::is_plain_cast(const TensorParts& parts, const Tensor& original) {
  if (looks_quantised(parts, original) || parts.elements->shape != original.shape) return false;
  const Layout layout = possible_layouts(parts, original, options_).front();
  TensorCheckContext context(layout, workers_);
  context.pieces.use_sample();
  const tensors::Identification found = identify(context, options_);
  // Only a change to most values is the method's. Any other is a mismatch.
  return 2 * found.mismatches < context.pieces.value_count();
}

std::vector<Layout> TensorJudge::layouts_for(const TensorParts& parts, const Tensor& original,
                                             const Premises& premises) const {
  tensors::LayoutHints hints{.is_held = premises.is_held};
  const auto views = originals_->views.find(parts.name);
  if (views == originals_->views.end())
    return possible_layouts(parts, original, premises.options, hints);
  hints.has_view_as_original = true;
  std::vector<Layout> layouts;
  // No loader reads one stack in two ways.
  std::span<const Tensor> ways = views->second.ways;
  if (const auto settled = view_of_stack_.find(views->second.stack);
      settled != view_of_stack_.end())
    ways = ways.subspan(settled->second, 1);
  for (const Tensor& view : ways) {
    try {
      for (const Layout& layout : possible_layouts(parts, view, premises.options, hints))
        layouts.push_back(layout);
    } catch (const std::invalid_argument&) {
      if (layouts.empty() && &view == &ways.back()) throw;
    }
  }
  return layouts;
}

/// All experts of a stack have one layout, so the first and the last choose it.
std::size_t TensorJudge::likeliest_for_experts(std::vector<Layout> layouts,
                                               const Premises& premises) {
  std::vector<std::uint64_t> misses(layouts.size());
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    for (const std::uint64_t expert : {std::uint64_t{0}, layouts[i].experts - 1}) {
      layouts[i].expert = expert;
      misses[i] += choose_reading({&layouts[i], 1}, premises.options, {}, {}, workers_)
                       .on_sample.unexplained;
    }
    if (misses[i] == 0) return i;
  }
  return static_cast<std::size_t>(std::ranges::min_element(misses) - misses.begin());
}

TensorVerdict TensorJudge::verdict_on(const std::vector<Layout>& layouts,
                                      const Premises& premises) {
  const Layout& first = layouts.front();
  const auto verdict_under = [&](const tensors::TensorOptions& options) {
    return reach_verdict(
        layouts, options, [this](const Layout& layout) { return related_->fused_peaks(layout); },
        [&] { return related_->neighbours_of(*first.original); }, workers_);
  };
  TensorVerdict verdict = verdict_under(premises.options);
  // A converter may repack quantised values without rounding, and so keep the first tool's scales.
  constexpr double error_of_decoding_to_bf16 = 0x1p-8;
  constexpr double lossless = 0x1p-22;
  if (verdict.outcome.report.counts.mismatch == 0 || !first.is_scaled() || options_.scale_rule ||
      !first.original->type.ends_with(tensors::decoded_type_suffix) ||
      verdict.outcome.report.relative_error > error_of_decoding_to_bf16)
    return verdict;
  tensors::TensorOptions repacked = premises.options;
  repacked.scale_rule = "given";
  repacked.recipe.reset();
  TensorVerdict other = verdict_under(repacked);
  return std::move(other.outcome.report.relative_error < lossless ? other : verdict);
}

void TensorJudge::finish() const {
  option_use_.finish(report_);
  if (!of_small_tensors_ || report_.files.empty()) return;
  FairnessClaim claim(options_.keys);
  claim.earlier_tests = report_.fairness_tests();
  Fairness together = judge_fairness(*of_small_tensors_, claim);
  // Each tensor may have started from the same seed, so only a fixed mode is sure to be a fault.
  if (together.faults.empty() || together.faults.front().name != "not-random") return;
  together.subject = "the small tensors together";
  FileReport& file = report_.files.back();
  if (const auto failure = file.add_fairness(together, {file.path, 0, together.subject})) {
    file.failures.push_back(*failure);
    ++file.counts.mismatch;
  }
}

void TensorJudge::judge_layouts(const std::vector<Layout>& layouts, const Premises& premises,
                                FileReport& file) {
  TensorVerdict verdict = verdict_on(layouts, premises);
  judge_rounding(verdict, report_.fairness_tests() + file.fairness.size(), file);
  if (verdict.outcome.fairness && !file.fairness.empty() && !file.fairness.back().is_conclusive) {
    if (!of_small_tensors_) of_small_tensors_ = std::make_unique<FairnessTally>();
    *of_small_tensors_ += *verdict.outcome.fairness;
  }
  const Layout& layout = verdict.reading.layout;
  TensorReport& report = verdict.outcome.report;
  report.models = verdict.found.models;
  report.unexplained = verdict.found.unexplained;
  report.fault_detail = verdict.found.fault_detail;
  name_source(premises, report);
  if (is_claimed_by(options_, verdict)) report.claim = ClaimSource::flags;
  for (const Message& note : verdict.found.notes) file.add_note(note);
  if (!verdict.found.advice.empty()) file.add_note(verdict.found.advice);
  if (report.counts.mismatch == 0 && !verdict.found.takes_on_trust) {
    if (const auto note = precedents_.add(layout, verdict.found.claim.scale, workers_))
      file.add_note(*note);
  }
  if (const auto views = originals_->views.find(layout.parts.name);
      views != originals_->views.end() && !views->second.stack.empty() &&
      report.counts.mismatch == 0 && verdict.outcome.squared_values > 0)
    view_of_stack_[views->second.stack] =
        static_cast<std::size_t>(layout.original - views->second.ways.data());
  if (report.counts.mismatch == 0 && std::isinf(report.relative_error) &&
      !options_.keys.has("overflow"))
    file.add_note(
        message("finite values of {} overflowed to NaN or infinity; pass {} to fail on that",
                report.name, Option{"overflow", "satfinite"}));
  count_trusted_scales(verdict, file);
  option_use_.add(options_, layout, verdict.found.claim, file);
  report_.largest_distance = std::max(report_.largest_distance, verdict.outcome.largest_distance);
  enter_outcome(std::move(verdict.outcome), file);
}

}  // namespace halfulp::api
