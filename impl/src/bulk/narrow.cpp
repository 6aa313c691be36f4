// The general narrowing kernel: f32 or f64 to any smaller float format, in integer arithmetic
// alone.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bulk/narrow.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <type_traits>

#include "bulk/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

NarrowKernel select_narrow(const NarrowPlan& /*plan*/) { return nullptr; }

#else

using Source = NarrowPlan::Source;
using Mode = NarrowPlan::Mode;

template <Source source, Mode mode, bool plain>
class NarrowStep {
 public:
  using Lane = std::conditional_t<source == Source::f64, std::uint64_t, std::uint32_t>;

  NarrowStep(const NarrowPlan& plan, const Batch& batch)
      : plan_(plan), in_(batch.in), random_(batch.random) {}

  HALFULP_STEP Vector<Lane> operator()(std::size_t index) const {
    const V bits = load_source(index);
    V magnitude = hn::And(bits, all(sign_mask - 1));
    M negative = less<Lane>(bits, all(0));
    if constexpr (!plain) {
      if (plan_.drops_sign) negative = less<Lane>(magnitude, all(0));
      if (plan_.flushes_input) {
        magnitude = hn::IfThenZeroElse(less<Lane>(magnitude, all(leading_one)), magnitude);
      }
    }
    const V result = finish(round(magnitude, negative, index), magnitude, negative);
    const M special = less<Lane>(all(infinity - 1), magnitude);
    if (HWY_LIKELY(hn::AllFalse(Tag<Lane>(), special))) return result;
    return hn::IfThenElse(special, special_result(magnitude, negative), result);
  }

 private:
  using V = Vector<Lane>;
  using M = Mask<Lane>;

  static constexpr int width = 8 * sizeof(Lane);
  static constexpr int mantissa_bits = source == Source::f32 ? 23 : width - 12;
  static constexpr Lane sign_mask = Lane{1} << (width - 1);
  static constexpr Lane leading_one = Lane{1} << mantissa_bits;
  static constexpr Lane infinity = sign_mask - leading_one;

  static HWY_INLINE V all(std::uint64_t bits) { return splat<Lane>(bits); }

  [[nodiscard]] HWY_INLINE V load_source(std::size_t index) const {
    const Tag<Lane> d;
    if constexpr (source == Source::f64_high) {
      const V first = load(d, in_, 2 * index);
      const V second = load(d, in_, 2 * index + hn::Lanes(d));
      const V sticky = hn::Min(hn::ConcatEven(d, second, first), all(1));
      return hn::Or(hn::ConcatOdd(d, second, first), sticky);
    } else {
      return load(d, in_, index);
    }
  }

  [[nodiscard]] HWY_INLINE V tie_increment(V lower) const {
    return hn::OrAnd(all(plan_.tie_always), lower, all(plan_.tie_if_odd));
  }

  /// 1 where the stochastic modes round `scaled` / 2^shift up.
  [[nodiscard]] HWY_INLINE V stochastic_carry(V scaled, V shift, std::size_t index) const {
    // The fraction is put just under the lane's top bit, which then receives the carry.
    const V point = all(width - 1);
    const V left = excess<Lane>(point, shift);
    const V right = hn::Min(excess<Lane>(shift, point), point);
    const V kept = hn::Shr(scaled, right);
    const V sticky = hn::Min(hn::Xor(hn::Shl(kept, right), scaled), all(1));
    V fraction = hn::OrAnd(sticky, hn::Shl(kept, left), all(sign_mask - 1));

    const int spare_bits = width - 1 - plan_.random_bits;
    if (plan_.rounds_fraction) {
      const V tie = tie_increment(hn::ShiftRightSame(fraction, spare_bits));
      fraction = hn::Add(hn::Add(fraction, tie), all((Lane{1} << (spare_bits - 1)) - 1));
    }
    const V sum =
        hn::Add(hn::ShiftRightSame(fraction, spare_bits), load(Tag<Lane>(), random_, index));
    return hn::ShiftRightSame(sum, plan_.random_bits);
  }

  /// Rounds scaled / 2^shift to an integer.
  [[nodiscard]] HWY_INLINE V divide(V scaled, V shift, M negative, std::size_t index) const {
    // Past this, the quotient is under a half whatever the shift, and only its being zero counts.
    const V bounded = hn::Min(shift, all(mantissa_bits + 3));
    const V lower = hn::Shr(scaled, bounded);
    if constexpr (mode == Mode::stochastic) {
      return hn::Add(lower, stochastic_carry(scaled, shift, index));
    } else if constexpr (mode == Mode::nearest) {
      const V under_half = hn::Shr(all(sign_mask - 1), hn::Sub(all(width), bounded));
      return hn::Shr(hn::Add(hn::Add(scaled, under_half), tie_increment(lower)), bounded);
    } else {
      const V even = hn::Sub(hn::And(lower, all(1)), all(1));
      const V up = hn::OrAnd(by_sign<Lane>(negative, plan_.up), even, all(plan_.up_if_even));
      const V under_one = hn::Shr(up, hn::Sub(all(width), bounded));
      return hn::Shr(hn::Add(scaled, under_one), bounded);
    }
  }

