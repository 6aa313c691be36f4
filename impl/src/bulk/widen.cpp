// The general widening kernel: any smaller float format to f32 or f64, exactly.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bulk/widen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bulk/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

WidenKernel select_widen(const WidenPlan& /*plan*/) { return nullptr; }

#else

template <typename In, typename Out>
class WidenStep {
 public:
  using Lane = Out;

  WidenStep(const WidenPlan& plan, const Batch& batch) : plan_(plan), in_(batch.in) {}

  HWY_INLINE Vector<Lane> operator()(std::size_t index) const {
    V bits = load_source(index);
    if (plan_.padding_bits != 0) bits = hn::ShiftRightSame(bits, plan_.padding_bits);
    const V code = hn::And(bits, all(plan_.code_mask));
    const V sign = hn::And(bits, all(plan_.sign_bit));
    const V shifted = hn::ShiftLeftSame(code, plan_.added_bits);

    V result = hn::Add(shifted, all(plan_.rebias));
    result = hn::IfThenElse(less<Lane>(code, all(plan_.subnormal_limit)), normalise(code), result);
    result =
        hn::IfThenElse(less<Lane>(code, all(plan_.zero_limit)), all(plan_.zero_result), result);
    result = hn::Or(result, hn::ShiftLeftSame(sign, plan_.sign_shift));
    if (plan_.nan_is_negative_zero) {
      const auto is_nan = hn::Eq(hn::Or(code, sign), all(plan_.sign_bit));
      result = hn::IfThenElse(is_nan, all(plan_.specials.nan[0]), result);
    }

    const auto special = less<Lane>(all(plan_.max_code), code);
    if (HWY_LIKELY(hn::AllFalse(Tag<Lane>(), special))) return result;
    const auto negative = hn::Ne(sign, all(0));
    const Specials& specials = plan_.specials;
    const V nan =
        hn::OrAnd(by_sign<Lane>(negative, specials.nan), shifted, all(specials.payload_mask));
    result = hn::IfThenElse(special, by_sign<Lane>(negative, specials.infinity), result);
    return hn::IfThenElse(less<Lane>(all(plan_.top_code), code), nan, result);
  }

 private:
  using V = Vector<Lane>;

  static HWY_INLINE V all(std::uint64_t bits) { return splat<Lane>(bits); }

  [[nodiscard]] HWY_INLINE V load_source(std::size_t index) const {
    const Tag<Lane> d;
    const auto narrow = load(hn::Rebind<In, Tag<Lane>>(), in_, index);
    if constexpr (sizeof(In) == sizeof(Lane)) {
      return narrow;
    } else if constexpr (sizeof(In) < 4 && sizeof(Lane) == 8) {
      return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<std::uint32_t, Tag<Lane>>(), narrow));
    } else {
      return hn::PromoteTo(d, narrow);
    }
  }

  /// The float unit finds the leading one. The code is small enough to convert exactly, so the
  /// host's rounding mode and flushing play no part.
  [[nodiscard]] HWY_INLINE V normalise(V code) const {
    const hn::RebindToSigned<Tag<Lane>> integers;
    const hn::RebindToFloat<Tag<Lane>> floats;
    const V mantissa = sizeof(In) == 4 ? hn::And(code, all(plan_.subnormal_limit - 1)) : code;
    const auto value = hn::ConvertTo(floats, hn::BitCast(integers, mantissa));
    return hn::Add(hn::BitCast(Tag<Lane>(), value), all(plan_.subnormal_scale));
  }

  // A copy, so that the compiler knows that storing results cannot change it.
  WidenPlan plan_;
  const std::uint8_t* in_;
};

template <typename In, typename Out>
void widen(const WidenPlan& plan, const Batch& batch) {
  run_batch<In, Out>(WidenStep<In, Out>(plan, batch), batch);
}

template <typename Out>
WidenKernel select_size(const WidenPlan& plan) {
  if (plan.in_size == 1) return widen<std::uint8_t, Out>;
  if (plan.in_size == 2) return widen<std::uint16_t, Out>;
  return widen<std::uint32_t, Out>;
}

WidenKernel select_widen(const WidenPlan& plan) {
  if (plan.out_size == 4) return select_size<std::uint32_t>(plan);
#if HWY_HAVE_FLOAT64
  return select_size<std::uint64_t>(plan);
#else
  return nullptr;
#endif
}

#endif

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(select_widen);

WidenKernel general_kernel(const WidenPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(select_widen)(plan);
}

}  // namespace halfulp::bulk
#endif
