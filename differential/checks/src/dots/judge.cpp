#include "checks/dots/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "checks/dots/quick_unit.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "model/comparison.hpp"
#include "model/values.hpp"
#include "oracle/codec.hpp"
#include "oracle/dot.hpp"

namespace halfulp {
namespace {

using oracle::Magnitude;
using oracle::Value;

Value moved_by(const Value& x, const Magnitude& distance, bool is_down) {
  return oracle::exact_value(Op::add, Rounding::rne, x,
                             {.negative = is_down, .magnitude = distance}, {})
      .value;
}

/// `y` must be finite too.
Magnitude distance_between(const Value& x, const Value& y) {
  return moved_by(x, y.magnitude, !y.negative).magnitude;
}

double ratio_of(const Magnitude& x, const Magnitude& y) {
  const Value ratio =
      oracle::exact_value(Op::div, Rounding::rne, {.magnitude = x}, {.magnitude = y}, {}).value;
  return std::bit_cast<double>(
      oracle::convert_value({decimal, f64, Rounding::rne, satfinite}, ratio).result.bits);
}

/// Published models differ on the sign of zero, on tiny terms, on overflow when rounding toward
/// zero, and on the exponent of a widened subnormal.
bool is_in_doubt(const MatrixUnit& unit, const Conversion& conversion, const oracle::Dot& dot,
                 const oracle::UnitAnswer& answer, std::uint64_t observed) {
  const Format& to = conversion.to;
  if (are_equal_sums(to, observed, answer.bits)) return true;
  if (unit.widens_to_f16) {
    MatrixUnit as_stored = unit;
    as_stored.widens_to_f16 = false;
    if (observed == oracle::run_unit(as_stored, conversion, dot).bits) return true;
  }
  if (conversion.policy.overflow == OnOverflow::by_rounding) {
    Conversion unclamped = conversion;
    unclamped.policy.overflow = OnOverflow::beyond;
    if (bits_match(to, observed, oracle::run_unit(unit, unclamped, dot).bits)) return true;
  }
  const auto steps = steps_between(to, observed, answer.bits);
  if (!steps || answer.doubtful_groups == 0) return false;
  const Magnitude distance =
      distance_between(oracle::decode(to, observed), oracle::decode(to, answer.bits));
  return *steps <= answer.doubtful_groups ||
         oracle::compare(distance, answer.droppable.magnitude) <= 0;
}

Judgement judge_by_unit(const DotJudge& claim, const MatrixUnit& unit, const oracle::Dot& dot,
                        std::uint64_t observed) {
  const Conversion& conversion = claim.conversion;
  const oracle::UnitAnswer answer = oracle::run_unit(unit, conversion, dot);
  const auto own =
      run_quickly(unit, conversion, {conversion, unit, dot.a}, {conversion, unit, dot.b}, dot.c);
  if (own && !are_equal_sums(conversion.to, *own, answer.bits)) {
    return {.verdict = Verdict::mismatch,
            .expected = Result{answer.bits},
            .reason = fmt::format("halfulp's own unit gives {}, which differs from its oracle",
                                  show_bits(conversion.to, *own))};
  }
  const bool is_open =
      observed != answer.bits && is_in_doubt(unit, conversion, dot, answer, observed);
  const auto [verdict, steps] =
      judge_code(conversion.to, observed, answer.bits, claim.tolerance, is_open);
  return {.verdict = verdict, .expected = Result{answer.bits}, .steps = steps};
}

/// The most that the last rounding can add to the error of a sum of this size.
Magnitude last_rounding(const Conversion& conversion, const Magnitude& size) {
  const Format& to = conversion.to;
  const std::int64_t step = oracle::step_exponent(
      to, size.is_zero() ? detail::min_exponent(to) : oracle::floor_log2(size));
  const bool is_nearest = conversion.round <= Rounding::rnz;
  return {1, is_nearest ? step - 1 : step};
}

/// The results that a sum can give, if it is off by no more than these.
class ResultRange {
 public:
  ResultRange(const Conversion& conversion, const Value& exact, const Magnitude& below,
              const Magnitude& above)
      : to_(conversion.to),
        low_(oracle::convert_value(conversion, moved_by(exact, below, true))),
        high_(oracle::convert_value(conversion, moved_by(exact, above, false))) {}

  [[nodiscard]] bool holds(std::uint64_t bits) const {
    const std::uint64_t low = low_.result.bits;
    const std::uint64_t high = high_.result.bits;
    if (bits_match(to_, bits, low) || bits_match(to_, bits, high)) return true;
    // An end that overflows to NaN bounds nothing, unless the other end has done so on its side.
    if (detail::is_nan(to_, bits) || (detail::is_nan(to_, low) && detail::is_nan(to_, high)))
      return false;
    const std::uint64_t rank = detail::rank_of(to_, bits);
    return (detail::is_nan(to_, low) || detail::rank_of(to_, low) <= rank) &&
           (detail::is_nan(to_, high) || rank <= detail::rank_of(to_, high));
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("from {} to {}", show_value(to_, low_.result.bits),
                       show_value(to_, high_.result.bits));
  }

