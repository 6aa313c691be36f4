// Clause numbers are those of IEEE 754-2019.

#include "oracle/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "oracle/compute.hpp"

namespace halfulp::oracle {
namespace {

constexpr std::int64_t root_bits = 136;

bool is_nan_value(const Value& x) { return x.kind == Value::Kind::nan; }
bool is_infinity(const Value& x) { return x.kind == Value::Kind::infinite; }
bool is_signalling(const Value& x) { return is_nan_value(x) && compare(x.magnitude, {1, -1}) < 0; }

/// 7.2
Exact invalid_operation() { return {quiet_nan(false), {.invalid = true}}; }

Magnitude total(const Magnitude& a, const Magnitude& b) {
  const std::int64_t exponent = std::min(a.exponent, b.exponent);
  const auto share = [&](const Magnitude& x, const Magnitude& other) {
    return (x.numerator * other.denominator) << static_cast<unsigned>(x.exponent - exponent);
  };
  return {share(a, b) + share(b, a), exponent, a.denominator * b.denominator};
}

Exact exact_sum(const Value& a, const Value& b, Rounding round) {
  if (is_infinity(a) && is_infinity(b) && a.negative != b.negative) return invalid_operation();
  if (is_infinity(a)) return {a};
  if (is_infinity(b)) return {b};
  if (a.negative == b.negative) {
    return {{Value::Kind::finite, a.negative, total(a.magnitude, b.magnitude)}};
  }
  const int order = compare(a.magnitude, b.magnitude);
  if (order == 0) return {{Value::Kind::finite, round == Rounding::rdn}};  // 6.3
  const bool negative = order > 0 ? a.negative : b.negative;
  return {{Value::Kind::finite, negative, distance(a.magnitude, b.magnitude)}};
}

bool is_zero_times_infinity(const Value& a, const Value& b) {
  return (a.is_zero() && is_infinity(b)) || (is_infinity(a) && b.is_zero());
}

Exact exact_product(const Value& a, const Value& b) {
  if (is_zero_times_infinity(a, b)) return invalid_operation();
  const bool negative = a.negative != b.negative;
  if (is_infinity(a) || is_infinity(b)) return {{Value::Kind::infinite, negative}};
  const Magnitude& x = a.magnitude;
  const Magnitude& y = b.magnitude;
  return {{Value::Kind::finite,
           negative,
           {x.numerator * y.numerator, x.exponent + y.exponent, x.denominator * y.denominator}}};
}

Value reciprocal(const Value& x) {
  if (is_infinity(x)) return {Value::Kind::finite, x.negative};
  if (x.is_zero()) return {Value::Kind::infinite, x.negative};
  const Magnitude& size = x.magnitude;
  return {Value::Kind::finite, x.negative, {size.denominator, -size.exponent, size.numerator}};
}

Exact exact_quotient(const Value& a, const Value& b) {
  Exact quotient = exact_product(a, reciprocal(b));
  quotient.flags.division_by_zero = b.is_zero() && a.is_finite() && !a.is_zero();  // 7.3
  return quotient;
}

/// By Newton's method from above. Boost's own uses the host's floats in some versions.
Integer floor_root(const Integer& square) {
  Integer root = Integer{1} << (msb(square) / 2 + 1);
  while (true) {
    Integer next = (root + square / root) >> 1;
    if (next >= root) return root;
    root = std::move(next);
  }
}

Exact close_root(const Value& x) {
  if (x.is_zero()) return {x};  // 6.3
  if (x.negative) return invalid_operation();
  if (is_infinity(x)) return {x};
  const std::int64_t step = (floor_log2(x.magnitude) >> 1) - (root_bits - 1);
  const Quotient squares = count_steps(x.magnitude, 2 * step);
  const Integer below = floor_root(squares.whole);
  const bool is_exact = below * below == squares.whole && squares.remainder == 0;
  return {{Value::Kind::finite, false, {2 * below + (is_exact ? 0 : 1), step - 1}}};
}

Value quieted(Value nan) {
  if (is_signalling(nan)) nan.magnitude = total(nan.magnitude, {1, -1});
  return nan;
}

}  // namespace

Exact exact_value(Op op, Rounding round, const Value& a, const Value& b, const Value& c) {
  if (op == Op::dot) throw std::invalid_argument("op=dot takes lists, not single operands");
  const std::array all = {&a, &b, &c};
  const auto taken = std::span(all).first(static_cast<std::size_t>(operand_count(op)));
  for (const Value* operand : taken) {
    if (!is_nan_value(*operand)) continue;
    // 7.2 leaves open whether fma(0, infinity, a quiet NaN) is invalid. In SoftFloat it is.
    const bool invalid =
        std::any_of(taken.begin(), taken.end(), [](const Value* x) { return is_signalling(*x); }) ||
        (op == Op::fma && is_zero_times_infinity(a, b));
    return {quieted(*operand), {.invalid = invalid}};
  }
  switch (op) {
    case Op::add: return exact_sum(a, b, round);
    case Op::sub: return exact_sum(a, {b.kind, !b.negative, b.magnitude}, round);
    case Op::mul: return exact_product(a, b);
    case Op::div: return exact_quotient(a, b);
    case Op::sqrt: return close_root(a);
    case Op::fma:
      if (is_zero_times_infinity(a, b)) return invalid_operation();
      return exact_sum(exact_product(a, b).value, c, round);
    default: return {a};
  }
}

Answer compute(const Operation& operation, Operands operands, std::uint64_t index) {
  const Conversion& conversion = operation.conversion;
  if (operation.op == Op::convert) return oracle::convert(conversion, operands.a, index);
  const int count = operand_count(operation.op);
  const Exact exact =
      exact_value(operation.op, conversion.round, read_input(conversion, operands.a),
                  count > 1 ? read_input(conversion, operands.b) : Value{},
                  count > 2 ? read_input(conversion, operands.c) : Value{});
  Answer answer = convert_value(conversion, exact.value, index);
  answer.result.flags.invalid = answer.result.flags.invalid || exact.flags.invalid;
  answer.result.flags.division_by_zero = exact.flags.division_by_zero;
  return answer;
}

}  // namespace halfulp::oracle
