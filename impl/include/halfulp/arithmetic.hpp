#pragma once

// Correctly rounded scalar arithmetic. Like the scalar converter it is header-only and
// integer-only, so it gives the same bits at compile time, in CUDA and HIP device code, and under
// any floating-point environment.

#include <cstdint>

#include "halfulp/detail/operate.hpp"
#include "halfulp/float.hpp"
#include "halfulp/operation.hpp"
#include "halfulp/scalar.hpp"

namespace halfulp {

/// Any operation but Op::dot, on bit patterns of a float or an integer format. `index` is the
/// element's position, from which a seeded stochastic rounding draws R.
///
///     static_assert(compute({Op::fma, {f16, f16}}, {0x520b, 0x00e9, 0x2ff6}).bits == 0x3001);
[[nodiscard]] HALFULP_INLINE Result compute(const Operation& operation, Operands operands,
                                            std::uint64_t index = 0) {
  using detail::Category;
  using detail::Unpacked;
  const Conversion& conversion = operation.conversion;
  const Format& from = conversion.from;
  const int count = operand_count(operation.op);
  const Unpacked a = detail::unpack(from, operands.a, conversion.policy);
  const Unpacked b = count > 1 ? detail::unpack(from, operands.b, conversion.policy) : Unpacked{};
  const Unpacked c = count > 2 ? detail::unpack(from, operands.c, conversion.policy) : Unpacked{};

  Unpacked x = detail::is_nan(a) ? a : (detail::is_nan(b) ? b : c);
  bool invalid = false;
  if (detail::is_nan(x)) {
    // Packing raises the flag for `x` itself.
    invalid = b.category == Category::signalling_nan || c.category == Category::signalling_nan ||
              detail::is_zero_by_infinity(a, b);
  } else {
    x = detail::unrounded(operation, a, b, c);
    invalid = detail::is_nan(x);
  }
  Result result = detail::pack(conversion, index, x);
  result.flags.invalid = result.flags.invalid || invalid;
  result.flags.division_by_zero =
      operation.op == Op::div && a.category == Category::finite && b.category == Category::zero;
  return result;
}

namespace detail {

template <Op op, Format F>
HALFULP_CONSTEXPR Float<F> compute_float(Float<F> a, Float<F> b = {}, Float<F> c = {}) {
  // A local copy, because device code cannot refer to the host's constants.
  constexpr Operation operation = {op, {F, F}};
  return Float<F>::from_bits(compute(operation, {a.bits(), b.bits(), c.bits()}).bits);
}

}  // namespace detail

// Arithmetic on Float rounds once, under rne and nosat. Both operands have one format, since
// nothing is converted unasked. It is not in float.hpp, whose users may have defined their own.

template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> operator+(Float<F> a, Float<F> b) {
  return detail::compute_float<Op::add>(a, b);
}

template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> operator-(Float<F> a, Float<F> b) {
  return detail::compute_float<Op::sub>(a, b);
}

template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> operator*(Float<F> a, Float<F> b) {
  return detail::compute_float<Op::mul>(a, b);
}

template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> operator/(Float<F> a, Float<F> b) {
  return detail::compute_float<Op::div>(a, b);
}

template <Format F>
HALFULP_INLINE Float<F>& operator+=(Float<F>& a, Float<F> b) {
  return a = a + b;
}

template <Format F>
HALFULP_INLINE Float<F>& operator-=(Float<F>& a, Float<F> b) {
  return a = a - b;
}

template <Format F>
HALFULP_INLINE Float<F>& operator*=(Float<F>& a, Float<F> b) {
  return a = a * b;
}

template <Format F>
HALFULP_INLINE Float<F>& operator/=(Float<F>& a, Float<F> b) {
  return a = a / b;
}

/// Changes only the sign. Where the code of -0 is the NaN, zero and the NaN stay as they are.
template <Format F>
  requires(F.is_signed)
[[nodiscard]] HALFULP_INLINE Float<F> operator-(Float<F> a) {
  constexpr Format local = F;
  if (local.nan == NanEncoding::neg_zero && detail::code_of(local, a.bits()) == 0) return a;
  return Float<F>::from_bits(a.bits() ^ detail::sign_bit(local));
}

template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> sqrt(Float<F> a) {
  return detail::compute_float<Op::sqrt>(a);
}

/// a * b + c, rounded once.
template <Format F>
[[nodiscard]] HALFULP_INLINE Float<F> fma(Float<F> a, Float<F> b, Float<F> c) {
  return detail::compute_float<Op::fma>(a, b, c);
}

}  // namespace halfulp
