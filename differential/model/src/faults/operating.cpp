// Faults that round in the middle of an operation.

#include "faults/fault_state.hpp"
#include "halfulp/catalogue.hpp"
#include "oracle/arithmetic.hpp"
#include "oracle/codec.hpp"

namespace halfulp {
namespace {

enum class Between : std::uint8_t { result, f32 };

/// Does `first` on x and y, rounds that, and does `second` on it and z.
void in_two_steps(FaultState& a, int between, std::pair<Op, Op> ops,
                  const std::array<oracle::Value, 3>& operands) {
  Conversion rounding = a.conversion;
  if (static_cast<Between>(between) == Between::f32) rounding = {rounding.from, f32, rounding.round, {}, rounding.random};
  const auto& [x, y, z] = operands;
  const oracle::Value first = oracle::exact_value(ops.first, rounding.round, x, y, {}).value;
  const Result rounded = a.convert(rounding, first).result;
  a.input = oracle::exact_value(ops.second, rounding.round, oracle::decode(rounding.to, rounded.bits), z, {}).value;
  a.earlier_flags = merged(a.earlier_flags, rounded.flags);
}

void unfused(FaultState& a, int between) {
  if (a.op == Op::fma) in_two_steps(a, between, {Op::mul, Op::add}, a.operands());
}

void via_reciprocal(FaultState& a, int between) {
  if (a.op != Op::div) return;
  const auto operands = a.operands();
  in_two_steps(a, between, {Op::div, Op::mul}, {{{.magnitude = {1}}, operands[1], operands[0]}});
}

Fault only_for(Op op, Fault fault) {
  fault.op = op;
  return fault;
}

}  // namespace

std::vector<Fault> operating_faults() {
  return {
      only_for(Op::fma, on_input("unfused", "", unfused,
                                 "The product is rounded to the result's format before it is added.")),
      only_for(Op::fma, on_input("unfused", "f32", unfused,
                                 "The product is rounded to f32 before it is added.", Between::f32)),
      only_for(Op::div, on_input("via-reciprocal", "", via_reciprocal,
                                 "It multiplies by the divisor's reciprocal, rounded to the result's format.")),
      only_for(Op::div, on_input("via-reciprocal", "f32", via_reciprocal,
                                 "It multiplies by the divisor's reciprocal, rounded to f32.", Between::f32)),
  };
}

}  // namespace halfulp
