#include <memory>
#include <stdexcept>

#include "api/sweeps.hpp"
#include "quantizer_options.hpp"
#include "report_options.hpp"
#include "reports/vectors.hpp"
#include "shared_options.hpp"

namespace halfulp::verify {
namespace {

/// A job scheduler may allow fewer cores than the machine has.
class SweepCommand : public Command {
 public:
  void declare(Options& options) override {
    options.flag("--all", request_.all,
                 "Sweep halfulp's own converter from f32 to every narrower format, in every "
                 "deterministic mode and overflow policy");
    options.text("--cover", cover_, "all|edges",
                 "Every input (the default for up to 32 bits of them in all), or directed ones");
    options.text("--shard", shard_, "I/N",
                 "Take one of N parts; 'verify merge' joins their reports");
    options.number("--noise-seed", noise_seed_, "SEED", "For the random inputs of --cover edges");
    options.number("--threads", threads_, "N", "The default is one for each core");
    options.text("--save", save_, "FILE", "Write a capture that replays");
    report_.declare(options);
    options.flag("--complete", wants_complete_, "Fail unless the sweep is exhaustive");
    options.flag("--strict", request_.strict,
                 "Fail on known deviations and on following the host's modes too");
    options.text("--profile", request_.profile, "NAME|FILE|none",
                 "The converter's known deviations");
    options.list("--provenance", request_.provenance, "KEY=VALUE",
                 "Such as producer=hip or version=6.2, as in a capture; may be repeated");
    options.number("--tolerance", request_.tolerance, "N",
                   "Pass results up to N codes from the exact one");
    converter_.declare(options);
    declare_quantizer(options);
    options.conversion_keys(request_.keys);
    options.operation_keys(request_.keys);
    options.excludes("--save", "--all");
    options.footer(R"(Examples:
  verify sweep --from f32 --to f16 --include my_half.h --expr 'to_half(x)'
  verify sweep --from f64 --to bf16 --import ml_dtypes --python 'x.astype(ml_dtypes.bfloat16)'
  verify sweep --from f32 --to f8e4m3fn --lib ./libmine.so --symbol narrow --cover edges
  verify sweep --from bf16 --to mxfp4 --scale even --import mine --python 'mine.quantize(x)'
  verify sweep --op mul --from f16 --to f16 --lib ./libmine.so --symbol multiply
  verify sweep --all --shard 1/4 --json > 1.json)");
  }

  Status run(const api::Context& context) override {
    request_.converter = converter_.spec();
    const ConverterSpec& spec = request_.converter;
    std::vector<std::string> inputs = spec.includes;
    inputs.insert(inputs.end(), {spec.lib.value_or(""), request_.profile.value_or("")});
    report_.spare(inputs);
    report_.keep_apart_from(save_);
    refuse_to_overwrite(save_, inputs);
    if (save_ == "-")
      throw std::invalid_argument("--save needs a file, since the report has standard output");
    if (cover_) request_.cover = parse_cover(*cover_);
    if (shard_) request_.shard = Shard::parse(*shard_);
    request_.noise_seed = noise_seed_.value_or(request_.noise_seed);
    request_.threads = threads_.value_or(context.threads);
    if (api::names_quantizer(quantizer_.options)) return run_quantizer(context);
    refuse_quantizer_flags(quantizer_);
    request_.samples_wanted = report_.samples_wanted();
    request_.keeps_capture = save_.has_value();

    const ReadLog files_read;
    auto [report, capture] = api::sweep(request_, context);
    if (spec.is_foreign())
      capture.setting.provenance.try_emplace("source",
                                             as_flags(Invocation{"sweep", {}, spec.options()}));
    const Status saving =
        save_ && !capture.rows.empty()
            ? try_to_write(*save_, write_vectors(capture.setting, capture.rows), files_read)
            : Status::passed;
    report.wants_complete = wants_complete_;
    return report_.write(report, files_read, saving);
  }

 private:
  void declare_quantizer(Options& options) {
    api::FileOptions& claim = quantizer_.options;
    options.group("Quantisers (what is left out is the exact rule)");
    options.text("--format", claim.format, "NAME", "A block format, as --to also takes");
    declare_quantizer_claim(options, claim);
    options.text("--packing", claim.packing, "ORDER",
                 "Of FP4 and FP6: low-first, high-first or bytes");
    options.text("--scale-layout", claim.scale_layout, "ORDER", "linear (default) or swizzled");
    options.text("--max-error", claim.max_error, "E",
                 "Fail if the relative RMS error on noise is above E");
    declare_partial_blocks(options, quantizer_);
    options.group("Options");
    options.takes_block_format(claim.format);
  }

  Status run_quantizer(api::Context context) {
    refuse_flags({{"all", request_.all},
                  {"shard", shard_.has_value()},
                  {"save", save_.has_value()},
                  {"profile", request_.profile.has_value()},
                  {"provenance", !request_.provenance.empty()},
                  {"tolerance", request_.tolerance.has_value()}},
                 not_for_quantizers);
    context.threads = api::checked_threads(request_.threads);
    quantizer_.options.keys = request_.keys;
    quantizer_.converter = request_.converter;
    quantizer_.cover = request_.cover;
    quantizer_.noise_seed = request_.noise_seed;
    const ReadLog files_read;
    Report report = api::sweep_quantizer(quantizer_, context);
    report.strict = request_.strict;
    report.wants_complete = wants_complete_;
    return report_.write(report, files_read);
  }

  api::SweepRequest request_;
  api::QuantizerRequest quantizer_;
  bool wants_complete_ = false;
  std::optional<std::string> cover_;
  std::optional<std::string> shard_;
  std::optional<std::string> save_;
  std::optional<std::uint64_t> noise_seed_;
  std::optional<std::uint64_t> threads_;
  ConverterOptions converter_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace halfulp::verify
