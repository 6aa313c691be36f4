#pragma once

// Hard operands for a dot product. They include the cases that published models of matrix units
// disagree on: tiny exponents, a subnormal c, the sign of zero and overflow.

#include <cmath>
#include <cstdint>
#include <utility>

#include "operand_codes.hpp"

namespace halfulp::capture {

inline Operands zero_products(const Operation& dot, std::uint64_t c) {
  return {Codes(dot.products), Codes(dot.products), c};
}

/// Splits the exponent evenly, since one factor may not reach it.
inline void set_product(Operands& row, const Layout& format, std::size_t position, double value) {
  const int half = std::ilogb(value) / 2;
  row.a[position] = signed_code(format, std::ldexp(value, -half));
  row.b[position] = signed_code(format, std::ldexp(1, half));
}

/// Exact if the operands are small integers.
inline double sum_of_products(const Layout& format, const Operands& row) {
  double sum = 0;
  for (std::size_t k = 0; k < row.a.size(); ++k)
    sum += signed_value(format, row.a[k]) * signed_value(format, row.b[k]);
  return sum;
}

/// A special product alone, in every position, and against its negation in the same group and in
/// the last.
inline void add_special_products(OperandRows& rows, const Operation& dot) {
  for (const std::uint64_t c : with_both_signs(dot.to, special_magnitudes(dot.to))) {
    for (const std::uint64_t a : with_both_signs(dot.from, special_magnitudes(dot.from))) {
      for (const std::uint64_t b : special_magnitudes(dot.from)) {
        Operands row = zero_products(dot, c);
        row.a[0] = a;
        row.b[0] = b;
        rows.push_back(row);
        if (c % sign_bit(dot.to) > 1) continue;
        rows.push_back({Codes(dot.products, a), Codes(dot.products, b), c});
        for (const std::size_t position : {std::size_t{1}, dot.products - 1}) {
          rows.push_back(row);
          rows.back().a[position] = a ^ sign_bit(dot.from);
          rows.back().b[position] = b;
        }
      }
    }
  }
}

/// Where the first product cancels c, a small one survives whole only in a later group, or if the
/// unit keeps its bits. Where nothing cancels, many small ones show the last rounding.
inline void add_small_beside_large(OperandRows& rows, const Operation& dot) {
  constexpr double large = 1 << 14;
  for (int gap = 10; gap <= 28; ++gap) {
    const double small = std::ldexp(1.5 * large, -gap);
    for (std::size_t position = 1; position < dot.products; ++position) {
      Operands row = zero_products(dot, signed_code(dot.to, -large));
      set_product(row, dot.from, 0, large);
      set_product(row, dot.from, position, position % 3 == 0 ? -small : small);
      rows.push_back(row);
    }
    for (const double c : {large, -large}) {
      Operands row = zero_products(dot, signed_code(dot.to, c));
      for (std::size_t position = 0; position < dot.products; ++position) {
        set_product(row, dot.from, position, small);
        if ((position & (position + 1)) == 0) rows.push_back(row);
      }
    }
  }
}

/// Products up to `spread` binades below `exponent`, with a c that is zero, subnormal or like them,
/// or that cancels them.
inline void add_random_products(OperandRows& rows, const Operation& dot, int exponent, int spread,
                                Dice& dice) {
  Operands row = zero_products(dot, 0);
  for (std::size_t k = 0; k < dot.products; ++k) {
    const int of_product = exponent - dice.between(0, spread);
    const int of_a = dice.share_of(dot.from, of_product);
    row.a[k] = dice.code(dot.from, of_a);
    row.b[k] = dice.code(dot.from, of_product - of_a);
  }
  const int subnormal = lowest_exponent(dot.to) + dice.between(0, dot.to.mantissa_bits - 1);
  for (const std::uint64_t c :
       {std::uint64_t{0}, dice.code(dot.to, subnormal), dice.code(dot.to, exponent),
        signed_code(dot.to, -sum_of_products(dot.from, row))})
    rows.push_back({row.a, row.b, c});
}

inline OperandRows choose_dot_operands(const Operation& dot) {
  OperandRows rows;
  add_special_products(rows, dot);
  add_small_beside_large(rows, dot);
  Dice dice;
  const int tiny = std::max(2 * lowest_exponent(dot.from), lowest_exponent(dot.to) - 4);
  const int huge = std::min(2 * highest_exponent(dot.from), highest_exponent(dot.to));
  for (int step = 0; step < 32; ++step) {
    for (const int exponent : {tiny + step, step % 8, huge - step % 4}) {
      for (const int spread : {1, 8, 28}) add_random_products(rows, dot, exponent, spread, dice);
    }
  }
  return rows;
}

}  // namespace halfulp::capture
