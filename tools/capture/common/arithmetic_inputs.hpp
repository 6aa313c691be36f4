#pragma once

// Hard operands for add, sub, mul, div, sqrt and fma, in a format of 16 bits.

#include <cmath>
#include <cstdint>
#include <string>

#include "operand_codes.hpp"

namespace halfulp::capture {

inline void add_special_operands(OperandRows& rows, const Layout& format, bool has_c) {
  Codes magnitudes = special_magnitudes(format);
  // The largest subnormal, and a signalling NaN.
  magnitudes.insert(magnitudes.end(),
                    {power_of_two(format.mantissa_bits) - 1, format.max_code + 2});
  const Codes codes = with_both_signs(format, magnitudes);
  for (const std::uint64_t c : has_c ? codes : Codes{0}) {
    for (const std::uint64_t a : codes) {
      for (const std::uint64_t b : codes) rows.push_back({{a}, {b}, c});
    }
  }
}

/// Near enough to choose operands by. It is never used as an expected value.
inline double rough_result(const std::string& op, const Layout& format, const Operands& row) {
  const double a = signed_value(format, row.a[0]);
  const double b = signed_value(format, row.b[0]);
  if (op == "add") return a + b;
  if (op == "sub") return a - b;
  return op == "div" ? a / b : a * b;
}

/// In steps of the format.
inline double distance_from_tie(const Layout& format, double value) {
  const std::uint64_t below = code_below(format, std::fabs(value));
  const double low = value_of(format, below);
  return std::fabs((std::fabs(value) - low) / (value_of(format, below + 1) - low) - 0.5);
}

/// Operands whose result has about this exponent.
inline Operands draw_operands(const std::string& op, const Layout& format, int exponent,
                              Dice& dice) {
  int of_a = exponent;
  int of_b = exponent - dice.between(0, format.mantissa_bits + 2);
  if (op != "add" && op != "sub") {
    of_a = dice.share_of(format, exponent);
    of_b = op == "div" ? of_a - exponent : exponent - of_a;
  }
  return {{dice.code(format, of_a)}, {dice.code(format, of_b)}};
}

/// Of many draws, the one nearest to a tie. One that just misses it shows double rounding.
inline Operands draw_near_tie(const std::string& op, const Layout& format, int exponent,
                              bool may_be_tie, Dice& dice) {
  Operands best = draw_operands(op, format, exponent, dice);
  double least = 1;
  for (int draw = 0; draw < 1024 && least > 0; ++draw) {
    const Operands row = draw_operands(op, format, exponent, dice);
    const double distance = distance_from_tie(format, rough_result(op, format, row));
    if (distance >= least || (distance == 0 && !may_be_tie)) continue;
    least = distance;
    best = row;
  }
  return best;
}

/// Gives a product the addends that show a second rounding: the smallest, which only break a tie,
/// and its own negation, which leaves the bits that an unfused product loses.
inline void add_addends(OperandRows& rows, const Layout& format, const Operands& factors,
                        Dice& dice) {
  const double product = rough_result("mul", format, factors);
  for (const std::uint64_t c :
       {std::uint64_t{0}, std::uint64_t{1}, sign_bit(format) + 1, signed_code(format, -product),
        dice.code(format, std::ilogb(product) + dice.between(-12, 12))})
    rows.push_back({factors.a, factors.b, c});
}

inline OperandRows choose_arithmetic_operands(const std::string& op, const Layout& format) {
  OperandRows rows;
  if (op == "sqrt") {
    for (std::uint64_t a = 0; a < power_of_two(format.width); ++a) rows.push_back({{a}, {0}});
    return rows;
  }
  add_special_operands(rows, format, op == "fma");
  Dice dice;
  const int low = lowest_exponent(format);
  const int high = highest_exponent(format);
  for (int round = 0; round < 64; ++round) {
    const int subnormal = dice.between(low - 1, low + format.mantissa_bits);
    const int anywhere = dice.between(low, high);
    for (const int exponent : {subnormal, anywhere, high}) {
      for (const bool may_be_tie : {true, false}) {
        const Operands row = draw_near_tie(op, format, exponent, may_be_tie, dice);
        if (op == "fma") {
          add_addends(rows, format, row, dice);
        } else {
          rows.push_back(row);
        }
      }
    }
    // Neighbours, which cancel in a sum or a difference.
    const std::uint64_t a = dice.code(format, anywhere);
    const std::uint64_t b = a ^ static_cast<std::uint64_t>(round % 4);
    rows.push_back({{a}, {op == "add" ? b ^ sign_bit(format) : b}});
  }
  return rows;
}

}  // namespace halfulp::capture
