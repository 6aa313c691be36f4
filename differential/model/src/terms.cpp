#include "model/terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "format/keys.hpp"
#include "format/strings.hpp"
#include "model/values.hpp"
#include "support/counts.hpp"

namespace halfulp {
namespace {

using BitsReader = std::uint64_t (*)(const Format&, std::string_view);

Terms parse_dot(const Conversion& conversion, std::span<const std::string_view> texts,
                BitsReader read) {
  if (texts.size() < 2 || texts.size() > 3) {
    throw std::invalid_argument(
        fmt::format("dot takes the lists a and b, and may take c, but was given {}",
                    counted(texts.size(), "operand")));
  }
  Terms terms{Op::dot};
  for (const std::string_view word : split(texts[0], " \t\n,"))
    terms.a.push_back(read(conversion.from, word));
  for (const std::string_view word : split(texts[1], " \t\n,"))
    terms.b.push_back(read(conversion.from, word));
  if (terms.a.size() != terms.b.size() || terms.a.empty()) {
    throw std::invalid_argument(fmt::format(
        "the lists of a dot product must have one length, of at least 1, but a has {} and b has {}",
        counted(terms.a.size(), "value"), terms.b.size()));
  }
  if (texts.size() == 3) terms.operands.c = read(conversion.to, texts[2]);
  return terms;
}

Number number_of_dot(const Conversion& conversion, const Terms& terms) {
  const auto list = [&](const std::vector<std::uint64_t>& codes) {
    std::vector<std::string> words;
    words.reserve(codes.size());
    for (const std::uint64_t code : codes) words.push_back(show_bits(conversion.from, code));
    return join(words, ",");
  };
  constexpr std::size_t most_listed = 64;
  const std::uint64_t c = terms.operands.c;
  Number number{.text = fmt::format("{} + {}", show_value(conversion.to, c),
                                    counted(terms.a.size(), "product"))};
  if (terms.a.size() <= most_listed)
    number.operands = fmt::format("{} {} {}", list(terms.a), list(terms.b), show_bits(conversion.to, c));
  return number;
}

}  // namespace

Terms parse_terms(const Operation& operation, std::span<const std::string_view> texts,
                  BitsReader read) {
  const auto& [op, conversion] = operation;
  if (op == Op::dot) return parse_dot(conversion, texts, read);
  const auto count = static_cast<std::size_t>(operand_count(op));
  if (texts.size() != count) {
    throw std::invalid_argument(fmt::format("{} takes {}, but was given {}", op_name(op),
                                            counted(count, "operand"), texts.size()));
  }
  std::array<std::uint64_t, 3> bits = {};
  for (std::size_t i = 0; i < count; ++i) bits.at(i) = read(conversion.from, texts[i]);
  return {op, {bits[0], bits[1], bits[2]}};
}

Number number_of(const Conversion& conversion, const Terms& terms) {
  if (terms.op == Op::dot) return number_of_dot(conversion, terms);
  const std::array operands = {terms.operands.a, terms.operands.b, terms.operands.c};
  std::vector<std::string> bits;
  std::array<std::string, 3> values;
  for (std::size_t i = 0; std::cmp_less(i, operand_count(terms.op)); ++i) {
    bits.push_back(show_bits(conversion.from, operands.at(i)));
    values.at(i) = show_value(conversion.from, operands.at(i));
  }
  constexpr std::array<std::string_view, 7> expressions = {
      "{}", "{} + {}", "{} - {}", "{} * {}", "{} / {}", "sqrt({})", "{} * {} + {}"};
  return {.text = fmt::format(fmt::runtime(expressions.at(static_cast<std::size_t>(terms.op))),
                              values[0], values[1], values[2]),
          .operands = join(bits, " ")};
}

}  // namespace halfulp
