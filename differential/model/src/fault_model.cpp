#include "model/fault_model.hpp"

#include <algorithm>

#include "faults/fault_state.hpp"
#include "halfulp/catalogue.hpp"
#include "model/exact_input.hpp"

namespace halfulp {
namespace {

FaultState initial_state(const Conversion& conversion, const Operand& operand) {
  FaultState state{operand.applied_to(conversion), operand.index};
  auto [input, flags] = exact_input(state.conversion, operand);
  state.input = std::move(input);
  state.earlier_flags = flags;
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input)) state.bits = *bits;
  if (const auto* terms = std::get_if<const Terms*>(&operand.input)) {
    state.op = (*terms)->op;
    state.operand_bits = (*terms)->operands;
    state.operand_format = std::exchange(state.conversion.from, decimal);
  }
  return state;
}

}  // namespace

void History::add(const Conversion& conversion, const Operand& operand) {
  if (has_seen_subnormal || std::holds_alternative<const Terms*>(operand.input)) return;
  const FaultState state = initial_state(conversion, operand);
  const Format& to = conversion.to;
  // A value that is far too small becomes zero before any subnormal is made.
  has_seen_subnormal = state.is_subnormal_in(conversion.from) ||
                       (state.is_subnormal_in(to) &&
                        state.binade() >= detail::min_exponent(to) - to.mantissa_bits - 1);
}

FaultModel::FaultModel(const Conversion& conversion, std::vector<const Fault*> faults,
                       Arithmetic arithmetic)
    : conversion_(conversion), faults_(std::move(faults)), arithmetic_(arithmetic) {
  // Faults act once each and in the library's order, however they were listed.
  std::sort(faults_.begin(), faults_.end());
  faults_.erase(std::unique(faults_.begin(), faults_.end()), faults_.end());
  for (const Fault* fault : faults_) {
    if (fault->change_conversion != nullptr) fault->change_conversion(conversion_);
  }
}

oracle::Answer FaultModel::predict(const Operand& operand, const History& history) const {
  FaultState state = initial_state(conversion_, operand);
  state.is_quick = arithmetic_ == Arithmetic::quick;
  state.follows_subnormal = history.has_seen_subnormal;
  for (const Fault* fault : faults_) {
    if (fault->change_input != nullptr) fault->change_input(state, fault->parameter);
  }
  const oracle::Answer exact = state.convert(state.conversion, state.input);
  state.result = exact.result;
  // Real code copies a value that needs no converting, and so leaves a signalling NaN as it is.
  if (const auto* bits = std::get_if<std::uint64_t>(&operand.input);
      bits != nullptr && faults_.empty() && conversion_.from == conversion_.to &&
      detail::is_nan(conversion_.to, exact.result.bits) && detail::is_nan(conversion_.to, *bits))
    state.result.bits = *bits & detail::used_bits(conversion_.to);
  for (const Fault* fault : faults_) {
    if (fault->change_result != nullptr) fault->change_result(state, fault->parameter);
  }
  return {{state.result.bits, merged(state.result.flags, state.earlier_flags)}, exact.open_case};
}

}  // namespace halfulp
