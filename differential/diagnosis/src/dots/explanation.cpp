#include "dots/explanation.hpp"

#include <fmt/core.h>

#include "checks/dots/judge.hpp"
#include "halfulp/catalogue.hpp"
#include "model/values.hpp"
#include "oracle/dot.hpp"
#include "support/counts.hpp"

namespace halfulp::diagnosis {
namespace {

std::string text_of(const oracle::Value& x) {
  return show_value(f64, oracle::convert_value({decimal, f64}, x).result.bits);
}

std::string sentence_on(const oracle::GroupSum& group, const MatrixUnit& unit, const Format& to) {
  const std::string ending =
      fmt::format("{}, which rounds to {}.", text_of(group.sum), show_value(to, group.result.bits));
  if (group.products == 0) return "Adding c gives " + ending;
  const std::string cut =
      group.exponent && unit.kept_bits
          ? fmt::format(", each cut below 2^{}, which is {} bits under their largest exponent,",
                        *group.exponent - *unit.kept_bits, *unit.kept_bits)
          : "";
  return fmt::format(
      "{} and the sum so far{} give{} {}", counted(group.products, "product"), cut,
      unit.sum_bits ? fmt::format(", in {} bits after the first,", *unit.sum_bits) : "", ending);
}

}  // namespace

void explain_summing(Explanation& explanation, const Terms& terms) {
  const auto claim = DotJudge::for_keys(explanation.keys, {});
  if (!claim) return;
  const Conversion& conversion = claim->conversion;
  const oracle::Dot dot{terms.a, terms.b, terms.operands.c};
  explanation.presets.clear();
  if (!claim->unit) {
    const oracle::SumBound bound = oracle::bound_of_sum(claim->accumulator, conversion, dot);
    explanation.rules.emplace_back(fmt::format(
        "In any order, a sum in {} is at most {} below the exact result and {} above it.",
        explanation.keys.get("accumulate"), text_of({.magnitude = bound.below.error}),
        text_of({.magnitude = bound.above.error})));
    return;
  }
  const oracle::UnitAnswer answer = oracle::run_unit(*claim->unit, conversion, dot);
  explanation = {.keys = explanation.keys,
                 .input = explanation.input,
                 .rules = {fmt::format("The exact result would be {}.",
                                       text_of(oracle::exact_dot(conversion, dot).value))},
                 .result = Number::of(conversion.to, answer.bits)};
  for (const oracle::GroupSum& group : answer.groups)
    explanation.rules.emplace_back(sentence_on(group, *claim->unit, conversion.to));
  if (answer.doubtful_groups > 0)
    explanation.rules.emplace_back(
        "Some terms are tiny, and real units may rightly differ on those.");
}

}  // namespace halfulp::diagnosis
