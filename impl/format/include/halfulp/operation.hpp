#pragma once

// An arithmetic operation as plain data. docs/arithmetic.md defines its results.

#include <cstdint>

#include "halfulp/conversion.hpp"

namespace halfulp {

enum class Op : std::uint8_t {
  convert,  ///< a
  add,      ///< a + b
  sub,      ///< a - b
  mul,      ///< a * b
  div,      ///< a / b
  sqrt,     ///< The square root of a.
  fma,      ///< a * b + c
  dot,      ///< c + a1 * b1 + ... + an * bn, where a and b are lists.
};

/// How many of a, b and c it takes, in that order.
[[nodiscard]] HALFULP_INLINE int operand_count(Op op) {
  if (op == Op::convert || op == Op::sqrt) return 1;
  return op == Op::fma || op == Op::dot ? 3 : 2;
}

/// The exact result of `op`, converted once.
struct Operation {
  Op op = Op::convert;
  Conversion conversion;  ///< `from` is the operands' format, and `to` the result's.

  friend constexpr bool operator==(const Operation&, const Operation&) = default;
};

/// Bit patterns. Those that an operation does not take are ignored.
struct Operands {
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  std::uint64_t c = 0;

  friend constexpr bool operator==(const Operands&, const Operands&) = default;
};

}  // namespace halfulp
