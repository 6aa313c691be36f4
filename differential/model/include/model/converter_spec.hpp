#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "model/quantizer.hpp"
#include "model/subject.hpp"
#include "model/wiring.hpp"

namespace halfulp {

/// Names a converter under test. At most one way to reach it is set; with none, it is halfulp's
/// own.
struct ConverterSpec {
  std::optional<std::string> engine;  ///< Of halfulp's own: bulk or scalar.
  std::optional<std::string> lib;
  std::optional<std::string> symbol;
  std::optional<std::string> cmd;
  std::optional<std::string> text_cmd;
  std::optional<std::string> serve_cmd;
  std::optional<std::string> expr;
  std::vector<std::string> includes;
  std::optional<std::string> cxxflags;
  std::optional<std::string> python;
  std::vector<std::string> imports;
  BufferFunction function;  ///< In this process. Several threads may call it at once.
  RangeFunction range;      ///< If it is set, it stands in for `function` on consecutive inputs.
  /// How many consecutive inputs `function` is given at once. More spread the cost of a call, and
  /// fewer stay in the cache.
  std::size_t function_batch = 1 << 16;
  QuantizerFunction quantizer;  ///< In this process.
  Wiring wiring;
  /// Stands in for `function` if there are lanes, supplied R or the operands of an operation.
  WiredFunction wired_function;
  DotFunction dot;                      ///< In this process. Several threads may call it at once.
  std::optional<std::uint64_t> length;  ///< Of each dot product.
  /// How long another process may go without a sign of progress.
  std::chrono::seconds timeout{10};

  [[nodiscard]] bool is_command() const { return cmd || text_cmd || serve_cmd; }
  /// Whether it runs in another process.
  [[nodiscard]] bool is_foreign() const { return lib || is_command() || expr || python; }
  /// Whether it is the caller's own, in this process.
  [[nodiscard]] bool is_function() const { return function || wired_function || dot; }
  /// Those that name it.
  [[nodiscard]] std::vector<Option> options() const {
    std::vector<Option> all = {{"engine", engine},     {"lib", lib},
                               {"symbol", symbol},     {"cmd", cmd},
                               {"text-cmd", text_cmd}, {"serve-cmd", serve_cmd}};
    for (const std::string& header : includes) all.push_back({"include", header});
    all.insert(all.end(), {{"cxxflags", cxxflags}, {"expr", expr}});
    for (const std::string& module : imports) all.push_back({"import", module});
    all.push_back({"python", python});
    if (length) all.push_back({"length", std::to_string(*length)});
    std::erase_if(all, [](const Option& option) { return !option.value; });
    for (const Option& option : wiring.options()) all.push_back(option);
    return all;
  }
};

/// What a front end provides for running foreign converters.
struct Hosts {
  /// A command that gives the arguments that are added to it to api::serve_library().
  std::vector<std::string> library_host;
  std::string python = "python3";
  Spelling spelling = plain_spelling;  ///< For the messages of compilers and interpreters.
};

}  // namespace halfulp
