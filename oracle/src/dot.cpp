#include "oracle/dot.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/codec.hpp"
#include "oracle/convert.hpp"

namespace halfulp::oracle {
namespace {

Value plus(const Value& x, const Value& y, Rounding round = Rounding::rne) {
  return exact_value(Op::add, round, x, y, {}).value;
}

Value times(const Value& x, const Value& y) {
  return exact_value(Op::mul, Rounding::rne, x, y, {}).value;
}

Value read_addend(Conversion conversion, std::uint64_t bits) {
  conversion.from = conversion.to;
  return read_input(conversion, bits);
}

bool is_nonzero_number(const Value& x) { return x.is_finite() && !x.is_zero(); }

Value cut_below(Value x, std::int64_t last_bit) {
  if (x.is_finite()) x.magnitude = {count_steps(x.magnitude, last_bit).whole, last_bit};
  return x;
}

class UnitRun {
 public:
  UnitRun(const MatrixUnit& unit, const Conversion& conversion, const Dot& dot)
      : unit_(unit), conversion_(conversion), dot_(dot) {
    conversion_.round = unit.round;
  }

  UnitAnswer run() {
    const auto group = static_cast<std::size_t>(unit_.group);
    const std::size_t length = unit_.is_interleaved ? 2 * group : group;
    answer_.bits = dot_.c;
    if (is_subnormal(addend(dot_.c))) may_drop(1, detail::min_exponent(conversion_.to));
    for (std::size_t first = 0; first < dot_.a.size(); first += length) {
      std::array<std::vector<Term>, 2> halves;
      for (std::size_t i = first; i < std::min(first + length, dot_.a.size()); ++i)
        halves.at(unit_.is_interleaved ? (i - first) % 4 / 2 : 0).push_back(product(i));
      answer_.bits = unit_.is_interleaved
                         ? add_last(add_group(halves[1], add_group(halves[0], 0)), answer_.bits)
                         : add_group(halves[0], answer_.bits);
    }
    return std::move(answer_);
  }

 private:
  struct Term {
    Value value;
    std::int64_t exponent = 0;  // As the operands store it. It means nothing unless it is a number.
  };

  static Term term_of(const Value& x, const Format& format) {
    if (!is_nonzero_number(x)) return {x};
    return {x, std::max<std::int64_t>(floor_log2(x.magnitude), detail::min_exponent(format))};
  }

  [[nodiscard]] Term product(std::size_t i) const {
    const Format& stored = unit_.widens_to_f16 ? f16 : conversion_.from;
    const Term a = term_of(read_input(conversion_, dot_.a[i]), stored);
    const Term b = term_of(read_input(conversion_, dot_.b[i]), stored);
    return {times(a.value, b.value), a.exponent + b.exponent};
  }

  [[nodiscard]] Term addend(std::uint64_t bits) const {
    return term_of(read_addend(conversion_, bits), conversion_.to);
  }

  static bool is_subnormal(const Term& c) {
    return is_nonzero_number(c.value) && floor_log2(c.value.magnitude) < c.exponent;
  }

  void may_drop(std::uint64_t count, std::int64_t exponent) {
    answer_.droppable = plus(answer_.droppable, {.magnitude = {count, exponent}});
  }

  void count_doubt(const GroupSum& group, const Term& c) {
    const int least = detail::min_exponent(conversion_.to);
    if (!is_subnormal(c) && group.exponent.value_or(least) >= least) return;
    ++answer_.doubtful_groups;
    // A product is less than four times the power of two that its exponent gives.
    const bool is_tiny = group.exponent.value_or(least) < least;
    may_drop(is_tiny ? 2 * group.products : 1, std::min(least, detail::min_exponent(f32)));
  }

  std::uint64_t add_group(std::vector<Term> terms, std::uint64_t c) {
    GroupSum group{terms.size()};
    terms.push_back(addend(c));
    for (const Term& term : terms) {
      if (is_nonzero_number(term.value))
        group.exponent = std::max(group.exponent.value_or(term.exponent), term.exponent);
    }
    count_doubt(group, terms.back());
    group.sum.negative = unit_.round != Rounding::rdn;  // Adding this zero changes nothing.
    for (const Term& term : terms) {
      const Value kept = group.exponent && unit_.kept_bits
                             ? cut_below(term.value, *group.exponent - *unit_.kept_bits)
                             : term.value;
      group.sum = plus(group.sum, kept, unit_.round);
    }
    if (unit_.sum_bits && is_nonzero_number(group.sum))
      group.sum = cut_below(group.sum, floor_log2(group.sum.magnitude) - *unit_.sum_bits);
    group.result = convert_value(conversion_, group.sum).result;
    return answer_.groups.emplace_back(std::move(group)).result.bits;
  }

