// What all kernels share. Highway includes this once for each target, hence the toggling guard.
#if defined(HALFULP_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFULP_LANES_INL
#undef HALFULP_LANES_INL
#else
#define HALFULP_LANES_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "bulk/kernels.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// No vector is longer than a group of bytes, so a group is always whole vectors.
template <typename T>
using Tag = hn::CappedTag<T, group_size / sizeof(T)>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
using Mask = hn::Mask<Tag<T>>;

template <typename T>
HWY_INLINE Vector<T> splat(std::uint64_t bits) {
  return hn::Set(Tag<T>(), static_cast<T>(bits));
}

/// Loads through bytes, because elements need not be aligned even to their own size.
template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const std::uint8_t* buffer, std::size_t index) {
  const hn::Repartition<std::uint8_t, D> bytes;
  return hn::BitCast(d, hn::LoadU(bytes, buffer + index * sizeof(hn::TFromD<D>)));
}

/// For lanes whose top bit is clear. Before AVX-512, x86 compares only signed lanes.
template <typename T>
HWY_INLINE Mask<T> less(Vector<T> a, Vector<T> b) {
  const hn::RebindToSigned<Tag<T>> d;
  return hn::RebindMask(Tag<T>(), hn::Lt(hn::BitCast(d, a), hn::BitCast(d, b)));
}

/// max(a - b, 0), for lanes whose top bit is clear.
template <typename T>
HWY_INLINE Vector<T> excess(Vector<T> a, Vector<T> b) {
  if constexpr (sizeof(T) <= 2) {
    return hn::SaturatedSub(a, b);
  } else {
    return hn::Sub(hn::Max(a, b), b);
  }
}

template <typename T>
HWY_INLINE Vector<T> by_sign(Mask<T> negative, const BySign& bits) {
  return hn::IfThenElse(negative, splat<T>(bits[1]), splat<T>(bits[0]));
}

/// One vector of results from element `index` on, from as many of the step's vectors as it takes.
template <typename Out, typename Step>
HWY_INLINE Vector<Out> gather_results(const Step& step, std::size_t index) {
  if constexpr (sizeof(Out) == sizeof(typename Step::Lane)) {
    return step(index);
  } else {
    using Wider = hwy::UnsignedFromSize<2 * sizeof(Out)>;
    const Tag<Out> d;
    const auto low = hn::BitCast(d, gather_results<Wider>(step, index));
    const auto high = hn::BitCast(d, gather_results<Wider>(step, index + hn::Lanes(d) / 2));
    return hn::ConcatEven(d, high, low);
  }
}

/// Runs `step`, which gives the results for one vector of elements, over a batch.
template <typename In, typename Out, typename Step>
HWY_INLINE void run_batch(const Step& step, const Batch& batch) {
  constexpr std::size_t prefetch_distance = 2048;
  const Tag<std::uint8_t> bytes;
  const std::size_t lanes = hn::Lanes(Tag<Out>());
  const std::uint8_t* const in = batch.in;
  std::uint8_t* const out = batch.out;
  const std::size_t count = batch.count;
  const bool bypass_cache = batch.bypass_cache;
  for (std::size_t index = 0; index < count; index += lanes) {
    // The address is formed as an integer, since near the end it lies outside the buffer.
    const auto ahead =
        reinterpret_cast<std::uintptr_t>(in + index * sizeof(In)) + prefetch_distance;
    for (std::size_t line = 0; line < lanes * sizeof(In); line += group_size) {
      hwy::Prefetch(reinterpret_cast<const char*>(ahead + line));  // NOLINT(*-no-int-to-ptr)
    }
    const auto results = hn::BitCast(bytes, gather_results<Out>(step, index));
    if (bypass_cache) {
      hn::Stream(results, bytes, out + index * sizeof(Out));
    } else {
      hn::StoreU(results, bytes, out + index * sizeof(Out));
    }
  }
}

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
