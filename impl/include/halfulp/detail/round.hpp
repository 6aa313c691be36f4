#pragma once

// The scalar converter's second stage: shift the significand, and see whether an increment carries.

#include <cstdint>

#include "halfulp/conversion.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/detail/unpack.hpp"

namespace halfulp::detail {

HALFULP_INLINE std::uint64_t sticky(std::uint64_t lost) { return lost != 0 ? 1 : 0; }

HALFULP_INLINE Fixed shift_right(Fixed x, int count) {
  if (count >= 192) return {0, 0, sticky(x.whole | x.fraction | x.rest)};
  for (; count >= 64; count -= 64) x = {0, x.whole, x.fraction | sticky(x.rest)};
  // Two shifts, because shifting by 64 when count is 0 would be undefined.
  const int up = 63 - count;
  return {x.whole >> count, ((x.whole << up) << 1) | (x.fraction >> count),
          ((x.fraction << up) << 1) | (x.rest >> count) | sticky((x.rest << up) << 1)};
}

HALFULP_INLINE bool is_inexact(const Fixed& x) { return (x.fraction | x.rest) != 0; }

/// R for the element at `index`. A seed selects a SplitMix64 stream, whose top bits are used.
HALFULP_INLINE std::uint64_t random_at(const Random& random, std::uint64_t index) {
  if (!random.seeded) return random.value & ones(random.bits);
  std::uint64_t z = random.value + (index + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return (z ^ (z >> 31)) >> (64 - random.bits);
}

HALFULP_INLINE bool nearest_even_carries(const Fixed& x, bool odd) {
  constexpr std::uint64_t half = std::uint64_t{1} << 63;
  return (x.fraction | sticky(x.rest) | (odd ? 1 : 0)) > half;
}

HALFULP_CONSTEXPR bool stochastic_carries(Rounding round, const Random& random, std::uint64_t index,
                                          const Fixed& x) {
  const Fixed steps = shift_right({x.fraction, x.rest}, 64 - random.bits);
  const bool one_more =
      (round == Rounding::srb && (steps.fraction >> 63) != 0) ||
      (round == Rounding::src && nearest_even_carries(steps, (steps.whole & 1) != 0));
  const std::uint64_t room = ones(random.bits) - random_at(random, index);
  return one_more ? steps.whole >= room : steps.whole > room;
}

/// Whether rounding `x` adds one to its whole part. `odd` is the parity of the lower code.
HALFULP_INLINE bool carries(const Conversion& conversion, std::uint64_t index, const Fixed& x,
                            bool negative, bool odd) {
  switch (conversion.round) {
    case Rounding::rne: return nearest_even_carries(x, odd);
    case Rounding::rna: return nearest_even_carries(x, true);
    case Rounding::rnz: return nearest_even_carries(x, false);
    case Rounding::rtz: return false;
    case Rounding::raz: return is_inexact(x);
    case Rounding::rup: return is_inexact(x) && !negative;
    case Rounding::rdn: return is_inexact(x) && negative;
    case Rounding::rto: return is_inexact(x) && !odd;
    default: return stochastic_carries(conversion.round, conversion.random, index, x);
  }
}

}  // namespace halfulp::detail
