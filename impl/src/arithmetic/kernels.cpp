// Arithmetic in the host's f32 and f64, arranged so that the narrow result is rounded correctly.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "arithmetic/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "arithmetic/kernels.hpp"
#include "bulk/lanes-inl.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

// Without f64 lanes, Highway's division and square root are only estimates.
#if HWY_TARGET == HWY_SCALAR || !HWY_HAVE_FLOAT64

ArithmeticKernel select_wide_arithmetic(Op /*op*/, const Format& /*working*/) { return nullptr; }
ArithmeticKernel select_direct_arithmetic(Op /*op*/, const Format& /*format*/) { return nullptr; }

#else

template <typename T>
HWY_INLINE Mask<T> nan_lanes(Vector<T> bits, const Format& format) {
  return less<T>(splat<T>(detail::top_code(format)),
                 hn::And(bits, splat<T>(detail::code_mask(format))));
}

/// CPUs differ on which NaN an operation gives, and compilers swap operands. So it is chosen here.
template <typename T>
HWY_INLINE Vector<T> with_chosen_nans(Vector<T> result, const Format& format,
                                      const OperandBatch& batch, std::size_t index) {
  const Mask<T> is_nan = nan_lanes<T>(result, format);
  if (HWY_LIKELY(hn::AllFalse(Tag<T>(), is_nan))) return result;
  Vector<T> nan = splat<T>(detail::top_code(format));
#pragma GCC unroll 3
  for (const std::uint8_t* operand : {batch.c, batch.b, batch.a}) {
    const Vector<T> bits = load(Tag<T>(), operand, index);
    nan = hn::IfThenElse(nan_lanes<T>(bits, format), bits, nan);
  }
  const Vector<T> quiet = splat<T>(std::uint64_t{1} << (format.mantissa_bits - 1));
  return hn::IfThenElse(is_nan, hn::Or(nan, quiet), result);
}

/// The host's own operation, rounded to nearest.
template <Op op, typename V>
HWY_INLINE V host_result(V a, V b) {
  if constexpr (op == Op::add) return hn::Add(a, b);
  if constexpr (op == Op::sub) return hn::Sub(a, b);
  if constexpr (op == Op::mul) return hn::Mul(a, b);
  if constexpr (op == Op::div) return hn::Div(a, b);
  if constexpr (op == Op::sqrt) return hn::Sqrt(a);
}

/// The bits of x + y rounded to odd. Knuth's TwoSum gives the error of the nearest sum exactly.
template <typename F, typename T = hwy::MakeUnsigned<F>>
HWY_INLINE Vector<T> sum_to_odd(Vector<F> x, Vector<F> y) {
  const Tag<T> d;
  const Vector<F> sum = hn::Add(x, y);
  const Vector<F> y_part = hn::Sub(sum, x);
  const Vector<F> error = hn::Add(hn::Sub(x, hn::Sub(sum, y_part)), hn::Sub(y, y_part));
  // An infinite sum has a NaN for its error, which fails this test.
  const Mask<T> inexact = hn::RebindMask(d, hn::Lt(hn::Zero(Tag<F>()), hn::Abs(error)));
  const Vector<T> went_up = hn::ShiftRight<8 * sizeof(T) - 1>(hn::BitCast(d, hn::Xor(sum, error)));
  const Vector<T> bits = hn::BitCast(d, sum);
  return hn::IfThenElse(inexact, hn::Or(hn::Sub(bits, went_up), splat<T>(1)), bits);
}

/// Op::add serves Op::sub too.
template <typename F, Op op>
void wide_arithmetic(const Operation& operation, const OperandBatch& given) {
  using T = hwy::MakeUnsigned<F>;
  constexpr Format format = sizeof(F) == 4 ? f32 : f64;
  const Tag<F> d;
  const OperandBatch batch = given;
  const Output<T> out{batch.out, false};
  // Negating the terms and their sum changes only the sign of an exact zero, to that of rdn.
  const bool down = operation.conversion.round == Rounding::rdn;
  const Vector<F> first_sign = down ? hn::SignBit(d) : hn::Zero(d);
  const Vector<F> second_sign = down != (operation.op == Op::sub) ? hn::SignBit(d) : hn::Zero(d);
  for (std::size_t index = 0; index < batch.count; index += hn::Lanes(d)) {
    Vector<F> a = load(d, batch.a, index);
    Vector<F> b = load(d, batch.b, index);
    Vector<T> result;
    if constexpr (op == Op::fma) {
      a = hn::Mul(a, b);
      b = load(d, batch.c, index);
    }
    if constexpr (op == Op::add || op == Op::fma) {
      result = hn::Xor(sum_to_odd<F>(hn::Xor(a, first_sign), hn::Xor(b, second_sign)),
                       hn::BitCast(Tag<T>(), first_sign));
    } else {
      result = hn::BitCast(Tag<T>(), host_result<op>(a, b));
    }
    out.store(with_chosen_nans<T>(result, format, batch, index), index);
  }
}

