#pragma once

// The arithmetic of the vendor's f16 and bf16 types. CUDA's headers promise rounding to nearest for
// all of it, even where they start from an approximate instruction, and HIP's claim no less.

#include <cstdint>

#include "function_list.hpp"
#include "vendor.hpp"

// Older headers have no arithmetic for the host.
#if defined(HALFULP_ON_DEVICE) || HIP_VERSION_MAJOR >= 7 || CUDART_VERSION >= 12020
#define HALFULP_HAS_ARITHMETIC 1
#endif

#define HALFULP_OPERATION(Name, operation, function, operands)                           \
  struct Name {                                                                          \
    static constexpr const char* name = #function;                                       \
    static constexpr const char* op = operation;                                         \
    template <typename Value>                                                            \
    HALFULP_KERNEL_CODE static Value on(const Value& a, [[maybe_unused]] const Value& b, \
                                        [[maybe_unused]] const Value& c) {               \
      return function operands;                                                          \
    }                                                                                    \
  }

namespace halfulp::capture {

#ifdef HALFULP_HAS_ARITHMETIC

/// The operands of one call are three neighbours in memory. `since` is the first sm_N that has it.
template <typename Caller, typename Value, int since>
struct ArithmeticStep {
  HALFULP_KERNEL_CODE void operator()([[maybe_unused]] std::size_t index,
                                      [[maybe_unused]] const Value* in,
                                      [[maybe_unused]] Value* out) const {
#ifdef __CUDA_ARCH__
    if constexpr (__CUDA_ARCH__ >= 10 * since)
#endif
      out[index] = Caller::on(in[3 * index], in[3 * index + 1], in[3 * index + 2]);
  }
};

/// Neighbouring rows share a call of a packed function.
inline std::vector<std::uint16_t> operands_by_call(const OperandRows& rows, std::size_t lanes) {
  std::vector<std::uint16_t> codes((rows.size() + lanes - 1) / lanes * lanes * 3);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t first = row / lanes * lanes * 3 + row % lanes;
    codes[first] = static_cast<std::uint16_t>(rows[row].a[0]);
    codes[first + lanes] = static_cast<std::uint16_t>(rows[row].b[0]);
    codes[first + 2 * lanes] = static_cast<std::uint16_t>(rows[row].c);
  }
  return codes;
}

template <typename Caller, typename Value, int since>
Codes compute_arithmetic(const OperandRows& rows) {
  constexpr std::size_t lanes = sizeof(Value) / 2;
  std::vector<std::uint16_t> codes = operands_by_call(rows, lanes);
  const std::size_t calls = codes.size() / (3 * lanes);
  Buffers& buffers = shared_buffers();
  const Value* inputs = buffers.inputs.make_room<Value>(3 * calls);
  buffers.inputs.write(codes.data(), 3 * calls * sizeof(Value));
  for_each_index(calls, ArithmeticStep<Caller, Value, since>{}, inputs,
                 buffers.outputs.make_room<Value>(calls));
  codes.resize(rows.size());
  buffers.outputs.read(codes.data(), 2 * codes.size());
  return {codes.begin(), codes.end()};
}

template <typename Value, int since, typename... Callers>
void add_operations(Operations& operations, const Layout& format) {
  (operations.push_back(
       {Callers::name, Callers::op, format, format, compute_arithmetic<Callers, Value, since>}),
   ...);
}

HALFULP_OPERATION(Add, "add", __hadd, (a, b));
HALFULP_OPERATION(Sub, "sub", __hsub, (a, b));
HALFULP_OPERATION(Mul, "mul", __hmul, (a, b));
HALFULP_OPERATION(Div, "div", __hdiv, (a, b));
HALFULP_OPERATION(Sqrt, "sqrt", hsqrt, (a));
HALFULP_OPERATION(Fma, "fma", __hfma, (a, b, c));
HALFULP_OPERATION(AddPair, "add", __hadd2, (a, b));
HALFULP_OPERATION(SubPair, "sub", __hsub2, (a, b));
HALFULP_OPERATION(MulPair, "mul", __hmul2, (a, b));
HALFULP_OPERATION(DivPair, "div", __h2div, (a, b));
HALFULP_OPERATION(SqrtPair, "sqrt", h2sqrt, (a));
HALFULP_OPERATION(FmaPair, "fma", __hfma2, (a, b, c));

template <typename Value, typename Pair, int since>
void add_arithmetic(Operations& operations, const Layout& format) {
#if defined(HALFULP_ON_DEVICE) && !defined(HALFULP_HIP)
  if (compiled_architecture() < since) return;
#endif
  add_operations<Value, since, Add, Sub, Mul, Div>(operations, format);
  add_operations<Pair, since, AddPair, SubPair, MulPair, DivPair>(operations, format);
#ifdef HALFULP_ON_DEVICE
  add_operations<Value, since, Sqrt, Fma>(operations, format);
  add_operations<Pair, since, SqrtPair, FmaPair>(operations, format);
#endif
}

#endif

inline Operations list_arithmetic() {
  Operations operations;
#ifdef HALFULP_HAS_ARITHMETIC
  add_arithmetic<__half, __half2, 53>(operations, f16);
#ifdef HALFULP_HAS_BF16_AND_FP8
  add_arithmetic<HALFULP_LOWER(bfloat16), HALFULP_LOWER(bfloat162), 80>(operations, bf16);
#endif
#endif
  return operations;
}

}  // namespace halfulp::capture
