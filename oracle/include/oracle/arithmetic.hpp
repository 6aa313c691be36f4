#pragma once

// Arithmetic on exact values, before any rounding.

#include "halfulp/operation.hpp"
#include "oracle/value.hpp"

namespace halfulp::oracle {

struct Exact {
  Value value;
  Flags flags = {};  ///< Only `invalid` and `division_by_zero`.
};

/// The operands that `op` does not take are ignored, and `round` decides only the sign of an exact
/// zero. A NaN result is the first NaN operand made quiet, or else a positive NaN with no payload.
/// Throws std::invalid_argument for Op::dot.
///
/// A square root of more than 136 bits is replaced by the middle of the two 136-bit numbers beside
/// it. No rounding can tell: a format has at most 64 bits, R adds 64 and a tie one more, so every
/// point at which a result or a flag changes has at most 129 bits, and none lies between those two.
/// A second rounding sees only the result of the first.
Exact exact_value(Op op, Rounding round, const Value& a, const Value& b, const Value& c);

}  // namespace halfulp::oracle