template <typename F>
ArithmeticKernel select_wide_op(Op op) {
  switch (op) {
    case Op::add:
    case Op::sub: return wide_arithmetic<F, Op::add>;
    case Op::mul: return wide_arithmetic<F, Op::mul>;
    case Op::div: return wide_arithmetic<F, Op::div>;
    case Op::sqrt: return wide_arithmetic<F, Op::sqrt>;
    case Op::fma: return wide_arithmetic<F, Op::fma>;
    default: return nullptr;
  }
}

ArithmeticKernel select_wide_arithmetic(Op op, const Format& working) {
  return working == f32 ? select_wide_op<float>(op) : select_wide_op<double>(op);
}

// The direct kernels round to nearest twice, in f32 and then in the format. That is harmless, since
// f32 has at least 2p + 2 bits for their p (Figueroa, "When is double rounding innocuous?", 1995).
// It does not hold for fma.

/// Among the subnormals f32 has 16 bits more than bf16, which is still enough: a sum is exact
/// there, a product near a tie is too, and a quotient stays 2^-8 of a step away from one.
struct DirectBf16 {
  static constexpr Format format = bf16;

  template <Op op>
  static HWY_INLINE Vector<std::uint16_t> results(const OperandBatch& batch, std::size_t index) {
    const Tag<std::uint32_t> d;
    const Pairs high = splat<std::uint32_t>(0xffff'0000);
    const Pairs a = load(d, batch.a, index / 2);
    const Pairs b = load(d, batch.b, index / 2);
    const Pairs lows = rounded<op>(hn::ShiftLeft<16>(a), hn::ShiftLeft<16>(b));
    const Pairs highs = rounded<op>(hn::And(a, high), hn::And(b, high));
    return hn::BitCast(Tag<std::uint16_t>(), hn::OrAnd(hn::ShiftRight<16>(lows), highs, high));
  }

 private:
  using Pairs = Vector<std::uint32_t>;

  /// The result is in the high half. It is a NaN whenever it should be, as the low half of the
  /// host's NaN is then 0.
  template <Op op>
  static HWY_INLINE Pairs rounded(Pairs a, Pairs b) {
    const Tag<float> d;
    const Pairs bits =
        hn::BitCast(Tag<std::uint32_t>(), host_result<op>(hn::BitCast(d, a), hn::BitCast(d, b)));
    const Pairs odd = hn::And(hn::ShiftRight<16>(bits), splat<std::uint32_t>(1));
    return hn::Add(hn::Add(bits, splat<std::uint32_t>(0x7fff)), odd);
  }
};

/// Only for targets with F16C. Highway's emulation of it does not round to nearest.
struct DirectF16 {
  static constexpr Format format = f16;

  template <Op op>
  static HWY_INLINE Vector<std::uint16_t> results(const OperandBatch& batch, std::size_t index) {
    return hn::Combine(Tag<std::uint16_t>(), half<op>(batch, index + hn::Lanes(Tag<float>())),
                       half<op>(batch, index));
  }

 private:
  template <Op op>
  static HWY_INLINE auto half(const OperandBatch& batch, std::size_t index) {
    const Tag<float> wide;
    const hn::Rebind<hwy::float16_t, Tag<float>> narrow;
    const auto result = host_result<op>(hn::PromoteTo(wide, load(narrow, batch.a, index)),
                                        hn::PromoteTo(wide, load(narrow, batch.b, index)));
    return hn::BitCast(hn::Half<Tag<std::uint16_t>>(), hn::DemoteTo(narrow, result));
  }
};

template <typename Direct, Op op>
void direct_arithmetic(const Operation& /*operation*/, const OperandBatch& given) {
  using T = std::uint16_t;
  const OperandBatch batch = given;
  const Output<T> out{batch.out, false};
  for (std::size_t index = 0; index < batch.count; index += hn::Lanes(Tag<T>())) {
    const Vector<T> results = Direct::template results<op>(batch, index);
    out.store(with_chosen_nans<T>(results, Direct::format, batch, index), index);
  }
}

template <typename Direct>
ArithmeticKernel select_direct_op(Op op) {
  switch (op) {
    case Op::add: return direct_arithmetic<Direct, Op::add>;
    case Op::sub: return direct_arithmetic<Direct, Op::sub>;
    case Op::mul: return direct_arithmetic<Direct, Op::mul>;
    case Op::div: return direct_arithmetic<Direct, Op::div>;
    case Op::sqrt: return direct_arithmetic<Direct, Op::sqrt>;
    default: return nullptr;
  }
}

ArithmeticKernel select_direct_arithmetic(Op op, const Format& format) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)
  if (format == f16) return select_direct_op<DirectF16>(op);
#endif
  return format == bf16 ? select_direct_op<DirectBf16>(op) : nullptr;
}

#endif

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(select_wide_arithmetic);
HWY_EXPORT(select_direct_arithmetic);

ArithmeticKernel wide_kernel(Op op, const Format& working) {
  return HWY_DYNAMIC_DISPATCH(select_wide_arithmetic)(op, working);
}

ArithmeticKernel direct_kernel(Op op, const Format& format) {
  return HWY_DYNAMIC_DISPATCH(select_direct_arithmetic)(op, format);
}

}  // namespace halfulp::bulk
#endif
