#include "replay/replay.hpp"

#include "command.hpp"
#include "corpus_folder.hpp"
#include "observations/printed.hpp"
#include "output/shell.hpp"
#include "report_options.hpp"
#include "tensor_flags.hpp"
#include "tensors/replayer.hpp"

namespace halfulp::verify {
namespace {

class ReplayCommand : public Command {
 public:
  void declare(Options& options) override {
    options.list("paths", paths_, "PATH",
                 "Files and folders, or - ; the default is halfulp's corpus");
    report_.declare(options);
    options.flag("--strict", replay_.strict, "Fail on known deviations and unchecked values too");
    options.text("--profile", replay_.profile, "NAME|FILE|none",
                 "Use this profile, not the producer's");
    options.number("--tolerance", replay_.judging.tolerance, "N",
                   "Pass results up to N codes from the exact one");
    options.text("--inputs", replay_.reading.inputs_path, "FILE",
                 "The originals of a tensor file, or the inputs of an h5dump DDL file");
    options.text("--printf", printf_format_, "FORMAT", "What h5dump -m printed with, such as %.3g");
    tensor_flags_.declare(options);
    options.conversion_keys(replay_.reading.overrides);
    options.footer(R"(Examples:
  verify replay capture.csv --profile none
  verify replay rows.csv --from f32 --to f16 --round rtz
  verify replay quantised.safetensors --inputs original.safetensors
  verify replay fp8.npy --inputs f32.npy --to f8e4m3fn
  h5dump weights.h5 | verify replay - --inputs weights.inputs.json)");
  }

  Status run() override {
    if (printf_format_) replay_.reading.precision = parse_printf(*printf_format_);
    if (paths_.empty()) paths_.push_back(corpus_folder().string());
    report_.spare(paths_);
    report_.spare({replay_.reading.inputs_path.value_or(""), replay_.profile.value_or("")});
    replay_.samples_wanted = report_.samples_wanted();
    tensors::TensorOptions tensor_options = tensor_flags_.options(replay_.reading);
    tensor_options.tolerance = replay_.judging.tolerance;
    tensors::TensorReplayer tensor_files(tensor_options);
    replay_.other_reader = std::bind_front(&tensors::TensorReplayer::replay, &tensor_files);
    Report report = replay(paths_, replay_);
    tensor_files.finish(report);
    for (FileReport& file : report.files) {
      if (file.counts.mismatch > 0) file.diagnose_command = diagnose_command(file.path);
      if (file.is_skipped || file.counts.checked() == 0) continue;
      if (file.tensors.empty() && !tensor_flags_.text().empty())
        file.notes.push_back("these apply only to tensor files:" + tensor_flags_.text());
      if (!file.tensors.empty() && (replay_.profile.value_or("none") != "none" || printf_format_))
        file.notes.emplace_back("--profile and --printf do not apply to tensor files");
    }
    return report_.write(report);
  }

 private:
  [[nodiscard]] std::string diagnose_command(const std::string& path) const {
    std::string command =
        "verify diagnose " +
        (path == "<stdin>" ? "-" : shell_word(path.starts_with('-') ? "./" + path : path));
    if (replay_.reading.inputs_path)
      command += " --inputs " + shell_word(*replay_.reading.inputs_path);
    if (printf_format_) command += " --printf " + shell_word(*printf_format_);
    return command + tensor_flags_.text() + key_flags(replay_.reading.overrides);
  }

  std::vector<std::string> paths_;
  std::optional<std::string> printf_format_;
  ReplayOptions replay_{.profile_folder = profile_folder()};
  ReportOptions report_;
  TensorFlags tensor_flags_;
};

}  // namespace

std::unique_ptr<Command> replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace halfulp::verify