  std::uint64_t add_last(std::uint64_t sum, std::uint64_t c) {
    Conversion to_nearest = conversion_;
    to_nearest.round = Rounding::rne;
    GroupSum last{.sum = plus(decode(conversion_.to, sum), addend(c).value)};
    count_doubt(last, addend(c));
    last.result = convert_value(to_nearest, last.sum).result;
    return answer_.groups.emplace_back(std::move(last)).result.bits;
  }

  const MatrixUnit& unit_;
  Conversion conversion_;
  const Dot& dot_;
  UnitAnswer answer_;
};

}  // namespace

Exact exact_dot(const Conversion& conversion, const Dot& dot) {
  Exact sum{read_addend(conversion, dot.c)};
  for (std::size_t i = 0; i < dot.a.size(); ++i) {
    const bool was_invalid = sum.flags.invalid;
    sum = exact_value(Op::fma, conversion.round, read_input(conversion, dot.a[i]),
                      read_input(conversion, dot.b[i]), sum.value);
    sum.flags.invalid = sum.flags.invalid || was_invalid;
  }
  return sum;
}

UnitAnswer run_unit(const MatrixUnit& unit, const Conversion& conversion, const Dot& dot) {
  return UnitRun(unit, conversion, dot).run();
}

ErrorGrowth error_growth(const Format& accumulator, std::uint64_t terms) {
  constexpr double above_the_error_of_libm = 1 + 0x1p-40;
  constexpr double far_past_any_format = 0x1p900;
  const auto change = [&](double sign) {
    const double last_place = std::ldexp(sign, -accumulator.mantissa_bits);
    return terms == 0 ? 0
                      : sign * std::expm1(static_cast<double>(terms) * std::log1p(last_place)) *
                            above_the_error_of_libm;
  };
  return {std::min(change(1), far_past_any_format), std::min(change(-1), 1.0)};
}

// With m terms that are not zero, each passes through at most m roundings: its own, and one for
// each addition. In any mode, a rounding multiplies by a factor between 1 - u and 1 + u. So each
// term is multiplied by one between (1 - u)^m and (1 + u)^m (Higham, "Accuracy and Stability of
// Numerical Algorithms", section 3.1). A rounding that underflows is off by less than the least
// step instead.
SumBound bound_of_sum(const Format& accumulator, const Conversion& conversion, const Dot& dot) {
  std::array<Value, 2> sizes;  // Of the positive terms, and of the negative.
  std::uint64_t terms = 0;
  const auto add = [&](const Value& term) {
    if (!is_nonzero_number(term)) return;
    Value& size = sizes.at(term.negative ? 1 : 0);
    size = plus(size, {.magnitude = term.magnitude});
    ++terms;
  };
  add(read_addend(conversion, dot.c));
  for (std::size_t i = 0; i < dot.a.size(); ++i)
    add(times(read_input(conversion, dot.a[i]), read_input(conversion, dot.b[i])));

  const ErrorGrowth growth = error_growth(accumulator, terms);
  const Value gain = decode(f64, std::bit_cast<std::uint64_t>(growth.gain));
  const Value loss = decode(f64, std::bit_cast<std::uint64_t>(growth.loss));
  const bool flushes = conversion.policy.flush != Flush::none;
  const Value each_underflow{
      .magnitude = {flushes ? 2 : 1,
                    detail::min_exponent(accumulator) - (flushes ? 0 : accumulator.mantissa_bits)}};
  const Value underflows = times(each_underflow, {.magnitude = {terms}});
  const Value max{.magnitude = max_magnitude(accumulator)};
  const auto overflows = [&](const Value& size) {
    return compare(plus(size, times(gain, size)).magnitude, max.magnitude) > 0;
  };
  const auto side = [&](const Value& own, const Value& opposite) {
    const Value error =
        plus(plus(times(gain, plus(own, underflows)), times(loss, opposite)), underflows);
    const bool is_clamped = compare(opposite.magnitude, max.magnitude) > 0;
    const Value clamped_away{.magnitude = is_clamped ? distance(opposite.magnitude, max.magnitude)
                                                     : Magnitude{}};
    return SumBound::Side{error.magnitude, overflows(own), plus(error, clamped_away).magnitude};
  };
  return {side(sizes[1], sizes[0]), side(sizes[0], sizes[1]), terms};
}

}  // namespace halfulp::oracle
