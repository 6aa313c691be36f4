// R for the stochastic kernels. The loops have a fixed length so that the compiler vectorises them,
// since Highway 1.0 cannot multiply 64-bit lanes.

#include <array>
#include <cstring>

#include "bulk/kernels.hpp"
#include "halfulp/detail/round.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bulk/draws.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halfulp::bulk::HWY_NAMESPACE {

template <typename Lane, typename Element>
HWY_INLINE void read_group(const RandomSource& source, std::size_t first, std::size_t count,
                           std::array<Lane, group_size>& draws) {
  std::array<Element, group_size> elements;
  const auto* start = static_cast<const std::uint8_t*>(source.buffer) + first * sizeof(Element);
  if (count >= group_size) {
    std::memcpy(elements.data(), start, sizeof elements);
  } else {
    elements.fill(0);
    std::memcpy(elements.data(), start, count * sizeof(Element));
  }
  const auto mask = static_cast<Lane>(detail::ones(source.random.bits));
  for (std::size_t i = 0; i < group_size; ++i) draws[i] = static_cast<Lane>(elements[i]) & mask;
}

template <typename Lane>
HWY_INLINE void draw_lanes(const RandomSource& source, std::size_t first, std::size_t count,
                           std::uint8_t* out) {
  const Random seeded = Random::from_seed(source.random.bits, source.random.value);
  std::array<Lane, group_size> draws;
  draws.fill(static_cast<Lane>(source.random.value));
  for (std::size_t done = 0; done < count; done += group_size) {
    if (source.buffer == nullptr) {
      const std::uint64_t position = source.first_index + first + done;
      if (source.random.seeded) {
        for (std::size_t i = 0; i < group_size; ++i)
          draws[i] = static_cast<Lane>(detail::random_at(seeded, position + i));
      }
    } else if (seeded.bits <= 8) {
      read_group<Lane, std::uint8_t>(source, first + done, count - done, draws);
    } else if (seeded.bits <= 16) {
      read_group<Lane, std::uint16_t>(source, first + done, count - done, draws);
    } else if (seeded.bits <= 32) {
      read_group<Lane, std::uint32_t>(source, first + done, count - done, draws);
    } else {
      read_group<Lane, std::uint64_t>(source, first + done, count - done, draws);
    }
    std::memcpy(out + done * sizeof(Lane), draws.data(), sizeof draws);
  }
}

void draw_groups(const RandomSource& source, std::size_t first, std::size_t count,
                 std::size_t lane_size, std::uint8_t* out) {
  if (lane_size == 4) {
    draw_lanes<std::uint32_t>(source, first, count, out);
  } else {
    draw_lanes<std::uint64_t>(source, first, count, out);
  }
}

}  // namespace halfulp::bulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halfulp::bulk {

HWY_EXPORT(draw_groups);

void draw_random(const RandomSource& source, std::size_t first, std::size_t count,
                 std::size_t lane_size, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(draw_groups)(source, first, count, lane_size, out);
}

}  // namespace halfulp::bulk
#endif
