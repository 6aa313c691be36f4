// The only file that includes CLI11.

#include "command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "api/quantizers.hpp"
#include "format/block_names.hpp"
#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "manual/manual.hpp"
#include "whole_file.hpp"

namespace halfulp::verify {
namespace {

/// Puts the command first, in the reverse order that CLI11 takes.
std::vector<std::string> arrange(std::vector<std::string> words,
                                 std::span<const NamedCommand> commands) {
  const auto is_command = [&](const std::string& word) {
    return std::any_of(commands.begin(), commands.end(),
                       [&](const NamedCommand& command) { return word == command.name; });
  };
  const auto first = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return word != "--json" && word != "--strict" && word != "--complete";
  });
  if (first != words.end() && is_command(*first)) {
    std::rotate(words.begin(), first, first + 1);
  } else if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  } else if (words.empty() ||
             (words[0] != "--help" && words[0] != "-h" && words[0] != "--version")) {
    words.insert(words.begin(), commands.front().name);
  }
  // A leading space keeps -inf and -.5 from being taken for flags.
  for (std::string& word : words) {
    if (word.starts_with('-') && parse_numeral(word)) word.insert(0, 1, ' ');
  }
  std::reverse(words.begin(), words.end());
  return words;
}

/// CLI11's typed options are slow to compile, and every value here starts as text.
void add_text_option(CLI::App& command, const std::string& name, const std::string& type,
                     const std::string& help, const std::string& group,
                     const std::function<void(const std::string&)>& keep) {
  const CLI::callback_t take = [keep](const CLI::results_t& words) {
    keep(words.back());
    return true;
  };
  command.add_option(name, take, help)->type_name(type)->group(group);
}

manual::Usage usage_of(const CLI::App& command) {
  manual::Usage usage{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    manual::Option described{.help = option->get_description(), .group = option->get_group()};
    for (const std::string& name : option->get_snames()) described.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) described.names.push_back("--" + name);
    if (option->get_items_expected_max() > 0) described.type = option->get_type_name();
    described.repeats = option->get_expected_max() > 1;
    usage.options.push_back(std::move(described));
  }
  return usage;
}

/// Only the build uses these words, so they are no options and may change.
bool write_manuals(const CLI::App& app, std::span<const NamedCommand> commands,
                   const std::vector<std::string>& words) {
  const bool is_for_man_page = words == std::vector<std::string>{"--whole-help"};
  if (!is_for_man_page && (words.size() != 2 || words[0] != "--write-completions")) return false;
  manual::Program program{usage_of(app)};
  for (const NamedCommand& command : commands)
    program.commands.push_back(usage_of(*app.get_subcommand(command.name)));
  if (is_for_man_page) {
    fmt::print("{}", manual::whole_help(program));
    return true;
  }
  write_whole_file(words[1] + "/verify.bash", manual::bash_completion(program));
  write_whole_file(words[1] + "/verify.zsh", manual::zsh_completion(program));
  write_whole_file(words[1] + "/verify.fish", manual::fish_completion(program));
  return true;
}

}  // namespace

void Options::flag(const std::string& name, bool& value, const std::string& help) {
  command_.add_flag(name, value, help)->group(group_);
}

void Options::text(const std::string& name, std::optional<std::string>& value,
                   const std::string& type, const std::string& help) {
  const auto keep = [&value](const std::string& text) { value = text; };
  add_text_option(command_, name, type, help, group_, keep);
}

void Options::number(const std::string& name, std::optional<std::uint64_t>& value,
                     const std::string& type, const std::string& help) {
  const auto keep = [&value, name](const std::string& text) { value = parse_random(name, text); };
  add_text_option(command_, name, type, help, group_, keep);
}

void Options::list(const std::string& name, std::vector<std::string>& values,
                   const std::string& type, const std::string& help) {
  CLI::Option* option = command_.add_option(name, values, help)->type_name(type)->group(group_);
  if (name.starts_with('-')) option->allow_extra_args(false);
}

void Options::conversion_keys(Keys& keys) {
  const auto add = [&](const std::string& key, const std::string& type, const std::string& help) {
    const auto keep = [&keys, key](const std::string& value) { keys.set(key, value); };
    add_text_option(command_, "--" + key, type, help, "Conversion", keep);
  };
  add("from", "FORMAT", "The source; 'verify formats' lists them");
  const auto keep_target = [&keys, block_format = block_format_](const std::string& value) {
    if (block_format == nullptr || !api::names_block_format(value)) return keys.set("to", value);
    if (parse_block_format(block_format->value_or(value)) != parse_block_format(value))
      throw std::invalid_argument("--to and --format name different formats; keep one");
    *block_format = value;
  };
  add_text_option(
      command_, "--to", "FORMAT",
      block_format_ == nullptr ? "The target" : "The target, which may be a block format",
      "Conversion", keep_target);
  add("round", "MODE",
      "rne (default), rna, rnz, rtz, raz, rup, rdn, rto, sra, srb, src or stochastic");
  add("overflow", "POLICY", "nosat (default), satfinite or satpropagate");
  add("negative", "RULE", "Into an unsigned float: nan (default) or abs");
  add("flush", "WHICH", "Subnormals: none (default), input, output or both");
  add("tininess", "WHEN", "Relative to rounding: after (default) or before");
  add("integer-inexact", "yes|no", "Whether rounding into an integer raises inexact");
  add("preset", "NAME", join(preset_names()));
  add("random-bits", "N", "The bits of R in the stochastic modes");
  add("random", "R", "One R for every value");
  add("seed", "SEED", "Draw each value's R from its position");
}

void Options::excludes(const std::string& name, const std::string& other) {
  command_.get_option(name)->excludes(command_.get_option(other));
}

void Options::footer(const std::string& text) { command_.footer(text); }

Status run_command_line(std::span<const NamedCommand> commands, const char* footer,
                        std::vector<std::string> words, const api::Context& context) {
  CLI::App app("Check narrow floating-point conversions against an exact oracle.", "verify");
  app.set_version_flag("--version", "verify (halfulp) " HALFULP_VERSION);
  app.require_subcommand(1);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // It would run the examples together as one paragraph.
  app.get_formatter()->enable_footer_formatting(false);
#endif
  std::vector<std::unique_ptr<Command>> made;
  for (const NamedCommand& command : commands) {
    Options options(*app.add_subcommand(command.name, command.summary));
    made.emplace_back(command.make())->declare(options);
  }
  app.footer(footer);
  if (write_manuals(app, commands, words)) return Status::passed;
  try {
    words = arrange(std::move(words), commands);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Status::passed : Status::unusable;
  }
  std::size_t chosen = 0;
  while (!app.got_subcommand(commands[chosen].name)) ++chosen;
  return made[chosen]->run(context);
}

}  // namespace halfulp::verify
