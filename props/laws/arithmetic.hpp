#pragma once

// The first law for arithmetic: the scalar code and the kernels give what the oracle gives.

#include <string>
#include <vector>

#include "format/keys.hpp"
#include "halfulp/operation.hpp"

namespace halfulp::props {

std::string show_operation(Op op, const Keys& keys, const Operands& operands);

/// A few aimed cases, repeated until they fill a kernel's group and part of another.
std::vector<Operands> draw_operand_buffer(const Operation& operation);

/// Every choice of operands, from a format of at most 16 bits with no padding.
std::vector<Operands> every_operand(Op op, const Format& from);

/// Checks the scalar code, and Calculator on every Highway target that this CPU has, on a whole
/// buffer. Returns "" or the first difference.
std::string find_arithmetic_disagreement(Op op, const Keys& keys,
                                         const std::vector<Operands>& buffer);

}  // namespace halfulp::props
