#pragma once

// Reads the command line of a capture program. docs/guides/gpu.md is its manual.

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runs.hpp"

namespace halfulp::capture {

inline constexpr const char* usage_of_commands = R"( COMMAND

  runs [OPTION...] [ID...]
             write a capture of these functions, or of all: every input of a source
             of up to 32 bits, and directed inputs otherwise
    --range FIRST-LAST  sweep only these bit patterns, in hex
    --max-runs N        leave out the rest of a binade after N runs, and exit with 1 (4096)
  arithmetic [NAME...]
             write a capture of these functions of f16 and bf16 arithmetic, or of all
  matrix [NAME...]
             the same for dot products: a plain sum, and the matrix instructions
  list       write the ID of each function
  pairs      write a capture of directed inputs, for every function
  sweeps     write the arguments of verify sweep, one line a function
  filter ID  convert raw little-endian elements from standard input
  serve ID   the same in batches, each after its count, for verify sweep --serve-cmd
)";

struct Request {
  std::string command;
  std::vector<std::string> ids;
  Range range;
  /// For each binade. A right conversion has at most a quarter of this, from f32 to tf32.
  std::uint64_t most_runs = 4096;
};

template <typename Number>
bool parse_number(std::string_view text, int base, Number& number) {
  if (base == 16 && text.size() > 2 && text[0] == '0' && text[1] == 'x') text.remove_prefix(2);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size();
}

inline void set_option(Request& request, const std::string& option, const std::string& value) {
  if (option == "--range") {
    const std::size_t dash = value.find('-');
    Range& range = request.range;
    if (dash == std::string::npos || !parse_number(value.substr(0, dash), 16, range.first) ||
        !parse_number(value.substr(dash + 1), 16, range.last) || range.first > range.last) {
      throw std::invalid_argument(
          "--range needs two rising hex numbers of up to 32 bits, such as "
          "3f800000-3fffffff, not '" +
          value + "'");
    }
  } else if (option == "--max-runs") {
    if (!parse_number(value, 10, request.most_runs) || request.most_runs == 0)
      throw std::invalid_argument("--max-runs needs a positive number, not '" + value + "'");
  } else {
    throw std::invalid_argument("runs has no option " + option);
  }
}

/// `words` starts with the program's name.
inline bool has_valid_command(const std::vector<std::string>& words) {
  if (words.size() < 2) return false;
  const std::string& command = words[1];
  if (command == "filter" || command == "serve") return words.size() == 3;
  if (command == "pairs" || command == "sweeps" || command == "list") return words.size() == 2;
  return command == "runs" || command == "arithmetic" || command == "matrix";
}

inline Request read_request(const std::vector<std::string>& words) {
  Request request;
  request.command = words.at(1);
  for (std::size_t i = 2; i < words.size(); ++i) {
    if (request.command == "runs" && words[i][0] == '-') {
      set_option(request, words[i], i + 1 < words.size() ? words[i + 1] : "");
      ++i;
    } else {
      request.ids.push_back(words[i]);
    }
  }
  return request;
}

}  // namespace halfulp::capture
