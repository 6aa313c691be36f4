#include "report_options.hpp"
#include "shared_options.hpp"

namespace halfulp::verify {
namespace {

class ReplayCommand : public Command {
 public:
  void declare(Options& options) override {
    options.list("paths", request_.paths, "PATH",
                 "Files and folders, or - ; the default is halfulp's corpus");
    report_.declare(options);
    options.flag("--strict", request_.strict,
                 "Fail on known deviations, unchecked values and skipped data too");
    options.flag("--complete", request_.wants_complete,
                 "Fail unless everything was checked in full");
    options.list("--ignore", request_.ignore, "PATTERN",
                 "Leave out matching files, HDF5 objects and tensors; may be repeated");
    options.list("--only", request_.only, "PATTERN",
                 "Check only matching tensors; may be repeated");
    options.number("--threads", threads_, "N", "For tensors; the default is one for each core");
    declare_profile(options, request_.options);
    options.list("--provenance", request_.options.provenance, "KEY=VALUE",
                 "State a file's producer or version, to choose its profile; may be repeated");
    options.number("--tolerance", request_.tolerance, "N",
                   "Pass results up to N codes from the exact one");
    options.flag("--ignore-spare-bits", request_.options.ignores_spare_bits,
                 "Let the unused bits of outputs be anything, in pairs and TestFloat's lines");
    options.takes_block_format(request_.options.format);
    declare_file_options(options, request_.options);
    options.footer(R"(Examples:
  verify replay capture.csv --profile none
  verify replay captures --complete --ignore '*.log'
  verify replay rows.csv --from f32 --to f16 --round rtz
  verify replay quantised.safetensors --inputs original.safetensors
  verify replay fp8.npy --inputs f32.npy --to f8e4m3fn
  verify replay narrow.h5 --inputs source.h5
  h5dump weights.h5 | verify replay - --inputs weights.inputs.json)");
  }

  Status run(const api::Context& context) override {
    const ReadLog files_read;
    report_.spare(request_.paths);
    report_.spare(api::files_named_by(request_.options, context));
    request_.samples_wanted = report_.samples_wanted();
    if (threads_ == 0 || threads_ > api::most_threads)
      throw UsageError(message("{} takes a number from 1 to {}", Option{"threads"},
                               std::to_string(api::most_threads)));
    api::Context lent = context;
    lent.threads = threads_.value_or(context.threads);
    return report_.write(api::replay(request_, lent), files_read);
  }

 private:
  api::ReplayRequest request_;
  std::optional<std::uint64_t> threads_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace halfulp::verify
