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

  Term addend(std::uint64_t bits) {
    const Term c = term_of(read_addend(conversion_, bits), conversion_.to);
    if (is_nonzero_number(c.value) && floor_log2(c.value.magnitude) < c.exponent) ++answer_.doubt;
    return c;
  }

  std::uint64_t add_group(std::vector<Term> terms, std::uint64_t c) {
    GroupSum group{terms.size()};
    terms.push_back(addend(c));
    for (const Term& term : terms) {
      if (is_nonzero_number(term.value))
        group.exponent = std::max(group.exponent.value_or(term.exponent), term.exponent);
    }
    // A product is less than four times the power of two that its exponent gives.
    if (group.exponent && *group.exponent < detail::min_exponent(conversion_.to))
      answer_.doubt += 2 * group.products;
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

double error_growth(const Format& accumulator, std::uint64_t terms) {
  constexpr double above_the_error_of_libm = 1 + 0x1p-40;
  constexpr double far_past_any_format = 0x1p900;
  const double last_place = std::ldexp(1.0, -accumulator.mantissa_bits);
  return std::min(std::expm1(static_cast<double>(terms) * std::log1p(last_place)),
                  far_past_any_format) *
         above_the_error_of_libm;
}

// With m terms that are not zero, each passes through at most m roundings: its own, and one for
// each addition. Every rounding is off by less than u of its value, in any mode, which gives the
// bound of Higham, "Accuracy and Stability of Numerical Algorithms", section 3.1, with u a whole
// last place. A rounding that underflows is off by less than the least step instead.
SumBound bound_of_sum(const Format& accumulator, const Conversion& conversion, const Dot& dot) {
  Value size;
  std::uint64_t terms = 0;
  const auto add = [&](const Value& term) {
    if (!is_nonzero_number(term)) return;
    size = plus(size, {.magnitude = term.magnitude});
    ++terms;
  };
  add(read_addend(conversion, dot.c));
  for (std::size_t i = 0; i < dot.a.size(); ++i)
    add(times(read_input(conversion, dot.a[i]), read_input(conversion, dot.b[i])));

  const bool flushes = conversion.policy.flush != Flush::none;
  const std::int64_t least =
      detail::min_exponent(accumulator) - (flushes ? 0 : accumulator.mantissa_bits);
  const Value underflows{.magnitude = {Integer(terms) * (flushes ? 2 : 1), least}};
  const Value growth = decode(f64, std::bit_cast<std::uint64_t>(error_growth(accumulator, terms)));
  const Value error = plus(times(growth, plus(size, underflows)), underflows);
  return {error.magnitude, size.magnitude,
          compare(plus(size, error).magnitude, max_magnitude(accumulator)) > 0};
}

}  // namespace halfulp::oracle
