#include "api/quantizers.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "file_options.hpp"
#include "format/block_names.hpp"
#include "model/array_tensor.hpp"
#include "probe_entries.hpp"
#include "quantizer_options.hpp"
#include "quantizer_results.hpp"
#include "quantizer_subject.hpp"
#include "reports/safetensors.hpp"
#include "support/ordering.hpp"
#include "tensor_judge.hpp"

namespace halfulp::api {
namespace {

using tensors::ProbeTensor;
using tensors::QuantizerClaim;

Cover cover_for(const QuantizerRequest& request, const QuantizerClaim& claim) {
  const Cover cover = request.cover.value_or(Cover::edges);
  if (cover == Cover::all &&
      (claim.from.width() > 16 || !claim.options.format || claim.has_tensor_scale()))
    throw UsageError(
        message("{} needs an MX format and {} or {}, since others have too many cases; use {}",
                Option{"cover", "all"}, Option{"from", "bf16"}, Option{"from", "f16"},
                Option{"cover", "edges"}));
  return cover;
}

tensors::DirectedOptions directed_options(const QuantizerRequest& request,
                                          const QuantizerClaim& claim) {
  const ConverterSpec& spec = request.converter;
  const bool is_flat = spec.lib || is_own_quantizer(spec);
  const bool needs_rows = (claim.tile_rows == 1) == (claim.tile_columns == tensors::whole_axis);
  if (request.has_partial_blocks && needs_rows && spec.lib)
    throw UsageError(message("with these scales, {} needs a quantiser that is told the shape",
                             Option{"partial-blocks"}));
  return {request.noise_seed, request.has_partial_blocks, is_flat};
}

/// Calls a quantiser on each input, and judges what it gives under one claim.
class QuantizerSweep {
 public:
  QuantizerSweep(const QuantizerRequest& request, const QuantizerClaim& claim,
                 const Context& context)
      : request_(request), claim_(claim), context_(context) {
    const std::vector<Option> naming = request.converter.options();
    report_.sweep = {.converter = naming.empty() ? Message() : Invocation{.options = naming},
                     .cover = cover_,
                     .noise_seed = request.noise_seed};
    report_.files.emplace_back(claim_text(claim));
  }

  /// Throws ConverterFailure, after which the report has what was checked before.
  void run(const QuantizerFunction& quantizer) {
    const auto directed = directed_tensors(claim_, directed_options(request_, claim_));
    const double directed_share = cover_ == Cover::all ? 0.01 : 1;
    for (std::size_t i = 0; i < directed.size(); ++i) {
      context_.reach("sweeping", directed_share * static_cast<double>(i) /
                                     static_cast<double>(directed.size()));
      check(directed[i], quantizer);
    }
    if (cover_ != Cover::all) return;
    tensors::MaximumPairs pairs(claim_.from, claim_.tile_columns);
    while (const auto input = pairs.next()) {
      check(*input, quantizer);
      context_.reach("sweeping", directed_share + (1 - directed_share) * pairs.share_done());
    }
  }

  Report finish() {
    FileReport& file = report_.files.front();
    if (file.counts.mismatch > 0 && lacks_tensor_scale_)
      file.add_note(message(
          "the quantiser gave no tensor scale, so the rule's was assumed; if it uses none, pass {}",
          Option{"tensor-scale", "1"}));
    if (request_.converter.lib && claim_.tile_rows == 1 &&
        claim_.tile_columns == tensors::whole_axis)
      file.add_note(message("{} is not told the shape, so no long rows were tried; {} is",
                            Option{"lib"}, Option{"expr"}));
    return std::move(report_);
  }

 private:
  void check(const ProbeTensor& input, const QuantizerFunction& quantizer) {
    std::optional<QuantizerResults> results;
    QuantizerOutput output = ask(input, quantizer);
    if (request_.converter.lib || request_.converter.expr)
      output.elements = without_unwritten_padding(claim_, input.values, output.elements);
    try {
      results.emplace(claim_, input, output);
    } catch (const UsageError& error) {
      if (!request_.converter.is_foreign()) throw;
      throw ConverterFailure(error.cause());
    }
    lacks_tensor_scale_ |=
        claim_.has_tensor_scale() && !output.tensor_scale && !claim_.options.tensor_scale_value;
    // Only noise is like the weights for which a limit on the error is meant.
    tensors::TensorOptions options = claim_.options;
    if (input.probe != "noise") options.max_error = std::numeric_limits<double>::infinity();
    FileReport call("");
    judge_.judge_alone(results->layout(), options, call);
    enter_call(input.probe, results->layout(), std::move(call), report_.files.front());
  }

  [[nodiscard]] QuantizerOutput ask(const ProbeTensor& input,
                                    const QuantizerFunction& quantizer) const {
    try {
      return quantizer(call_for(claim_, input.values));
    } catch (const ConverterFailure& failure) {
      throw ConverterFailure(message("on the tensor {}, {}: {}", input.name,
                                     tensors::array_description(input.values), failure.cause()));
    }
  }

