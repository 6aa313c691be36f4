// The command line. CLI11 is slow to compile, so no other file includes it.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "commands.hpp"
#include "format/numeral.hpp"
#include "input/input_error.hpp"
#include "reports/writers.hpp"

namespace halfulp::verify {
namespace {

constexpr int bad_usage = static_cast<int>(Status::unusable);

constexpr const char* examples = R"(Examples:
  verify                              replay the corpus that ships with halfulp
  verify capture.csv dumps/           replay files and folders; - is standard input
  verify --strict --json a.ddl        fail on known deviations too, and report as JSON
  verify convert --to f8e4m3fn 464    round a number
  verify formats f4e2m1fn             show a format's limits and codes

With no command, verify replays, and takes --json, --strict, --profile and the other
options that 'verify replay --help' lists.

Exit status: 0 passed; 1 mismatch; 2 bad usage, unreadable input, or nothing was checked.)";

void add_conversion_keys(CLI::App& command, Keys& keys) {
  const auto add = [&](const std::string& key, const std::string& type, const std::string& help) {
    command
        .add_option_function<std::string>(
            "--" + key, [&keys, key](const std::string& value) { keys.set(key, value); }, help)
        ->type_name(type)
        ->group("Conversion");
  };
  add("from", "FORMAT", "The source; 'verify formats' lists them");
  add("to", "FORMAT", "The target");
  add("round", "MODE", "rne (default), rna, rnz, rtz, raz, rup, rdn, rto, sra, srb or src");
  add("overflow", "POLICY", "nosat (default), satfinite or satpropagate");
  add("negative", "RULE", "Into an unsigned float: nan (default) or abs");
  add("flush", "WHICH", "Subnormals: none (default), input, output or both");
  add("tininess", "WHEN", "after (default) or before rounding");
  add("integer-inexact", "yes|no", "Whether rounding into an integer raises inexact");
  add("preset", "NAME", "ptx, cuda, hip, onnx-19, onnx-24 or p3109-v4");
  add("random-bits", "N", "The bits of R in the stochastic modes");
  add("random", "R", "One R for every value");
  add("seed", "SEED", "Draw each value's R from its position");
}

void add_text_option(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                     const std::string& type, const std::string& help) {
  command
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type);
}

CLI::App* add_replay(CLI::App& app, ReplayCommand& replay) {
  CLI::App* command =
      app.add_subcommand("replay", "Check captures against the oracle (the default)");
  command
      ->add_option("paths", replay.paths,
                   "Files and folders, or - ; the default is halfulp's corpus")
      ->type_name("PATH");
  command->add_flag("--json", replay.json, "Print the report as JSON");
  command->add_flag("--strict", replay.strict, "Fail on known deviations and unchecked values too");
  add_text_option(*command, "--profile", replay.profile, "NAME|FILE|none",
                  "Use this profile, not the producer's");
  add_text_option(*command, "--tolerance", replay.tolerance, "N",
                  "Pass results up to N codes from the exact one");
  add_text_option(*command, "--inputs", replay.inputs, "FILE", "The inputs of an h5dump DDL file");
  add_text_option(*command, "--printf", replay.printf_format, "FORMAT",
                  "What h5dump -m printed with, such as %.3g");
  add_conversion_keys(*command, replay.keys);
  command->footer(R"(Examples:
  verify replay capture.csv --profile none
  verify replay rows.csv --from f32 --to f16 --round rtz
  h5dump weights.h5 | verify replay - --inputs weights.inputs.json)");
  return command;
}

CLI::App* add_convert(CLI::App& app, ConvertCommand& convert) {
  CLI::App* command =
      app.add_subcommand("convert", "Convert arguments, or lines of standard input");
  command
      ->add_option("values", convert.values,
                   "Bit patterns (0x3f800000) or numbers (1.5, -inf, 0x1.8p3)")
      ->type_name("VALUE");
  CLI::Option* bits = command->add_flag("--bits", convert.bits, "Print only each result's bits");
  command->add_flag("--exact", convert.exact, "Print every digit of each value")->excludes(bits);
  command->add_flag("--json", convert.json, "Print the results as JSON")->excludes(bits);
  command->add_option("--engine", convert.engine, "oracle (default), scalar or bulk")
      ->type_name("NAME");
  add_conversion_keys(*command, convert.keys);
  command->footer(R"(Without --from, numbers are rounded once, straight from their text.

Examples:
  verify convert --to f8e4m3fn 464 465
  verify convert --from f32 --to f16 --round rtz --bits 0x477ff000)");
  return command;
}

void add_formats(CLI::App& app, FormatsCommand& formats) {
  CLI::App* command =
      app.add_subcommand("formats", "List the formats, or one format's limits and codes");
  add_text_option(*command, "name", formats.name, "NAME", "A format or an alias");
  command->add_flag("--json", formats.json, "Print as JSON");
  command->footer("Examples:\n  verify formats\n  verify formats torch.float8_e4m3fn");
}

/// Puts the command first, or "replay" if there is none, in the reverse order that CLI11 takes.
std::vector<std::string> arrange(std::vector<std::string> words, const CLI::App& app) {
  const auto is_command = [&](const std::string& word) {
    return !app.get_subcommands([&](const CLI::App* command) { return command->check_name(word); })
                .empty();
  };
  const auto first = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return word != "--json" && word != "--strict";
  });
  if (first != words.end() && is_command(*first)) {
    std::rotate(words.begin(), first, first + 1);
  } else if (words.empty() ||
             (words[0] != "--help" && words[0] != "-h" && words[0] != "--version")) {
    words.insert(words.begin(), "replay");
  }
  // A leading space keeps -inf and -.5 from being taken for flags.
  for (std::string& word : words) {
    if (words[0] == "convert" && word.starts_with('-') && parse_numeral(word))
      word.insert(0, 1, ' ');
  }
  std::reverse(words.begin(), words.end());
  return words;
}

int run(std::vector<std::string> words) {
  CLI::App app("Check narrow floating-point conversions against an exact oracle.", "verify");
  app.set_version_flag("--version", "verify (halfulp) " HALFULP_VERSION);
  app.require_subcommand(0, 1);
  ReplayCommand replay;
  ConvertCommand convert;
  FormatsCommand formats;
  const CLI::App* replay_app = add_replay(app, replay);
  const CLI::App* convert_app = add_convert(app, convert);
  add_formats(app, formats);
  app.footer(examples);
  try {
    words = arrange(std::move(words), app);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  if (replay_app->parsed()) return replay.run();
  return convert_app->parsed() ? convert.run() : formats.run();
}

int complain(const std::string& place, const std::string& cause) {
  static_cast<void>(
      std::fputs(printable(place + ": error: " + cause).append("\n").c_str(), stderr));
  return bad_usage;
}

}  // namespace
}  // namespace halfulp::verify

int main(int argc, char** argv) {
  using halfulp::verify::complain;
  try {
    const int status = halfulp::verify::run({argv + 1, argv + argc});
    const bool is_written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    return is_written ? status : complain("verify", "cannot write to standard output");
  } catch (const halfulp::InputError& error) {
    return complain(error.location(), error.cause());
  } catch (const std::exception& error) {
    return complain("verify", error.what());
  }
}
