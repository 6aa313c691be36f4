#pragma once

// What a command of verify is. CLI11 is slow to compile, so it stays behind Options.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/context.hpp"
#include "flag_spelling.hpp"
#include "format/keys.hpp"
#include "model/report.hpp"

namespace CLI {
class App;
}

namespace halfulp::verify {

/// Declares one command's options. A name without dashes is positional.
class Options {
 public:
  explicit Options(CLI::App& command) : command_(command) {}

  /// The heading in --help of the options that are declared after this.
  void group(const std::string& title) { group_ = title; }

  void flag(const std::string& name, bool& value, const std::string& help);
  void text(const std::string& name, std::optional<std::string>& value, const std::string& type,
            const std::string& help);
  /// Decimal, or hex after 0x.
  void number(const std::string& name, std::optional<std::uint64_t>& value, const std::string& type,
              const std::string& help);
  /// Any number of positional words, or an option that may be repeated.
  void list(const std::string& name, std::vector<std::string>& values, const std::string& type,
            const std::string& help);
  void conversion_keys(Keys& keys);
  /// Lets the --to that is declared after this name a block format, which then goes to `format`.
  void takes_block_format(std::optional<std::string>& format) { block_format_ = &format; }

  void excludes(const std::string& name, const std::string& other);
  void footer(const std::string& text);

 private:
  CLI::App& command_;
  std::string group_ = "Options";
  std::optional<std::string>* block_format_ = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Options& options) = 0;

  /// Throws for bad usage.
  virtual Status run(const api::Context& context) = 0;
};

std::unique_ptr<Command> replay_command();
std::unique_ptr<Command> add_command();
std::unique_ptr<Command> sweep_command();
std::unique_ptr<Command> merge_command();
std::unique_ptr<Command> gen_command();
std::unique_ptr<Command> diagnose_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> quantize_command();
std::unique_ptr<Command> formats_command();

}  // namespace halfulp::verify