  const QuantizerRequest& request_;
  const QuantizerClaim& claim_;
  const Context& context_;
  Cover cover_ = cover_for(request_, claim_);
  Report report_;
  TensorJudge judge_{claim_.options, context_, report_};
  bool lacks_tensor_scale_ = false;
};

Invocation diagnosis_command(const QuantizerRequest& request) {
  Invocation command{"diagnose", {}, diagnosis_options(request.options)};
  if (request.cover == Cover::all) command.options.push_back({"cover", "all"});
  if (request.has_partial_blocks) command.options.push_back({"partial-blocks"});
  if (request.noise_seed != QuantizerRequest().noise_seed)
    command.options.push_back({"noise-seed", std::to_string(request.noise_seed)});
  for (const Option& option : request.converter.options()) command.options.push_back(option);
  return command;
}

/// The claims that differ from `stated` only where that is open, and that explained some probe.
std::vector<QuantizerClaim> rival_claims(const FileOptions& stated, const FileReport& file,
                                         bool is_nvfp4) {
  constexpr std::size_t most_rivals = 6;
  std::vector<QuantizerClaim> rivals;
  std::set<std::string> seen = {file.path};
  const auto add = [&](const FileOptions& options) {
    try {
      QuantizerClaim rival = quantizer_claim_of(options);
      if (rivals.size() < most_rivals && seen.insert(claim_text(rival)).second)
        rivals.push_back(std::move(rival));
    } catch (const std::invalid_argument&) {
      return;  // No options state this mixture.
    }
  };
  for (const TensorReport& tensor : file.tensors) {
    if (tensor.counts.mismatch == 0 || tensor.models.empty()) continue;
    const TensorModel& model = tensor.models.front();
    FileOptions options = stated;
    // NVFP4's recipe is the rule for its scales too.
    if (!stated.scale && !is_nvfp4 && !model.scale.empty() && model.scale != "given")
      options.scale = model.scale;
    if (!stated.recipe && !model.recipe.empty()) options.recipe = model.recipe;
    add(options);
    // NVFP4 may have no tensor scale at all.
    if (tensor.name != "noise" || stated.tensor_scale) continue;
    options.tensor_scale = "1";
    add(options);
  }
  // Its scales may be torchao's and its elements another recipe's, so no probe need name it.
  if (is_nvfp4 && !stated.recipe) {
    FileOptions options = stated;
    options.recipe = "f32-division";
    add(options);
  }
  return rivals;
}

/// A stated tensor scale has fewer probes, and so fewer mismatches. Only the noise can speak for
/// it.
bool is_nearer(const Report& challenger, const Report& holder, bool changes_tensor_scale) {
  if (!changes_tensor_scale) return challenger.totals().mismatch < holder.totals().mismatch;
  const auto on_noise = [](const Report& report) {
    return report.files.front().tensors.front().counts.mismatch;
  };
  return 4 * on_noise(challenger) < on_noise(holder);
}

}  // namespace

bool names_block_format(std::string_view name) {
  try {
    static_cast<void>(parse_block_format(name));
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

Report sweep_quantizer(const QuantizerRequest& request, const Context& context) {
  const QuantizerClaim claim = quantizer_claim_of(request.options);
  QuantizerSweep sweep(request, claim, context);
  Message failure;
  try {
    sweep.run(quantizer_for(request, claim, context.hosts));
  } catch (const ConverterFailure& error) {
    failure = error.cause();
  }
  Report report = sweep.finish();
  report.converter_failure = failure;
  if (report.sweep) report.sweep->is_complete = failure.empty();
  if (report.totals().mismatch > 0 && !request.converter.quantizer)
    report.files.front().diagnose = diagnosis_command(request);
  return report;
}

Report diagnose_quantizer(const QuantizerRequest& request, const Context& context) {
  const QuantizerClaim stated = quantizer_claim_of(request.options);
  const Cover cover = cover_for(request, stated);
  const QuantizerFunction quantizer = quantizer_for(request, stated, context.hosts);
  const auto report_under = [&](const QuantizerClaim& claim, Cover wanted) {
    QuantizerRequest covered = request;
    covered.cover = wanted;
    QuantizerSweep sweep(covered, claim, context);
    sweep.run(quantizer);
    return sweep.finish();
  };
  QuantizerClaim best = stated;
  Report report = report_under(stated, Cover::edges);
  for (const QuantizerClaim& rival :
       rival_claims(request.options, report.files.front(), stated.has_tensor_scale())) {
    if (report.totals().mismatch == 0) break;
    try {
      Report other = report_under(rival, Cover::edges);
      if (!is_nearer(other, report,
                     rival.options.tensor_scale_value != best.options.tensor_scale_value))
        continue;
      report = std::move(other);
      best = rival;
    } catch (const UsageError&) {
      continue;  // The results do not have this claim's types.
    }
  }
  if (cover == Cover::all) report = report_under(best, cover);
  // The first model is then one with the faults.
  move_to_front(report.files.front().tensors,
                [](const TensorReport& tensor) { return tensor.counts.mismatch > 0; });
  return report;
}

std::string gen_quantizer_inputs(const QuantizerRequest& request) {
  const QuantizerClaim claim = quantizer_claim_of(request.options);
  if (request.cover == Cover::all)
    throw UsageError(message("{} has too many values to write; use {}, or '{}'",
                             Option{"cover", "all"}, Option{"cover", "edges"},
                             Invocation{"sweep"}));
  std::vector<NamedArray> arrays;
  for (ProbeTensor& input :
       directed_tensors(claim, {request.noise_seed, request.has_partial_blocks}))
    arrays.push_back({std::move(input.name), std::move(input.values)});
  return safetensors_file(arrays, {{"source", "verify gen"}, {"claim", claim_text(claim)}});
}

}  // namespace halfulp::api
