#include "foreign/hex_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "model/observation.hpp"

namespace halfulp {
namespace {

bool starts_like_prefix(std::string_view line) {
  return line.size() > 2 && (line.starts_with("0x") || line.starts_with("0X"));
}

/// Among results of full width with no prefix, 0x00 has an unknown second digit.
std::uint64_t read_hex_line(std::string_view line, int width, bool others_are_bare) {
  const bool has_prefix =
      starts_like_prefix(line) &&
      (std::ssize(line) != width / 4 || (!others_are_bare && parse_unsigned(line.substr(2), 16)));
  const std::string_view digits = line.substr(has_prefix ? 2 : 0);
  // In Verilog, a digit with unknown or high-impedance bits prints as x, X, z or Z.
  const bool is_undefined =
      digits.find_first_of("xXzZ") != std::string_view::npos && std::ssize(digits) <= width / 4 &&
      std::ranges::all_of(digits,
                          [](char c) { return hex_digit(c) >= 0 || contains("xXzZ", {&c, 1}); });
  if (is_undefined) return undefined_output;
  const auto bits = parse_unsigned(digits, 16);
  if (bits && *bits <= detail::ones(width)) return *bits;
  throw std::invalid_argument(
      fmt::format("wrote {}, which is not a hex number of up to {} bits", quote(line), width));
}

/// Lanes that have a digit with an x or a z in it are undefined.
void read_packed_word(std::string_view word, const CallShape& shape,
                      std::span<std::uint64_t> results) {
  const std::size_t size = shape.call_bytes(shape.output);
  const std::size_t full_digits = (shape.lanes * shape.output.bits + 3) / 4;
  std::string_view digits = word;
  // A word of full width has no prefix: its second digit is unknown.
  if (starts_like_prefix(word) && word.size() != full_digits) digits.remove_prefix(2);
  while (digits.size() > 2 * size && digits.front() == '0') digits.remove_prefix(1);
  std::vector<std::uint8_t> known(size);
  std::vector<std::uint8_t> unknown(size);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const char digit = digits[digits.size() - 1 - i];
    const int value = hex_digit(digit);
    if (i >= 2 * size || (value < 0 && !contains("xXzZ", {&digit, 1})))
      throw std::invalid_argument(fmt::format(
          "wrote {}, which is not a hex number of up to {} bits", quote(word), 8 * size));
    (value < 0 ? unknown : known)[i / 2] |=
        static_cast<std::uint8_t>((value < 0 ? 15 : value) << (i % 2 * 4));
  }
  std::vector<std::uint64_t> doubts(shape.lanes);
  shape.unpack_results(known.data(), results);
  shape.unpack_results(unknown.data(), doubts);
  for (std::size_t lane = 0; lane < shape.lanes; ++lane) {
    if (doubts[lane] != 0) results[lane] = undefined_output;
  }
}

void read_call(std::string_view line, const CallShape& shape, bool others_are_bare,
               std::span<std::uint64_t> results) {
  const auto read_element = [&](std::string_view word) {
    const std::uint64_t bits =
        read_hex_line(word, 8 * static_cast<int>(shape.output.size), others_are_bare);
    return bits == undefined_output ? bits : bits & shape.kept_bits;
  };
  if (shape.lanes == 1) {
    results[0] = read_element(line);
    return;
  }
  const auto words = split(line);
  if (words.size() == 1) {
    read_packed_word(words[0], shape, results);
    return;
  }
  if (words.size() != shape.lanes)
    throw std::invalid_argument(
        fmt::format("wrote {}, which is neither one packed word nor a word for each of {} lanes",
                    quote(line), shape.lanes));
  std::ranges::transform(words, results.begin(), read_element);
  if (shape.is_high_first) std::ranges::reverse(results);
}

}  // namespace

std::string write_hex_lines(const Operands& operands, const CallShape& shape) {
  std::string text;
  for (std::size_t first = 0; first < operands.front().size(); first += shape.lanes) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (const std::uint64_t bits : operands[i].subspan(first, shape.lanes)) {
        for (std::size_t digit = 2 * shape.inputs[i].size; digit-- > 0;)
          text.push_back("0123456789abcdef"[(bits >> (4 * digit)) & 15]);
        text.push_back(' ');
      }
    }
    text.back() = '\n';
  }
  return text;
}

std::vector<std::uint64_t> read_hex_lines(std::string_view reply, std::size_t count,
                                          const CallShape& shape) {
  const auto lines = split(reply, "\n");
  const bool has_bare_line = std::ranges::any_of(lines, [&](std::string_view line) {
    const std::string_view word = shape.lanes == 1 ? line : line.substr(0, line.find(' '));
    return word.size() == 2 * shape.output.size && !starts_like_prefix(word);
  });
  const std::size_t calls = count / shape.lanes;
  const char* unit = shape.lanes == 1 ? "inputs" : "lines of inputs";
  std::vector<std::uint64_t> elements(count);
  for (std::size_t call = 0; call < lines.size(); ++call) {
    if (call == calls) {
      throw std::invalid_argument(
          fmt::format("gave a long reply: more than {0} lines for {0} {1}", calls, unit));
    }
    read_call(lines[call], shape, has_bare_line,
              std::span(elements).subspan(call * shape.lanes, shape.lanes));
  }
  if (reply.size() > most_hex_reply_bytes(count)) {
    throw std::invalid_argument(fmt::format("gave a long reply: more than {} bytes for {} inputs",
                                            most_hex_reply_bytes(count), count));
  }
  if (lines.size() < calls) {
    throw std::invalid_argument(
        fmt::format("gave a short reply: {} lines for {} {}", lines.size(), calls, unit));
  }
  return elements;
}

}  // namespace halfulp
