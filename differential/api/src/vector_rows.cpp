#include "vector_rows.hpp"

#include <set>

#include "checks/dots/judge.hpp"
#include "checks/random_edges.hpp"
#include "model/comparison.hpp"

namespace halfulp::api {
namespace {

/// A mask cannot say "any payload but 0", so it keeps the quiet bit, which shuts out infinity.
std::uint64_t free_bits_of(const Keys& keys, const Format& to, const oracle::Answer& answer) {
  if (is_left_open(keys, answer.open_case)) return detail::used_bits(to);
  if (!detail::is_nan(to, answer.result.bits) || to.nan == NanEncoding::neg_zero) return 0;
  const std::uint64_t payload =
      to.nan == NanEncoding::ieee ? detail::ones(to.mantissa_bits - 1) << to.padding_bits : 0;
  return detail::sign_bit(to) | payload;
}

}  // namespace

std::vector<TestVector> vector_rows(const Keys& keys, std::span<const std::uint64_t> inputs,
                                    bool adds_random_edges) {
  const Conversion conversion = keys.resolve();
  std::vector<TestVector> rows;
  const auto add = [&](std::uint64_t input, std::optional<std::uint64_t> random) {
    const oracle::Answer answer = ask_oracle(conversion, {input, rows.size(), random});
    rows.push_back({.input = input,
                    .result = answer.result,
                    .index = rows.size(),
                    .random = random,
                    .free_bits = free_bits_of(keys, conversion.to, answer)});
  };
  for (const std::uint64_t input : inputs) add(input, std::nullopt);
  if (!adds_random_edges || !conversion.random.seeded) return rows;
  const RandomEdges edges(conversion);
  for (const std::uint64_t input : inputs) {
    const auto values = edges.of(input);
    for (const std::uint64_t random : std::set(values.begin(), values.end())) add(input, random);
  }
  return rows;
}

std::vector<TestVector> vector_rows(const Keys& keys, std::vector<Terms> cases) {
  if (keys.has("accumulate"))
    throw UsageError(
        message("{} allows many results, and a vector has one; leave it out, or give {}",
                Option{"accumulate"}, Option{"unit"}));
  const Conversion conversion = keys.resolve();
  const auto unit = DotJudge::for_keys(keys, {});
  std::vector<TestVector> rows;
  rows.reserve(cases.size());
  for (Terms& each : cases) {
    const auto terms = std::make_shared<const Terms>(std::move(each));
    const Observation asked{.input = terms.get(), .index = rows.size()};
    const oracle::Answer answer =
        unit ? oracle::Answer{unit->judge(asked).expected.value_or(Result{})}
             : ask_oracle(conversion, asked.operand());
    rows.push_back({.result = answer.result,
                    .index = asked.index,
                    .free_bits = free_bits_of(keys, conversion.to, answer),
                    .terms = terms});
  }
  return rows;
}

}  // namespace halfulp::api
