#include "subjects/buffers.hpp"

#include <cstring>

#include "impl/elements.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "buffers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halfulp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// How many of the leading bytes surely repeat `pattern`. A few hundred more may.
std::size_t skip_vectors(const std::uint8_t* bytes, std::size_t size, std::uint64_t pattern) {
#if HWY_TARGET == HWY_SCALAR
  return static_cast<void>(bytes), static_cast<void>(size), static_cast<void>(pattern), 0;
#else
  const hn::ScalableTag<std::uint8_t> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto wanted = hn::BitCast(d, hn::Set(hn::ScalableTag<std::uint64_t>(), pattern));
  std::size_t done = 0;
  for (; done + 4 * lanes <= size; done += 4 * lanes) {
    auto differences = hn::Xor(hn::LoadU(d, bytes + done), wanted);
    differences = hn::Or(differences, hn::Xor(hn::LoadU(d, bytes + done + lanes), wanted));
    differences = hn::Or(differences, hn::Xor(hn::LoadU(d, bytes + done + 2 * lanes), wanted));
    differences = hn::Or(differences, hn::Xor(hn::LoadU(d, bytes + done + 3 * lanes), wanted));
    if (!hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)))) break;
  }
  return done;
#endif
}

template <typename Element>
void fill_steps_of(Element* buffer, std::uint64_t first, std::uint64_t step, std::size_t count) {
  const hn::ScalableTag<Element> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t done = 0;
  if (step == 0 || step == 1) {
    const auto one_vector = hn::Set(d, static_cast<Element>(step * lanes));
    const auto two_vectors = hn::Add(one_vector, one_vector);
    const auto four_vectors = hn::Add(two_vectors, two_vectors);
    auto low = hn::Set(d, static_cast<Element>(first));
    if (step == 1) low = hn::Add(low, hn::Iota(d, 0));
    auto high = hn::Add(low, two_vectors);
    for (; done + 4 * lanes <= count; done += 4 * lanes) {
      hn::StoreU(low, d, buffer + done);
      hn::StoreU(hn::Add(low, one_vector), d, buffer + done + lanes);
      hn::StoreU(high, d, buffer + done + 2 * lanes);
      hn::StoreU(hn::Add(high, one_vector), d, buffer + done + 3 * lanes);
      low = hn::Add(low, four_vectors);
      high = hn::Add(high, four_vectors);
    }
  }
  for (; done < count; ++done) buffer[done] = static_cast<Element>(first + done * step);
}

void fill_steps(void* buffer, std::size_t size, std::uint64_t first, std::uint64_t step,
                std::size_t count) {
  switch (size) {
    case 1: fill_steps_of(static_cast<std::uint8_t*>(buffer), first, step, count); break;
    case 2: fill_steps_of(static_cast<std::uint16_t*>(buffer), first, step, count); break;
    case 4: fill_steps_of(static_cast<std::uint32_t*>(buffer), first, step, count); break;
    default: fill_steps_of(static_cast<std::uint64_t*>(buffer), first, step, count);
  }
}

/// An element is a NaN if its bits below the top one are above `top`.
template <typename Element>
std::size_t skip_matches_of(const void* x, const void* y, std::size_t count, std::uint64_t top) {
  const hn::ScalableTag<Element> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto magnitude = hn::Set(d, hwy::LimitsMax<Element>());
  const auto highest = hn::Set(d, static_cast<Element>(top));
  std::size_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    const auto a = hn::LoadU(d, static_cast<const Element*>(x) + done);
    const auto b = hn::LoadU(d, static_cast<const Element*>(y) + done);
    const auto are_nan = hn::Gt(hn::Min(hn::And(a, magnitude), hn::And(b, magnitude)), highest);
    if (!hn::AllTrue(d, hn::Or(hn::Eq(a, b), are_nan))) break;
  }
  return done;
}

std::size_t skip_matches(const void* x, const void* y, std::size_t size, std::size_t count,
                         std::uint64_t top) {
  switch (size) {
    case 1: return skip_matches_of<std::int8_t>(x, y, count, top);
    case 2: return skip_matches_of<std::int16_t>(x, y, count, top);
    case 4: return skip_matches_of<std::int32_t>(x, y, count, top);
    default: return skip_matches_of<std::int64_t>(x, y, count, top);
  }
}

}  // namespace halfulp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp {

HWY_EXPORT(skip_vectors);
HWY_EXPORT(fill_steps);
HWY_EXPORT(skip_matches);

void fill_stepping(void* buffer, std::size_t size, std::uint64_t first, std::uint64_t step,
                   std::size_t count) {
  HWY_DYNAMIC_DISPATCH(fill_steps)(buffer, size, first, step, count);
}

std::size_t skip_matching(const Format& format, const void* x, const void* y, std::size_t count) {
  const std::size_t size = format.element_size();
  const int bits = 8 * static_cast<int>(size);
  const bool fills_element = format.is_signed && format.width() == bits;
  return HWY_DYNAMIC_DISPATCH(skip_matches)(
      x, y, size, count, fills_element ? detail::top_code(format) : detail::ones(bits - 1));
}

void fill_counting(void* buffer, std::uint32_t first, std::size_t count) {
  fill_stepping(buffer, sizeof first, first, 1, count);
}

void append_runs(std::vector<OutputRun>& runs, const void* buffer, std::size_t size,
                 std::size_t count) {
  with_element_type(size, [&](auto zero) {
    using Element = decltype(zero);
    constexpr std::uint64_t spread = ~std::uint64_t{0} / static_cast<Element>(-1);
    const auto* bytes = static_cast<const std::uint8_t*>(buffer);
    const auto at = [&](std::size_t index) { return load_element(bytes, sizeof(Element), index); };
    for (std::size_t start = 0; start < count;) {
      const std::uint64_t bits = at(start);
      std::size_t end = start + 1;
      if (end < count && at(end) == bits) {
        end = start + HWY_DYNAMIC_DISPATCH(skip_vectors)(bytes + start * size,
                                                         (count - start) * size, bits * spread) /
                          sizeof(Element);
        while (end < count && at(end) == bits) ++end;
      }
      append_run(runs, {end - start, bits});
      start = end;
    }
  });
}

}  // namespace halfulp
#endif
