#include "model/cover.hpp"

#include "format/keys.hpp"
#include "format/strings.hpp"
#include "halfulp/names.hpp"
#include "model/cases.hpp"
#include "support/errors.hpp"

namespace halfulp {

Cover parse_cover(std::string_view text) {
  return static_cast<Cover>(choice_among("all edges", Option{"cover"}, text, "all or edges"));
}

Cover choose_cover(std::optional<Cover> stated, const Format& from, int widest_by_default) {
  if (stated == Cover::all && from.width() > widest_enumerated_source) {
    throw UsageError(message("{} has 2^{} inputs, which are too many to enumerate; use {}",
                             format_name(from), std::to_string(from.width()),
                             Option{"cover", "edges"}));
  }
  return stated.value_or(from.width() <= widest_by_default ? Cover::all : Cover::edges);
}

Cover choose_cover(std::optional<Cover> stated, const Operation& operation, int widest_by_default) {
  const auto& [op, conversion] = operation;
  if (op == Op::convert) return choose_cover(stated, conversion.from, widest_by_default);
  const int bits = operand_bits(operation);
  if (stated == Cover::all && (op == Op::dot || bits > widest_enumerated_source)) {
    throw UsageError(message("{} of {} has too many combinations of operands to enumerate; use {}",
                             op_name(op), format_name(conversion.from), Option{"cover", "edges"}));
  }
  return stated.value_or(op != Op::dot && bits <= widest_by_default ? Cover::all : Cover::edges);
}

std::size_t choose_length(std::optional<std::uint64_t> stated, Op op) {
  constexpr std::uint64_t usual = 64;
  constexpr std::uint64_t longest = 4096;
  if (stated && op != Op::dot)
    throw UsageError(message("{} applies only to {}", Option{"length"}, Option{"op", "dot"}));
  if (stated && (*stated == 0 || *stated > longest))
    throw UsageError(message("{} must be from 1 to {}", Option{"length"}, std::to_string(longest)));
  return op == Op::dot ? stated.value_or(usual) : 0;
}

std::vector<std::uint64_t> all_inputs(const Format& format) {
  std::vector<std::uint64_t> inputs(std::size_t{1} << format.width());
  for (std::size_t code = 0; code < inputs.size(); ++code)
    inputs[code] = code << format.padding_bits;
  return inputs;
}

Shard Shard::parse(std::string_view text) {
  constexpr std::uint64_t most_shards = 1 << 20;
  const std::size_t slash = text.find('/');
  const auto index = parse_unsigned(text.substr(0, slash));
  const auto count =
      slash == std::string_view::npos ? std::nullopt : parse_unsigned(text.substr(slash + 1));
  if (!index || !count || *count == 0 || *count > most_shards || *index > *count) {
    throw UsageError(
        message("{} must be I/N, such as 2/8, with I from 1 to N and N at most {}, not {}",
                Option{"shard"}, std::to_string(most_shards), quote(text)));
  }
  return {*index == 0 ? *count : *index, *count};
}

}  // namespace halfulp
