#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <variant>
#include <vector>

#include "api/diagnose.hpp"
#include "progress.hpp"
#include "quantizer_options.hpp"
#include "report_options.hpp"
#include "reports/diagnoses.hpp"
#include "reports/writers.hpp"
#include "shared_options.hpp"

namespace halfulp::verify {
namespace {

class DiagnoseCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("file", request_.path, "FILE",
                 "A capture, or - ; without one, a converter is asked");
    options.flag("--json", json_, "Print the diagnosis as JSON");
    options.flag("--verbose", verbose_, "Print every conversion, model and region");
    options.text("--save-profile", profile_path_, "FILE",
                 "Write a profile of the causes, with exceptions for the rest");
    options.number("--output-bits", request_.output_bits, "N",
                   "The width of a converter's results, in place of --to");
    converter_.declare(options);
    options.group("Inputs for a live quantiser");
    options.text("--cover", cover_, "all|edges", "The default is edges");
    options.number("--noise-seed", noise_seed_, "SEED", "For the random inputs among the edges");
    declare_partial_blocks(options, quantizer_);
    options.group("Options");
    options.takes_block_format(request_.options.format);
    declare_file_options(options, request_.options);
    options.footer(
        R"(Exit status: 0 every value is explained, with or without faults; 1 some are not.

Examples:
  verify diagnose capture.csv --save-profile mine.json
  verify diagnose quantised.safetensors --inputs original.safetensors
  verify diagnose --from f32 --to f16 --include my_half.h --expr 'to_half(x)'
  verify diagnose --from f32 --to mxfp4 --import mine --python 'mine.quantize(x)'
  verify diagnose --from f32 --output-bits 8 --lib ./libmine.so --symbol narrow)");
  }

  Status run(const api::Context& context) override {
    request_.converter = converter_.spec();
    request_.is_for_profile = profile_path_.has_value();
    refuse_to_overwrite(profile_path_, {request_.path.value_or("")});
    refuse_to_overwrite(profile_path_, api::files_named_by(request_.options, context));
    const ReadLog files_read;
    const auto outcome = diagnose(context);
    progress_bar().erase();
    if (const auto* tensors = std::get_if<Report>(&outcome)) {
      fmt::print(stderr, "{}", error_lines(*tensors, as_flags, Detail::brief));
      print(*tensors);
      return diagnosis::TensorFindings(*tensors).status;
    }
    const auto& findings = std::get<diagnosis::Findings>(outcome);
    for (const Remark& error : findings.errors) complain(error.location, error.text);
    if (verbose_ && !json_) {
      fmt::print("{}", diagnosis::verbose_findings_text(findings, as_flags));
    } else {
      print(findings);
    }
    return std::max(findings.status(), profile_path_
                                           ? save_profile(*profile_path_, findings, files_read)
                                           : Status::passed);
  }

 private:
  std::variant<diagnosis::Findings, Report> diagnose(const api::Context& context) {
    if (request_.path || !api::names_quantizer(request_.options)) {
      refuse_flags({{"cover", cover_.has_value()},
                    {"noise-seed", noise_seed_.has_value()},
                    {"partial-blocks", quantizer_.has_partial_blocks}},
                   "is only for a live quantiser");
      return api::diagnose(request_, context);
    }
    refuse_flags({{"save-profile", profile_path_.has_value()},
                  {"output-bits", request_.output_bits.has_value()}},
                 not_for_quantizers);
    quantizer_.options = request_.options;
    quantizer_.converter = request_.converter;
    if (cover_) quantizer_.cover = parse_cover(*cover_);
    quantizer_.noise_seed = noise_seed_.value_or(quantizer_.noise_seed);
    return api::diagnose_quantizer(quantizer_, context);
  }

  void print(const auto& findings) const {
    fmt::print("{}", json_ ? diagnosis::findings_json(findings, as_flags)
                           : diagnosis::findings_text(findings, as_flags));
  }

  static Status save_profile(const std::string& path, const diagnosis::Findings& findings,
                             const ReadLog& files_read) {
    const auto remark = [&](const std::string& words) {
      fmt::print(stderr, "{}\n", printable(path + ": " + words));
    };
    try {
      if (!findings.errors.empty()) throw std::invalid_argument("the capture has errors");
      const Status status = try_to_write(path, profile_json(findings, as_flags), files_read);
      if (status != Status::passed) return status;
      const std::vector<std::string> omissions = diagnosis::profile_omissions(findings);
      remark(omissions.empty() ? "written; pass it with --profile"
                               : "written, but what is left out will still be a mismatch");
      for (const std::string& omission : omissions) remark("left out: " + omission);
      return status;
    } catch (const std::invalid_argument& error) {
      remark(std::string("not written: ") + error.what());
      return Status::failed;
    }
  }

  api::DiagnoseRequest request_;
  api::QuantizerRequest quantizer_;
  std::optional<std::string> cover_;
  std::optional<std::uint64_t> noise_seed_;
  std::optional<std::string> profile_path_;
  bool json_ = false;
  bool verbose_ = false;
  ConverterOptions converter_;
};

}  // namespace

std::unique_ptr<Command> diagnose_command() { return std::make_unique<DiagnoseCommand>(); }

}  // namespace halfulp::verify
