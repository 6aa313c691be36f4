#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "command.hpp"
#include "converters/engine.hpp"
#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "halfulp/text.hpp"
#include "observations/values.hpp"
#include "reports/report.hpp"
#include "reports/writers.hpp"

namespace halfulp::verify {
namespace {

using Document = nlohmann::ordered_json;

Engine choose_engine(std::string_view name, const Conversion& conversion) {
  if (name == "oracle") return oracle_engine(conversion);
  if (name != "scalar" && name != "bulk")
    throw std::invalid_argument("--engine cannot be " + quote(name) +
                                "; use oracle, scalar or bulk");
  // Text has one production converter, which stands for both.
  return name == "scalar" || conversion.from == decimal ? scalar_engine(conversion)
                                                        : bulk_engine(conversion);
}

struct ConvertCommand : Command {
  std::vector<std::string> values;
  Keys keys;
  std::optional<std::string> engine;
  bool bits = false;
  bool exact = false;
  bool json = false;

  void declare(Options& options) override {
    options.list("values", values, "VALUE",
                 "Bit patterns (0x3f800000) or numbers (1.5, -inf, 0x1.8p3)");
    options.flag("--bits", bits, "Print only each result's bits");
    options.flag("--exact", exact, "Print every digit of each value");
    options.flag("--json", json, "Print the results as JSON");
    options.excludes("--exact", "--bits");
    options.excludes("--json", "--bits");
    options.text("--engine", engine, "NAME", "oracle (default), scalar or bulk");
    options.conversion_keys(keys);
    options.footer(R"(Without --from, numbers are rounded once, straight from their text.

Examples:
  verify convert --to f8e4m3fn 464 465
  verify convert --from f32 --to f16 --round rtz --bits 0x477ff000)");
  }

  Status run() override;
};

class ValueStream {
 public:
  explicit ValueStream(const ConvertCommand& command)
      : command_(command),
        conversion_(Keys::parse("from=decimal").overridden_by(command.keys).resolve()),
        engine_(choose_engine(command.engine.value_or("oracle"), conversion_)) {}

  /// `place` says where the value came from, for messages.
  void convert(const std::string& place, std::string_view text) {
    try {
      const Request request = read(place, trim(text));
      write(request, engine_.run(request));
    } catch (const std::invalid_argument& error) {
      fmt::print(stderr, "{}: error: {}\n", place, printable(error.what()));
      status_ = Status::unusable;
    }
    ++index_;
  }

  Status finish() {
    if (index_ == 0)
      throw std::invalid_argument("no values were given, as arguments or on standard input");
    if (command_.json) fmt::print("{}\n", Document{{"schema", 1}, {"results", results_}}.dump(2));
    return status_;
  }

 private:
  [[nodiscard]] Request read(const std::string& place, std::string_view text) {
    if (conversion_.from == decimal) {
      if (!command_.keys.has("from") && is_bit_pattern(text)) {
        throw std::invalid_argument(quote(text) +
                                    " is a bit pattern, so --from must name its format");
      }
      require_numeral(text);
      return {text, index_};
    }
    const SourceValue value = parse_value(conversion_.from, text);
    if (value.was_rounded && !std::exchange(has_noted_rounding_, true)) {
      fmt::print(
          stderr,
          "{}: note: {} is read as the nearest {}; use --from decimal to round it only once\n",
          place, quote(text), format_name(conversion_.from));
    }
    return {value.bits, index_};
  }

  [[nodiscard]] Shown show(const Format& format, std::uint64_t bits) const {
    return {show_bits(format, bits),
            command_.exact ? exact_text(format, bits) : show_value(format, bits)};
  }

  void write(const Request& request, const Result& result) {
    if (command_.bits) {
      fmt::print("{}\n", show_bits(conversion_.to, result.bits));
      return;
    }
    const auto* bits = std::get_if<std::uint64_t>(&request.input);
    const Shown input = bits != nullptr
                            ? show(conversion_.from, *bits)
                            : Shown{"", std::string(std::get<std::string_view>(request.input))};
    const Shown output = show(conversion_.to, result.bits);
    if (command_.json) {
      Document entry = {
          {"input", input.bits.empty() ? input.value : input.bits},
          {"input_value", bits != nullptr ? exact_text(conversion_.from, *bits) : input.value},
          {"output", output.bits},
          {"output_value", exact_text(conversion_.to, result.bits)},
          {"output_shortest", shortest_text(conversion_.to, result.bits)}};
      const std::string flags = result.flags == Flags{} ? "" : show_flags(result.flags);
      if (engine_.gives_flags) entry["flags"] = split(flags, ",");
      results_.push_back(std::move(entry));
      return;
    }
    const std::string shortest = shortest_text(conversion_.to, result.bits);
    fmt::print("{} -> {} ({}{}){}\n",
               input.bits.empty() ? printable(input.value)
                                  : fmt::format("{} ({})", input.bits, input.value),
               output.bits, output.value, shortest == output.value ? "" : ", shortest " + shortest,
               result.flags == Flags{} ? "" : "  [" + show_flags(result.flags) + "]");
  }

  const ConvertCommand& command_;
  Conversion conversion_;
  Engine engine_;
  Document results_ = Document::array();
  std::uint64_t index_ = 0;
  bool has_noted_rounding_ = false;
  Status status_ = Status::passed;
};

Status ConvertCommand::run() {
  ValueStream stream(*this);
  if (values.empty() || values == std::vector<std::string>{"-"}) {
    std::ios::sync_with_stdio(false);
    std::string line;
    for (std::size_t number = 1; std::getline(std::cin, line); ++number) {
      std::string_view text = line;
      consume(text, "\xef\xbb\xbf");
      if (!trim(text).empty()) stream.convert("<stdin>:" + std::to_string(number), text);
      // A program that waits for each answer before it asks again must not be kept waiting.
      if (std::cin.rdbuf()->in_avail() <= 0) static_cast<void>(std::fflush(stdout));
    }
  } else {
    for (std::size_t i = 0; i < values.size(); ++i)
      stream.convert("value " + std::to_string(i + 1), values[i]);
  }
  return stream.finish();
}

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace halfulp::verify