  /// The result's code, as if the exponent had no upper limit.
  [[nodiscard]] HWY_INLINE V round(V magnitude, M negative, std::size_t index) const {
    const auto dropped_bits = static_cast<Lane>(plan_.dropped_bits);
    if (!plain && plan_.lacks_zero) {
      // The upper half of the source's subnormals is spread over a whole binade below the rest.
      const V spread = excess<Lane>(magnitude, excess<Lane>(all(leading_one), magnitude));
      return divide(excess<Lane>(spread, all(plan_.rebias << mantissa_bits)), all(dropped_bits),
                    negative, index);
    }
    // Taking the exponent down to 1 leaves the significand with its leading one. A normal result
    // needs only `rebias` taken; each binade short of that is one more bit to shift out.
    const V binades = hn::ShiftRight<mantissa_bits>(excess<Lane>(magnitude, all(leading_one)));
    const V taken = hn::Min(binades, all(plan_.rebias));
    const V scaled = hn::Sub(magnitude, hn::ShiftLeft<mantissa_bits>(taken));
    const V shift = hn::Sub(all(plan_.rebias + dropped_bits), taken);
    const V code = divide(scaled, shift, negative, index);
    if (plain || !plan_.flushes_output) return code;
    return hn::IfThenZeroElse(is_tiny(magnitude, scaled, shift, negative, index), code);
  }

  [[nodiscard]] HWY_INLINE M is_tiny(V magnitude, V scaled, V shift, M negative,
                                     std::size_t index) const {
    const M below_normal = less<Lane>(magnitude, all((plan_.rebias + 1) << mantissa_bits));
    if (plan_.tiny_before_rounding) return below_normal;
    // With no lower limit, the binade under the least normal would keep one more bit.
    const V finer = divide(hn::Add(scaled, scaled), shift, negative, index);
    const M reaches_normal = hn::Eq(finer, all((2 * leading_one) >> plan_.dropped_bits));
    return hn::AndNot(reaches_normal, below_normal);
  }

  /// Applies the overflow policy, and adds the sign.
  [[nodiscard]] HWY_INLINE V finish(V code, V magnitude, M negative) const {
    const V limit = mode == Mode::directed ? by_sign<Lane>(negative, plan_.overflow_code)
                                           : all(plan_.overflow_code[0]);
    V sign = hn::IfThenElseZero(negative, all(plan_.sign_bit));
    if constexpr (plain) return hn::Or(hn::Min(code, limit), sign);

    if (plan_.lacks_negative_zero) sign = hn::IfThenZeroElse(hn::Eq(code, all(0)), sign);
    V result = hn::ShiftLeftSame(hn::Or(hn::Min(code, limit), sign), plan_.padding_bits);
    if (plan_.below_least) {
      const Lane least = plan_.rebias == 0 ? leading_one / 2 : Lane(plan_.rebias << mantissa_bits);
      result = hn::IfThenElse(less<Lane>(magnitude, all(least)), all(*plan_.below_least), result);
    }
    if (plan_.below_zero) {
      const M is_zero = hn::Eq(plan_.lacks_zero ? magnitude : code, all(0));
      result = hn::IfThenElse(hn::AndNot(is_zero, negative), all(*plan_.below_zero), result);
    }
    return result;
  }

  [[nodiscard]] HWY_INLINE V special_result(V magnitude, M negative) const {
    const Specials& specials = plan_.specials;
    const V payload =
        hn::And(hn::ShiftRightSame(magnitude, plan_.dropped_bits), all(specials.payload_mask));
    const V nan = hn::Or(by_sign<Lane>(negative, specials.nan),
                         hn::ShiftLeftSame(payload, plan_.padding_bits));
    return hn::IfThenElse(hn::Eq(magnitude, all(infinity)),
                          by_sign<Lane>(negative, specials.infinity), nan);
  }

  // A copy, so that the compiler knows that storing results cannot change it.
  NarrowPlan plan_;
  const std::uint8_t* in_;
  const std::uint8_t* random_;
};

template <Source source, Mode mode, bool plain, typename Out>
void narrow(const NarrowPlan& plan, const Batch& batch) {
  using In = std::conditional_t<source == Source::f32, std::uint32_t, std::uint64_t>;
  run_batch<In, Out>(NarrowStep<source, mode, plain>(plan, batch), batch);
}

template <Source source, Mode mode, bool plain>
NarrowKernel select_size(const NarrowPlan& plan) {
  // Small targets need only the high word of an f64, unless they are rounded stochastically.
  if constexpr (source != Source::f64 || mode == Mode::stochastic) {
    if (plan.out_size == 1) return narrow<source, mode, plain, std::uint8_t>;
    if (plan.out_size == 2) return narrow<source, mode, plain, std::uint16_t>;
  }
  return narrow<source, mode, plain, std::uint32_t>;
}

template <Source source, Mode mode>
NarrowKernel select_plain(const NarrowPlan& plan) {
  // The usual conversions from f32 have the packed kernel.
  if constexpr (source != Source::f32) {
    if (plan.is_plain) return select_size<source, mode, true>(plan);
  }
  return select_size<source, mode, false>(plan);
}

template <Source source>
NarrowKernel select_mode(const NarrowPlan& plan) {
  if (plan.mode == Mode::nearest) return select_plain<source, Mode::nearest>(plan);
  if (plan.mode == Mode::directed) return select_plain<source, Mode::directed>(plan);
  if constexpr (source == Source::f64_high) {
    return nullptr;
  } else {
    return select_size<source, Mode::stochastic, false>(plan);
  }
}

NarrowKernel select_narrow(const NarrowPlan& plan) {
  if (plan.source == Source::f32) return select_mode<Source::f32>(plan);
  if (plan.source == Source::f64) return select_mode<Source::f64>(plan);
  return select_mode<Source::f64_high>(plan);
}

#endif

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(select_narrow);

NarrowKernel general_kernel(const NarrowPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(select_narrow)(plan);
}

}  // namespace halfulp::bulk
#endif
