// Draws inputs. Uniform bits would almost never meet a tie or an edge, so most are built on one.

#include <fmt/core.h>

#include <algorithm>

#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/arithmetic.hpp"
#include "oracle/codec.hpp"
#include "oracle/convert.hpp"

namespace halfulp::props {
namespace {

using oracle::Integer;
using oracle::Value;

std::uint64_t draw_code(const Format& format) {
  const int bits = format.exponent_bits + format.mantissa_bits;
  const std::uint64_t max = detail::max_code(format);
  const std::uint64_t near = draw_bits(2);
  switch (draw_between(0, 5)) {
    case 0: return std::min(near, max);
    case 1: return max - std::min(near / 2, max);
    case 2: return std::min(detail::ones(format.mantissa_bits) + near / 2, max);
    case 3: return std::min(detail::ones(draw_between(0, bits)), max);
    case 4: return std::min(draw_bits(bits) | detail::ones(format.mantissa_bits), max);
    default: return std::min(draw_bits(bits), max);
  }
}

/// A value of the target, or a point some quarters of the way to the next one.
Value draw_boundary(const Format& to) {
  Value value = oracle::decode(to, draw_code(to) << to.padding_bits);
  const std::int64_t binade =
      value.is_zero() ? detail::min_exponent(to) : oracle::floor_log2(value.magnitude);
  const std::int64_t quarter = (detail::is_float(to) ? oracle::step_exponent(to, binade) : 0) - 2;
  const int quarters = draw_among(std::array{2, 0, 2, 3, 2, 1, 4, -1});
  value.magnitude = {abs(oracle::count_steps(value.magnitude, quarter).whole + quarters), quarter};
  value.negative = draw_between(0, 1) == 1;
  return value;
}

std::uint64_t draw_near(const Format& from, const Value& value) {
  const std::uint64_t bits =
      oracle::convert_value({decimal, from, Rounding::rtz, satfinite}, value).result.bits;
  const std::uint64_t unit = std::uint64_t{1} << from.padding_bits;
  switch (draw_between(0, 4)) {
    case 0:
    case 1: return bits;
    case 2: return bits + unit;
    case 3: return bits - unit;
    default: return bits ^ (unit << draw_between(0, std::max(from.mantissa_bits - 1, 0)));
  }
}

/// Any exponent field, the special ones more often, with a mantissa of few or many bits.
std::uint64_t draw_in_any_binade(const Format& from) {
  const int m = from.mantissa_bits;
  const auto top = static_cast<int>(detail::ones(from.exponent_bits));
  const int field = std::array{0, top, draw_between(0, top)}.at(
      static_cast<std::size_t>(std::min(draw_between(0, 5), 2)));
  const std::uint64_t run = detail::ones(draw_between(0, m));
  const std::uint64_t mantissa =
      draw_among(std::array{std::uint64_t{0}, run, run + 1, ~run, draw_bits(m)});
  const std::uint64_t code =
      (m == 64 ? 0 : static_cast<std::uint64_t>(field) << m) | (mantissa & detail::ones(m));
  return (code << from.padding_bits) | (draw_between(0, 1) == 1 ? detail::sign_bit(from) : 0);
}

std::string draw_digits(int count) {
  std::string digits;
  for (int i = 0; i < count; ++i) digits.push_back(static_cast<char>('0' + draw_between(0, 9)));
  return digits;
}

}  // namespace

std::uint64_t draw_input(const Format& from, const Format& to) {
  const int kind = draw_between(0, 7);
  std::uint64_t bits = 0;
  if (kind < 5) {
    bits = draw_near(from, draw_boundary(to)) & detail::used_bits(from);
  } else {
    bits = kind < 7 ? draw_in_any_binade(from) : draw_bits(64);
  }
  return bits & detail::ones(8 * static_cast<int>(from.element_size()));
}

Operands draw_operands(const Operation& operation) {
  const Format& from = operation.conversion.from;
  const Format& to = operation.conversion.to;
  const auto any = [&] { return draw_input(from, draw_between(0, 1) == 0 ? from : to); };
  const int kind = draw_between(0, 5);
  if (kind == 5) return {any(), any(), any()};

  // The last operand to be drawn is solved for, so that the result comes close to the goal.
  const Value goal = kind == 4 ? Value{} : draw_boundary(to);
  const auto near = [&](const Value& x) { return draw_near(from, x) & detail::used_bits(from); };
  const auto value = [&](std::uint64_t bits) { return oracle::decode(from, bits); };
  const auto exact = [](Op op, const Value& x, const Value& y) {
    return oracle::exact_value(op, Rounding::rne, x, y, {}).value;
  };
  // A term next to the goal leaves the other to supply a tie, and bits far below it.
  const std::uint64_t term = kind < 3 ? near(goal) : any();
  const std::uint64_t factor =
      kind == 0 ? near({.magnitude = {draw_between(1, 15), draw_between(-12, 4)}}) : any();
  switch (operation.op) {
    case Op::add: return {term, near(exact(Op::sub, goal, value(term)))};
    case Op::sub: return {term, near(exact(Op::sub, value(term), goal))};
    case Op::mul: return {factor, near(exact(Op::div, goal, value(factor)))};
    case Op::div: return {near(exact(Op::mul, goal, value(factor))), factor};
    case Op::sqrt: return {near(exact(Op::mul, goal, goal))};
    default: break;
  }
  if (kind < 3) {
    return {factor, near(exact(Op::div, exact(Op::sub, goal, value(term)), value(factor))), term};
  }
  return {factor, term, near(exact(Op::sub, goal, exact(Op::mul, value(factor), value(term))))};
}

std::string draw_text(const Format& to) {
  const int kind = draw_between(0, 9);
  if (kind == 9)
    return std::string(draw_word({"0", "-0.0", "inf", "-Infinity", "nan", "-nan", "85E47664",
                                  "-1e-47664", "0x1p99999999999", "0e99999999999"}));
  if (kind == 8)
    return fmt::format("{}.{}e{}", draw_digits(draw_between(0, 20)),
                       draw_digits(draw_between(1, 20)), draw_between(-50, 50));

  // The boundary itself, or a number that differs from it only far down.
  const Value boundary = draw_boundary(to);
  const std::int64_t binary = boundary.magnitude.exponent;
  const int tail = draw_between(0, kind == 7 ? 400 : 30);
  const int nudge = draw_among(std::array{0, 1, -1});
  const std::string_view sign = boundary.negative ? "-" : "";
  Integer digits = boundary.magnitude.numerator;
  if (kind >= 5 && kind < 7) {
    digits = abs((digits << static_cast<unsigned>(4 * tail)) + nudge);
    return fmt::format("{}0x{}p{}", sign, digits.str(0, std::ios_base::hex),
                       binary - 4 * std::int64_t{tail});
  }
  digits *= pow(Integer(binary < 0 ? 5 : 2), static_cast<unsigned>(std::abs(binary)));
  digits = abs(digits * pow(Integer(10), static_cast<unsigned>(tail)) + nudge);
  return fmt::format("{}{}e{}", sign, digits.str(), std::min<std::int64_t>(binary, 0) - tail);
}

}  // namespace halfulp::props
