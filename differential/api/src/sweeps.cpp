#include "api/sweeps.hpp"

#include <atomic>
#include <memory>

#include "checks/edge_operands.hpp"
#include "checks/edges.hpp"
#include "checks/sweep.hpp"
#include "conversion_to_run.hpp"
#include "file_options.hpp"
#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "readers/header.hpp"
#include "readers/profile_library.hpp"
#include "subjects/routes.hpp"
#include "vector_rows.hpp"

namespace halfulp::api {
namespace {

std::vector<Keys> built_in_conversions(const Keys& stated) {
  std::vector<Keys> all = {Keys::parse("from=f32").overridden_by(stated)};
  const auto vary = [&](std::string_view key, const std::vector<std::string_view>& values) {
    if (stated.has(key)) return;
    std::vector<Keys> varied;
    for (const Keys& keys : all) {
      for (const std::string_view value : values) varied.emplace_back(keys).set(key, value);
    }
    all = std::move(varied);
  };
  const Format from = parse_format(all[0].get("from"));
  std::vector<std::string_view> targets;
  for (const NamedFormat& row : named_formats()) {
    if (detail::is_float(row.format) && row.format.width() < from.width())
      targets.push_back(row.name);
  }
  vary("to", targets);
  vary("round", split("rne rna rnz rtz raz rup rdn rto"));
  vary("overflow", split("nosat satfinite satpropagate"));
  if (all.empty())
    throw UsageError(message("no format is narrower than {}; name one with {}", format_name(from),
                             Option{"to"}));
  return all;
}

/// A converter that does not build fails as one that does not start, so the report says so too.
SubjectFactory factory_for(const ConverterSpec& spec, const Keys& keys, const Hosts& hosts) {
  try {
    return prepare_converter(spec, operation_to_run(spec, keys), hosts);
  } catch (const ConverterFailure& failure) {
    return [failure]() -> std::unique_ptr<Subject> { throw failure; };
  }
}

/// Throws UsageError if the vectors would be too many.
Cover cover_for(const GenRequest& request, const Operation& operation) {
  constexpr int widest_by_default = 16;
  constexpr int widest = 24;
  constexpr std::uint64_t most_boundaries = 1 << 20;
  if (choose_cover(request.cover, operation, widest_by_default) == Cover::all) {
    if (operand_bits(operation) <= widest) return Cover::all;
    throw UsageError(message("2^{} vectors are too many to write; use {}, or '{}'",
                             std::to_string(operand_bits(operation)), Option{"cover", "edges"},
                             Invocation{"sweep"}));
  }
  if (request.boundaries > most_boundaries)
    throw UsageError(
        message("{} can be at most {}", Option{"boundaries"}, std::to_string(most_boundaries)));
  return Cover::edges;
}

std::vector<Terms> operands_for(const GenRequest& request, const Operation& operation,
                                std::size_t length) {
  if (cover_for(request, operation) == Cover::all) return all_operands(operation);
  return edge_operands(operation, {8 * request.boundaries, request.noise_seed, length});
}

std::vector<std::uint64_t> inputs_for(const GenRequest& request, const Conversion& conversion) {
  if (cover_for(request, {Op::convert, conversion}) == Cover::all)
    return all_inputs(conversion.from);
  const std::uint64_t boundaries = request.boundaries;
  return edge_inputs(conversion, {.boundaries = boundaries,
                                  .sticky_boundaries = boundaries / 128,
                                  .noise = boundaries,
                                  .seed = request.noise_seed});
}

void note_own_reference(const SweepRequest& request, Cover cover, Report& report) {
  const ConverterSpec& spec = request.converter;
  if (request.keys.op() == Op::convert || cover != Cover::all || spec.is_foreign() ||
      spec.is_function() || spec.engine == "scalar" ||
      operand_bits(request.keys.operation()) <= most_bits_compared_with_scalar)
    return;
  report.files.back().add_note(
      message("the bulk engine is what results are compared with, so only the oracle's sample "
              "tests it here; {} compares it with the other engine in full",
              Option{"engine", "scalar"}));
}

}  // namespace

SweepOutcome sweep(const SweepRequest& request, const Context& context) {
  const ConverterSpec& spec = request.converter;
  if (request.all && (spec.is_foreign() || spec.is_function()))
    throw UsageError(message("{} sweeps halfulp's own converter; give another its {} and {}",
                             Option{"all"}, Option{"from"}, Option{"to"}));
  if (request.all && request.keys.op() != Op::convert)
    throw UsageError(message("{} sweeps only conversions; give an operation its {} and {}",
                             Option{"all"}, Option{"from"}, Option{"to"}));
  const std::size_t threads = checked_threads(request.threads);
  const std::vector<Keys> conversions =
      request.all ? built_in_conversions(request.keys)
                  : std::vector{spec.wiring.with_source_of_random(request.keys)};
  Vectors capture{{.provenance = parse_provenance(request.provenance)}};
  Provenance& provenance = capture.setting.provenance;
  ProfileLibrary profiles(context.profile_folder(), request.profile);
  std::atomic<double> done = 0;
  const SweepOptions options{
      .cover = choose_cover(request.cover, conversions[0].operation(),
                            // One answer to each of 2^32 inputs would be slow, and prove little.
                            request.keys.has_unknown_bits() || spec.wiring.supplies_random
                                ? 16
                                : widest_enumerated_source),
      .shard = request.shard,
      .wiring = spec.wiring,
      .length = choose_length(spec.length, request.keys.op()),
      .noise_seed = request.noise_seed,
      .threads = threads,
      .profile =
          profiles.for_producer(provenance.contains("producer") ? provenance["producer"] : ""),
      .judging = {.tolerance = request.tolerance},
      .runs_probes = !request.all,
      // halfulp's own converter has tests for its long buffers.
      .probes_long_buffers = spec.is_foreign() || spec.is_function(),
      .records_answers = spec.is_foreign(),
      .rows = request.keeps_capture ? &capture.rows : nullptr,
      .on_progress = [&](double share) {
        context.reach("sweeping", (done += share) / static_cast<double>(conversions.size()));
      }};
  // A command may well drive a device, so only the user can say where that ran.
  if (!spec.is_command()) provenance.try_emplace("origin", "host");

  const std::vector<Option> naming = spec.options();
  Report report = blank_sweep_report(naming.empty() ? Message() : Invocation{.options = naming},
                                     options, request.strict);
  report.samples_wanted = request.samples_wanted;
  if (report.sweep) {
    report.sweep->profile =
        trim(request.profile.value_or("") + ' ' + join(request.provenance, " "));
    if (options.profile != nullptr) report.sweep->profile_checksum = options.profile->checksum;
  }
  for (const Keys& keys : conversions) {
    capture.setting.keys = keys;
    halfulp::sweep(capture.setting, factory_for(spec, keys, context.hosts), options, report);
    note_own_reference(request, options.cover, report);
    if (report.files.back().counts.mismatch == 0 || spec.is_function()) continue;
    Invocation diagnose{"diagnose", {}, diagnosis_options({keys})};
    diagnose.options.insert(diagnose.options.end(), naming.begin(), naming.end());
    report.files.back().diagnose = diagnose;
  }
  return {std::move(report), std::move(capture)};
}

Vectors gen(const GenRequest& request) {
  const Keys keys =
      Wiring{.supplies_random = request.has_random}.with_source_of_random(request.keys);
  const Conversion conversion = keys.resolve();
  if (request.keys.has_unknown_bits() ||
      (request.has_random && !detail::is_stochastic(conversion.round)))
    throw UsageError(
        message("vectors need stated random bits; use {}, srb or src", Option{"round", "sra"}));
  if (conversion.from == decimal)
    throw UsageError("vectors are bit patterns, so 'from' cannot be decimal");
  const std::size_t length = choose_length(request.length, keys.op());
  return {{keys, {{"origin", "expected"}}},
          keys.op() == Op::convert
              ? vector_rows(keys, inputs_for(request, conversion), request.has_random)
              : vector_rows(keys, operands_for(request, keys.operation(), length))};
}

void serve_library(std::span<const std::string> arguments) { halfulp::serve_library(arguments); }

}  // namespace halfulp::api
