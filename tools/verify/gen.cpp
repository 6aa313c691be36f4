
#include <cstdio>
#include <filesystem>

#include "api/sweeps.hpp"
#include "command.hpp"
#include "quantizer_options.hpp"
#include "reports/vectors.hpp"
#include "whole_file.hpp"

namespace halfulp::verify {
namespace {

class GenCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("--format", form_, "FORM", "pairs (default), testfloat, raw or readmemh");
    options.text("--part", part_, "PART",
                 "For raw and readmemh: both (default), inputs or outputs");
    options.text("--with", with_, "FIELD,...", "Further fields: random, flags and mask");
    options.text("-o,--output", output_, "FILE", "The default is standard output");
    options.text("--cover", cover_, "all|edges",
                 "The default is all up to 16 bits; all takes up to 24");
    options.number("--boundaries", boundaries_, "N",
                   "About how many codes of the target the edges surround (default 4096)");
    options.number("--noise-seed", noise_seed_, "SEED", "For the random inputs among the edges");
    options.number("--length", length_, "N", "Of each dot product (default 64)");
    options.group("Inputs for a quantiser, as a safetensors file");
    declare_quantizer_claim(options, quantizer_.options);
    declare_partial_blocks(options, quantizer_);
    options.takes_block_format(quantizer_.options.format);
    options.conversion_keys(keys_);
    options.operation_keys(keys_);
    options.footer(R"(Examples:
  verify gen --from f32 --to f8e4m3fn --overflow satfinite > vectors.csv
  verify gen --from f32 --to bf16 --format readmemh -o vectors.hex
  verify gen --from bf16 --to mxfp4 -o inputs.safetensors
  verify gen --from f16 --to f32 --format raw --part inputs | ./my_filter > outputs.bin)");
  }

  Status run(const api::Context& /*context*/) override {
    api::FileOptions& claim = quantizer_.options;
    if (form_ && !claim.format && api::names_block_format(*form_))
      claim.format = std::exchange(form_, std::nullopt);
    const std::string text = api::names_quantizer(claim) ? quantizer_inputs() : vectors();
    if (output_ && output_ != "-") {
      write_whole_file(*output_, text);
    } else {
      static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
    }
    return Status::passed;
  }

 private:
  std::string quantizer_inputs() {
    refuse_flags({{"format", form_.has_value()},
                  {"part", part_.has_value()},
                  {"with", with_.has_value()},
                  {"length", length_.has_value()},
                  {"boundaries", boundaries_.has_value()}},
                 "does not apply to a quantiser's inputs, which are a safetensors file");
    if (!output_)
      throw std::invalid_argument("a quantiser's inputs need a file, as in -o inputs.safetensors");
    if (const std::filesystem::path path = *output_;
        path.has_extension() && path.extension() != ".safetensors")
      throw std::invalid_argument("a quantiser's inputs are a safetensors file, so name it " +
                                  path.stem().string() + ".safetensors, not " +
                                  path.filename().string());
    quantizer_.options.keys = keys_;
    if (cover_) quantizer_.cover = parse_cover(*cover_);
    quantizer_.noise_seed = noise_seed_.value_or(quantizer_.noise_seed);
    return api::gen_quantizer_inputs(quantizer_);
  }

  std::string vectors() {
    refuse_quantizer_flags(quantizer_);
    const VectorLayout layout =
        VectorLayout::parse(form_.value_or("pairs"), part_.value_or("both"), with_.value_or(""));
    if (layout.form == VectorLayout::Form::testfloat)
      keys_ = Keys::parse("integer-inexact=no").overridden_by(keys_);
    api::GenRequest request{keys_};
    if (cover_) request.cover = parse_cover(*cover_);
    request.boundaries = boundaries_.value_or(request.boundaries);
    request.noise_seed = noise_seed_.value_or(request.noise_seed);
    request.length = length_;
    request.has_random = layout.has_random;
    api::Vectors vectors = api::gen(request);
    vectors.setting.provenance["source"] = "verify gen";
    return write_vectors(vectors.setting, vectors.rows, layout);
  }

  api::QuantizerRequest quantizer_;
  Keys keys_;
  std::optional<std::string> form_;
  std::optional<std::string> part_;
  std::optional<std::string> with_;
  std::optional<std::string> output_;
  std::optional<std::string> cover_;
  std::optional<std::uint64_t> boundaries_;
  std::optional<std::uint64_t> length_;
  std::optional<std::uint64_t> noise_seed_;
};

}  // namespace

std::unique_ptr<Command> gen_command() { return std::make_unique<GenCommand>(); }

}  // namespace halfulp::verify
