#pragma once

// Keeps a fault in how operands reach a matrix instruction from being filed as the device's.

#include <stdexcept>
#include <string>

#include "dot_inputs.hpp"
#include "operations_file.hpp"

namespace halfulp::capture {

/// Sums of small integers are exact in every unit, in any order.
inline void require_exact_on_integers(const Operation& dot) {
  Dice dice;
  OperandRows rows;
  Codes sums;
  while (rows.size() < 64) {
    const int c = dice.between(-9, 9);
    Operands row = zero_products(dot, signed_code(dot.to, c));
    for (std::size_t k = 0; k < dot.products; ++k) {
      row.a[k] = signed_code(dot.from, dice.between(-4, 4));
      row.b[k] = signed_code(dot.from, dice.between(-4, 4));
    }
    const double sum = c + sum_of_products(dot.from, row);
    if (sum == 0) continue;  // Its sign is the unit's choice.
    rows.push_back(row);
    sums.push_back(signed_code(dot.to, sum));
  }
  const Codes outputs = dot.compute(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (outputs.at(i) == sums[i]) continue;
    throw std::runtime_error(
        dot.name + " fails the check with small integers, so this program probably passes its " +
        "operands wrongly, and the capture stops before it: a = " + hex_list(dot.from, rows[i].a) +
        ", b = " + hex_list(dot.from, rows[i].b) + " and c = " + hex_of(dot.to, rows[i].c) +
        " gave " + hex_of(dot.to, outputs[i]) + ", not " + hex_of(dot.to, sums[i]));
  }
}

}  // namespace halfulp::capture
