// x86's own conversions between f32 and f16.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bulk/f16c.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bulk/control_state.hpp"
#include "bulk/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

#if !HWY_ARCH_X86_64 || HWY_TARGET > HWY_AVX2 || defined(HWY_DISABLE_F16C)

NarrowKernel select_f16c_narrow(const NarrowPlan& /*plan*/) { return nullptr; }
WidenKernel select_f16c_widen(const WidenPlan& /*plan*/) { return nullptr; }

#else

/// The instruction lacks two directed modes, which choose between its results for up and down.
enum class F16cMode : std::uint8_t { current, away, odd };

template <F16cMode mode>
struct F16cNarrowStep {
  using Lane = std::uint16_t;

  const std::uint8_t* in;

  template <int rounding>
  [[nodiscard]] HWY_INLINE hn::Vec<hn::Half<Tag<Lane>>> convert_half(std::size_t index) const {
    const auto floats = load(Tag<float>(), in, index);
#if HWY_TARGET == HWY_AVX2
    return {_mm256_cvtps_ph(floats.raw, rounding)};
#else
    return {_mm512_maskz_cvtps_ph(0xffff, floats.raw, rounding)};
#endif
  }

  template <int rounding>
  [[nodiscard]] HWY_INLINE Vector<Lane> convert(std::size_t index) const {
    return hn::Combine(Tag<Lane>(), convert_half<rounding>(index + hn::Lanes(Tag<float>())),
                       convert_half<rounding>(index));
  }

  HWY_INLINE Vector<Lane> operator()(std::size_t index) const {
    if constexpr (mode == F16cMode::current) {
      return convert<_MM_FROUND_CUR_DIRECTION>(index);
    } else {
      // They have one sign, so the smaller code is the one nearer to zero.
      const auto up = convert<_MM_FROUND_TO_POS_INF>(index);
      const auto down = convert<_MM_FROUND_TO_NEG_INF>(index);
      if constexpr (mode == F16cMode::away) return hn::Max(up, down);
      return hn::OrAnd(hn::Min(up, down), hn::Or(up, down), splat<Lane>(1));
    }
  }
};

struct F16cWidenStep {
  using Lane = std::uint32_t;

  const std::uint8_t* in;

  HWY_INLINE Vector<Lane> operator()(std::size_t index) const {
    const auto halves = load(hn::Rebind<hwy::float16_t, Tag<Lane>>(), in, index);
    return hn::BitCast(Tag<Lane>(), hn::PromoteTo(Tag<float>(), halves));
  }
};

// These are not inlined, or the compiler could move conversions past the change of state.
template <F16cMode mode>
HWY_NOINLINE void run_f16c_narrow(const Batch& batch) {
  run_batch<std::uint32_t, std::uint16_t>(F16cNarrowStep<mode>{batch.in}, batch);
}
HWY_NOINLINE void run_f16c_widen(const Batch& batch) {
  run_batch<std::uint16_t, std::uint32_t>(F16cWidenStep{batch.in}, batch);
}

void f16c_narrow(const NarrowPlan& plan, const Batch& batch) {
  unsigned rounding =
      plan.mode == NarrowPlan::Mode::nearest ? _MM_ROUND_NEAREST : _MM_ROUND_TOWARD_ZERO;
  if (plan.up[0] != 0) rounding = _MM_ROUND_UP;
  if (plan.up[1] != 0) rounding = _MM_ROUND_DOWN;
  const OwnControlState state(rounding);
  run_f16c_narrow<F16cMode::current>(batch);
}

template <F16cMode mode>
void f16c_narrow_both_ways(const NarrowPlan& /*plan*/, const Batch& batch) {
  const OwnControlState state(_MM_ROUND_NEAREST);
  run_f16c_narrow<mode>(batch);
}

void f16c_widen(const WidenPlan& /*plan*/, const Batch& batch) {
  const OwnControlState state(_MM_ROUND_NEAREST);
  run_f16c_widen(batch);
}

NarrowKernel select_f16c_narrow(const NarrowPlan& plan) {
  if (plan.up_if_even != 0) return f16c_narrow_both_ways<F16cMode::odd>;
  if (plan.up[0] != 0 && plan.up[1] != 0) return f16c_narrow_both_ways<F16cMode::away>;
  return f16c_narrow;
}

WidenKernel select_f16c_widen(const WidenPlan& /*plan*/) { return f16c_widen; }

#endif

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(select_f16c_narrow);
HWY_EXPORT(select_f16c_widen);

NarrowKernel f16c_kernel(const NarrowPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(select_f16c_narrow)(plan);
}

WidenKernel f16c_kernel(const WidenPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(select_f16c_widen)(plan);
}

}  // namespace halfulp::bulk
#endif
