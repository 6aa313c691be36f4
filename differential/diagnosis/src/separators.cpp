#include "separators.hpp"

#include <algorithm>
#include <bit>

#include "checks/edge_operands.hpp"
#include "checks/edges.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/text.hpp"
#include "support/ordering.hpp"

namespace halfulp::diagnosis {
namespace {

bool disagree(const Predictor& a, const Predictor& b, const Separator& input) {
  const oracle::Answer x = a.model().predict(input.operand, input.history);
  const oracle::Answer y = b.model().predict(input.operand, input.history);
  if (x.result.bits == y.result.bits || a.leaves_open(input.operand, x) ||
      b.leaves_open(input.operand, y))
    return false;
  return !detail::is_nan(a.model().conversion().to, x.result.bits) ||
         !detail::is_nan(b.model().conversion().to, y.result.bits);
}

/// Far from the target's range, one binade tells as much as the next, and a double has many.
bool is_remote(const Format& from, const Format& to, std::uint64_t bits) {
  constexpr int margin = 200;
  if (!detail::is_float(from)) return false;
  const auto field = static_cast<int>(detail::code_of(from, bits) >> from.mantissa_bits);
  const int binade = field - from.bias;
  return field > 1 && binade < detail::max_exponent(from) &&
         (binade < detail::min_exponent(to) - margin || binade > detail::max_exponent(to) + margin);
}

/// Plain inputs come first: those with short mantissas, and of those the ones nearest to 1.
std::tuple<int, int, int, std::uint64_t> plainness(const Format& from, std::uint64_t bits) {
  const std::uint64_t code = detail::code_of(from, bits);
  const auto field = static_cast<int>(from.exponent_bits == 0 ? 0 : code >> from.mantissa_bits);
  return {std::abs(field - from.bias) / 32, std::popcount(code & detail::ones(from.mantissa_bits)),
          std::abs(field - from.bias), bits};
}

std::vector<Terms> plain_operands_first(const Operation& operation) {
  const Format& from = operation.conversion.from;
  std::vector<Terms> cases = edge_operands(operation, {.count = 4096});
  sort_by(cases, [&](const Terms& terms) {
    const auto& [a, b, c] = terms.operands;
    const int count = operand_count(terms.op);
    return std::max({plainness(from, a), plainness(from, count > 1 ? b : a),
                     plainness(from, count > 2 ? c : a)});
  });
  return cases;
}

}  // namespace

Operand SeparatorFinder::Pool::at(std::size_t i) const {
  if (!cases.empty()) return {&cases[i]};
  return texts.empty() ? Operand{inputs[i]} : Operand{texts[i]};
}

const SeparatorFinder::Pool& SeparatorFinder::pool_for(const Hypothesis& hypothesis) {
  const Conversion& conversion = hypothesis.conversion();
  for (const Pool& pool : pools_) {
    if (pool.from == conversion.from && pool.to == conversion.to) return pool;
  }
  if (const Op op = hypothesis.basis->keys.op(); op != Op::convert) {
    pools_.push_back(
        {conversion.from, conversion.to, {}, {}, plain_operands_first({op, conversion})});
    return pools_.back();
  }
  // For text: more precise than a double, with an exponent range that keeps the digits few.
  constexpr Format spelled = detail::ieee_format(9, 54);
  const bool is_text = conversion.from == decimal;
  const Format from = is_text ? spelled : conversion.from;
  std::vector<std::uint64_t> inputs =
      edge_inputs({from, conversion.to}, {.boundaries = 128, .sticky_boundaries = 8, .noise = 512});
  std::erase_if(inputs, [&](std::uint64_t bits) { return is_remote(from, conversion.to, bits); });
  // A run of low ones shows whether an intermediate step rounds or cuts.
  for (std::size_t i = 0, count = inputs.size(); i < count; ++i) {
    const int zeros = std::countr_zero(inputs[i]) - from.padding_bits;
    if (zeros > 1 && zeros < from.mantissa_bits - conversion.to.mantissa_bits - 1)
      inputs.push_back(inputs[i] - (std::uint64_t{1} << from.padding_bits));
  }
  sort_by(inputs, [&](std::uint64_t bits) { return plainness(from, bits); });
  std::vector<std::string> texts;
  for (std::size_t i = 0; is_text && i < inputs.size(); ++i)
    texts.push_back(exact_text(spelled, inputs[i]));
  pools_.push_back({conversion.from, conversion.to, std::move(inputs), std::move(texts)});
  return pools_.back();
}

std::optional<Separator> SeparatorFinder::separate(const Hypothesis& a, const Hypothesis& b) {
  const Predictor first(a);
  const Predictor second(b);
  std::vector<const Pool*> pools = {&pool_for(a)};
  if (!b.has_formats_of(a.conversion())) pools.push_back(&pool_for(b));
  for (const bool after_subnormal : {false, true}) {
    if (after_subnormal && !a.depends_on_order() && !b.depends_on_order()) break;
    for (const Pool* pool : pools) {
      for (std::size_t i = 0; i < pool->size(); ++i) {
        const Separator input{pool->at(i), {after_subnormal}};
        if (disagree(first, second, input)) return input;
      }
    }
  }
  return std::nullopt;
}

}  // namespace halfulp::diagnosis
