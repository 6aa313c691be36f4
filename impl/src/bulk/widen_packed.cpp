// Widening in lanes of 16 bits, for results that have nothing in the low half of an f32.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bulk/widen_packed.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bulk/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

WidenKernel select_widen_packed(const WidenPlan& /*plan*/) { return nullptr; }

#else

/// `words` are the results, or their high halves.
template <typename Out>
HWY_INLINE void store_words(Vector<std::uint16_t> words, const Output<Out>& out,
                            std::size_t index) {
  if constexpr (sizeof(Out) == 2) {
    out.store(words, index);
  } else {
    const auto zero = splat<std::uint16_t>(0);
    out.store(interleave<std::uint16_t, false>(zero, words), index);
    out.store(interleave<std::uint16_t, true>(zero, words), index + hn::Lanes(Tag<Out>()));
  }
}

template <typename Out>
class TableStep {
 public:
  HWY_INLINE TableStep(const WidenPlan& plan, const Batch& batch)
      : tables_(plan.tables), in_(batch.in) {}

  HWY_INLINE void operator()(std::size_t index, const Output<Out>& out) const {
    const V bits = reorder_blocks<sizeof(Out), Reorder::before_unpacking, std::uint8_t>(
        load(Tag<std::uint8_t>(), in_, index));
    const V code = hn::And(bits, all(tables_.code_mask));
    const V from_least = table_index(code);
    const V from_top = table_index(hn::Xor(code, all(tables_.code_mask)));
    V low = hn::Or(hn::TableLookupBytesOr0(table(tables_.least[0]), from_least),
                   hn::TableLookupBytesOr0(table(tables_.top[0]), from_top));
    V high = hn::Or(hn::TableLookupBytesOr0(table(tables_.least[1]), from_least),
                    hn::TableLookupBytesOr0(table(tables_.top[1]), from_top));
    const V sign = hn::And(bits, all(tables_.sign_bit));
    high = hn::Xor(high, hn::IfThenZeroElse(hn::Eq(sign, all(0)), all(0x80)));
    if (tables_.negative_zero != 0) {
      const auto is_negative_zero = hn::Eq(hn::Or(code, sign), all(tables_.sign_bit));
      low = hn::IfThenElse(is_negative_zero, all(tables_.negative_zero), low);
      high = hn::IfThenElse(is_negative_zero, all(tables_.negative_zero >> 8), high);
    }
    store_words(combine<false>(code, low, high), out, index);
    store_words(combine<true>(code, low, high), out, index + hn::Lanes(Tag<std::uint16_t>()));
  }

 private:
  using V = Vector<std::uint8_t>;

  static HWY_INLINE V all(std::uint64_t bits) { return splat<std::uint8_t>(bits); }

  /// From 16 up it has the top bit set, for which a look-up gives 0.
  static HWY_INLINE V table_index(V place) {
    return hn::And(hn::SaturatedAdd(place, all(0x70)), all(0x8f));
  }

  template <bool upper>
  [[nodiscard]] HWY_INLINE Vector<std::uint16_t> combine(V code, V low, V high) const {
    const Tag<std::uint16_t> d;
    const auto shifted = hn::Mul(hn::BitCast(d, interleave<std::uint8_t, upper>(code, all(0))),
                                 splat<std::uint16_t>(tables_.factor));
    return hn::Add(hn::Add(shifted, splat<std::uint16_t>(tables_.rebias)),
                   hn::BitCast(d, interleave<std::uint8_t, upper>(low, high)));
  }

  // A copy, so that the compiler knows that storing results cannot change it.
  WidenTables tables_;
  const std::uint8_t* in_;
};

/// bf16 is the high half of f32, once its NaNs are quiet.
class HighHalfStep {
 public:
  HWY_INLINE HighHalfStep(const WidenPlan& /*plan*/, const Batch& batch) : in_(batch.in) {}

  HWY_INLINE void operator()(std::size_t index, const Output<std::uint32_t>& out) const {
    using Word = std::uint16_t;
    const auto bits =
        reorder_blocks<2, Reorder::before_unpacking, Word>(load(Tag<Word>(), in_, index));
    const auto is_nan = less<Word>(splat<Word>(0x7f80), hn::And(bits, splat<Word>(0x7fff)));
    store_words(hn::Or(bits, hn::IfThenElseZero(is_nan, splat<Word>(0x40))), out, index);
  }

 private:
  const std::uint8_t* in_;
};

template <typename In, typename Out, typename Step>
void widen_packed(const WidenPlan& plan, const Batch& batch) {
  run_batch<In, Out>(Step(plan, batch), batch);
}

WidenKernel select_widen_packed(const WidenPlan& plan) {
  if (plan.in_size == 2) return widen_packed<std::uint16_t, std::uint32_t, HighHalfStep>;
  if (plan.out_size == 2)
    return widen_packed<std::uint8_t, std::uint16_t, TableStep<std::uint16_t>>;
  return widen_packed<std::uint8_t, std::uint32_t, TableStep<std::uint32_t>>;
}

#endif

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(select_widen_packed);

WidenKernel packed_kernel(const WidenPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(select_widen_packed)(plan);
}

}  // namespace halfulp::bulk
#endif
