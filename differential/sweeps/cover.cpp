#include "sweeps/cover.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/names.hpp"

namespace halfulp {

Cover choose_cover(const std::optional<std::string>& text, const Format& from,
                   int widest_by_default) {
  if (!text) return from.width() <= widest_by_default ? Cover::all : Cover::edges;
  const std::string name = lower_case(*text);
  if (name == "edges") return Cover::edges;
  if (name != "all")
    throw std::invalid_argument("--cover cannot be " + quote(*text) + "; use all or edges");
  if (from.width() > widest_enumerated_source) {
    throw std::invalid_argument(
        fmt::format("{} has 2^{} inputs, which are too many to enumerate; use --cover edges",
                    format_name(from), from.width()));
  }
  return Cover::all;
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
    throw std::invalid_argument(
        fmt::format("--shard must be I/N, such as 2/8, with I from 1 to N and N at most {}, not {}",
                    most_shards, quote(text)));
  }
  return {*index == 0 ? *count : *index, *count};
}

}  // namespace halfulp