 private:
  Format to_;
  oracle::Answer low_;
  oracle::Answer high_;
};

/// Whether some order of summation could overflow, and so give a result that is not finite.
bool may_overflow_to(const DotJudge& claim, const oracle::SumBound& bound, const Value& exact,
                     const Value& result) {
  const bool down = bound.below.may_overflow;
  const bool up = bound.above.may_overflow;
  if (result.kind != Value::Kind::nan) return exact.is_finite() && (result.negative ? down : up);
  if (!claim.accumulator.has_infinity || !claim.conversion.to.has_infinity) return down || up;
  return exact.is_finite() ? down && up : (exact.negative ? up : down);
}

Judgement judge_by_bound(const DotJudge& claim, const oracle::Dot& dot, std::uint64_t observed) {
  const Conversion& conversion = claim.conversion;
  const Value exact = oracle::exact_dot(conversion, dot).value;
  Judgement judgement{.verdict = Verdict::mismatch,
                      .expected = Result{oracle::convert_value(conversion, exact).result.bits}};
  if (!is_code(conversion.to, observed)) return judgement;
  const oracle::SumBound bound = oracle::bound_of_sum(claim.accumulator, conversion, dot);
  const auto& [below, above, terms] = bound;
  const ResultRange range(conversion, exact, below.error, above.error);
  const Value value = oracle::decode(conversion.to, observed);
  const bool needs_overflow = !value.is_finite() && may_overflow_to(claim, bound, exact, value) &&
                              !bits_match(conversion.to, observed, judgement.expected->bits);
  if (range.holds(observed) && !needs_overflow) {
    judgement.verdict = Verdict::match;
  } else if (value.is_finite()
                 ? ResultRange(conversion, exact, below.error_if_clamped, above.error_if_clamped)
                       .holds(observed)
                 : may_overflow_to(claim, bound, exact, value)) {
    judgement.verdict = Verdict::unspecified;
  } else if (exact.is_finite()) {
    judgement.reason =
        fmt::format("a sum in {} gives {}", format_name(claim.accumulator), range.text());
  }
  if (!exact.is_finite()) return judgement;
  BoundShare used{.width = bound_width(claim.accumulator, terms)};
  if (!value.is_finite() && judgement.verdict == Verdict::mismatch)
    used.share = BoundShare::past_any;
  if (value.is_finite() && judgement.verdict != Verdict::unspecified) {
    const Value error = moved_by(value, exact.magnitude, !exact.negative);
    const Magnitude& allowed = error.negative ? below.error : above.error;
    const Magnitude reach = moved_by({.magnitude = exact.magnitude}, allowed, false).magnitude;
    used.share = ratio_of(
        error.magnitude,
        moved_by({.magnitude = allowed}, last_rounding(conversion, reach), false).magnitude);
    // A result that was saturated or flushed is right, however far off it is.
    if (judgement.verdict == Verdict::match) used.share = std::min(used.share, 1.0);
  }
  judgement.bound = used;
  return judgement;
}

}  // namespace

BoundWidth bound_width(const Format& accumulator, std::uint64_t terms) {
  const double gain = oracle::error_growth(accumulator, terms).gain;
  const auto count = static_cast<double>(terms);
  if (gain * std::sqrt(count) >= 1) return BoundWidth::hides_the_sum;
  return gain * count >= 1 ? BoundWidth::hides_a_term : BoundWidth::narrow;
}

std::optional<DotJudge> DotJudge::for_keys(const Keys& keys,
                                           std::optional<std::uint64_t> tolerance) {
  DotJudge judge{keys.resolve(), matrix_unit_of(keys), {}, tolerance};
  if (judge.unit) return judge;
  if (!keys.has("accumulate")) return std::nullopt;
  judge.accumulator = parse_format(keys.get("accumulate"));
  const auto holds_sums = [](const Format& format) {
    return detail::is_float(format) && format.is_signed && format.has_zero;
  };
  if (!holds_sums(judge.accumulator) || !holds_sums(judge.conversion.to))
    throw std::invalid_argument("accumulate and 'to' must be signed floating-point formats");
  if (tolerance || detail::is_stochastic(judge.conversion.round))
    throw std::invalid_argument(
        "accumulate has its own bound, which cannot go with a tolerance or with stochastic "
        "rounding");
  return judge;
}

Judgement DotJudge::judge(const Observation& observation) const {
  if (observation.flags)
    throw std::invalid_argument("only an exact dot product has flags to check");
  const Terms& terms = *std::get<const Terms*>(observation.input);
  const oracle::Dot dot{terms.a, terms.b, terms.operands.c};
  const auto observed = observed_bits(observation, conversion.to);
  if (!observed)
    return {.verdict = Verdict::mismatch,
            .reason = "it is not a value of " + format_name(conversion.to)};
  return unit ? judge_by_unit(*this, *unit, dot, *observed) : judge_by_bound(*this, dot, *observed);
}

}  // namespace halfulp
