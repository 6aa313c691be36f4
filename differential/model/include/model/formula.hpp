#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "halfulp/quantization.hpp"

namespace halfulp::tensors {

/// Arithmetic as data: a list of steps, each of which takes its operands from the results of the
/// steps before it (postfix order).
///
/// A step is done in doubles, and only the `round_` steps stand for a rounding. Operands have at
/// most 28 significant bits, so rounding a product or a quotient first to a double and then to f32
/// or less gives what one rounding would (Figueroa, "When is double rounding innocuous?", 1995).
struct Formula {
  enum class Op : std::uint8_t {
    constant,
    amax,
    top,
    scale,
    tensor_scale,
    inverse_tensor_scale,
    tensor_amax,
    source_epsilon,
    round_to_f32,
    round_to_source,
    mx_scale,
    log2,
    exp2,
    floor,
    ceil,
    nearest,
    multiply,
    divide,
    subtract,
    max,
    min,
    choose
  };
  struct Step {
    Op op;
    double constant = 0;

    friend bool operator==(const Step&, const Step&) = default;
  };

  Formula() = default;
  Formula(double constant);
  explicit Formula(Op op, std::initializer_list<Formula> operands = {}, double constant = 0);
  [[nodiscard]] bool uses(Op op) const { return std::ranges::count(steps, op, &Step::op) > 0; }
  friend bool operator==(const Formula&, const Formula&) = default;

  std::vector<Step> steps;
};

/// The words in which recipes are written.
namespace formulas {

using Op = Formula::Op;
using Rounded = Formula (*)(const Formula&);

inline const Formula amax(Op::amax);
inline const Formula top(Op::top);
inline const Formula scale(Op::scale);
inline const Formula t(Op::tensor_scale);
inline const Formula g(Op::inverse_tensor_scale);
inline const Formula tensor_amax(Op::tensor_amax);

Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula as_f32(const Formula& x);
/// For a tool that does not widen a 16-bit original first.
Formula as_source(const Formula& x);
Formula as_f32_then_source(const Formula& x);
Formula at_least(const Formula& x, const Formula& least);
Formula at_most(const Formula& x, double most);
/// `then` where x <= limit, and `otherwise` elsewhere.
Formula if_up_to(const Formula& x, double limit, const Formula& then, const Formula& otherwise);
/// `value` where x <= limit, and x elsewhere.
Formula replaced_up_to(const Formula& x, double limit, const Formula& value);
/// The exact MX rule for a block whose largest magnitude is `largest`.
Formula mx_scale(ScaleRule rule, const Formula& largest = amax);
/// 2 to the power of `exponent`, within the range of E8M0.
Formula e8m0_power(const Formula& exponent);
/// An MX rule whose logarithm is rounded before it is made whole.
Formula by_float_log2(ScaleRule rule, Rounded rounded);

}  // namespace formulas
}  // namespace halfulp::tensors
