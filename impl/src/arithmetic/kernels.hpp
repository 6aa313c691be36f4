#pragma once

#include <cstddef>
#include <cstdint>

#include "halfulp/operation.hpp"

namespace halfulp::bulk {

/// Whole groups of elements for a kernel. An operand that the operation does not take is `a` again.
struct OperandBatch {
  const std::uint8_t* a = nullptr;
  const std::uint8_t* b = nullptr;
  const std::uint8_t* c = nullptr;
  std::uint8_t* out = nullptr;
  std::size_t count = 0;
};

/// It must run under an OwnControlState.
using ArithmeticKernel = void (*)(const Operation&, const OperandBatch&);

// Each gives the kernel for this CPU, or null if there is none.

/// Operands and results are in the format `working`, which working_format() chose.
ArithmeticKernel wide_kernel(Op op, const Format& working);

/// Operands and results are in `format`, for an operation that suits_direct_kernel().
ArithmeticKernel direct_kernel(Op op, const Format& format);

}  // namespace halfulp::bulk
