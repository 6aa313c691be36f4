#pragma once

// The stage of scalar arithmetic between unpacking and packing. It works on significands of 192
// bits. Whatever lies below the bits that it works out is noted in one sticky bit.

#include <cstdint>

#include "halfulp/detail/round.hpp"
#include "halfulp/detail/unpack.hpp"
#include "halfulp/operation.hpp"

namespace halfulp::detail {

HALFULP_INLINE bool is_empty(const Fixed& x) { return (x.whole | x.fraction | x.rest) == 0; }

HALFULP_INLINE bool is_below(const Fixed& x, const Fixed& y) {
  if (x.whole != y.whole) return x.whole < y.whole;
  return x.fraction != y.fraction ? x.fraction < y.fraction : x.rest < y.rest;
}

HALFULP_INLINE Fixed add_fixed(const Fixed& x, const Fixed& y, std::uint64_t carry = 0) {
  const auto add_word = [&carry](std::uint64_t a, std::uint64_t b) {
    const std::uint64_t sum = a + b + carry;
    carry = ((a & b) | ((a | b) & ~sum)) >> 63;
    return sum;
  };
  const std::uint64_t rest = add_word(x.rest, y.rest);
  const std::uint64_t fraction = add_word(x.fraction, y.fraction);
  return {x.whole + y.whole + carry, fraction, rest};
}

HALFULP_INLINE Fixed subtract_fixed(const Fixed& x, const Fixed& y) {
  return add_fixed(x, {~y.whole, ~y.fraction, ~y.rest}, 1);
}

/// Shifts left by `count`, from 0 to 63, and puts `bits` in the room that this makes.
HALFULP_INLINE Fixed append_bits(const Fixed& x, int count, std::uint64_t bits) {
  const int down = 63 - count;
  return {(x.whole << count) | ((x.fraction >> down) >> 1),
          (x.fraction << count) | ((x.rest >> down) >> 1), (x.rest << count) | bits};
}

/// `exponent` is that of the top bit of `nonzero`, whether it is set or not.
HALFULP_INLINE Unpacked normalise_fixed(bool negative, Fixed nonzero, int exponent) {
  for (; nonzero.whole == 0; exponent -= 64) nonzero = {nonzero.fraction, nonzero.rest, 0};
  const int shift = leading_zeros(nonzero.whole);
  return {Category::finite, negative, exponent - shift, append_bits(nonzero, shift, 0)};
}

/// `digits` has its last bit at 2^`scale`, and more follows it if `inexact`.
HALFULP_INLINE Unpacked normalise_digits(bool negative, const Fixed& digits, int scale,
                                         bool inexact) {
  return normalise_fixed(negative, append_bits(digits, 1, inexact ? 1 : 0), scale + 190);
}

/// Neither may have more than 128 bits. Then bits are lost only when the two are so far apart that
/// at most one bit cancels, which leaves the sticky bit far below any that rounding reads.
HALFULP_INLINE Unpacked unrounded_sum(const Unpacked& a, const Unpacked& b, Rounding round) {
  const bool opposed = a.negative != b.negative;
  const Unpacked cancelled = {Category::zero, round == Rounding::rdn};
  if (a.category == b.category && a.category != Category::finite && opposed) {
    return a.category == Category::zero ? cancelled : Unpacked{Category::quiet_nan};
  }
  if (a.category == Category::infinite || b.category == Category::zero) return a;
  if (b.category == Category::infinite || a.category == Category::zero) return b;

  const bool swaps =
      a.exponent != b.exponent ? a.exponent < b.exponent : is_below(a.significand, b.significand);
  const Unpacked large = swaps ? b : a;
  const Unpacked small = swaps ? a : b;
  const Fixed x = shift_right(large.significand, 1);
  const Fixed y = shift_right(small.significand, 1 + large.exponent - small.exponent);
  const Fixed sum = opposed ? subtract_fixed(x, y) : add_fixed(x, y);
  return is_empty(sum) ? cancelled : normalise_fixed(large.negative, sum, large.exponent + 1);
}

HALFULP_INLINE bool is_zero_by_infinity(const Unpacked& a, const Unpacked& b) {
  return (a.category == Category::zero && b.category == Category::infinite) ||
         (a.category == Category::infinite && b.category == Category::zero);
}

HALFULP_INLINE Unpacked unrounded_product(const Unpacked& a, const Unpacked& b) {
  if (is_zero_by_infinity(a, b)) return {Category::quiet_nan};
  const bool negative = a.negative != b.negative;
  if (a.category != Category::finite) return {a.category, negative};
  if (b.category != Category::finite) return {b.category, negative};

  constexpr std::uint64_t half = 0xffff'ffff;
  const std::uint64_t x = a.significand.whole;
  const std::uint64_t y = b.significand.whole;
  const std::uint64_t first = (x >> 32) * (y & half) + (((x & half) * (y & half)) >> 32);
  const std::uint64_t second = (x & half) * (y >> 32) + (first & half);
  const std::uint64_t high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
  return normalise_fixed(negative, {high, x * y}, a.exponent + b.exponent + 1);
}

/// Long division, to at least `bits` bits.
HALFULP_CONSTEXPR Unpacked unrounded_quotient(const Unpacked& a, const Unpacked& b, int bits) {
  const bool negative = a.negative != b.negative;
  if (a.category != Category::finite) {
    return a.category == b.category ? Unpacked{Category::quiet_nan}
                                    : Unpacked{a.category, negative};
  }
  if (b.category != Category::finite) {
    return {b.category == Category::zero ? Category::infinite : Category::zero, negative};
  }

  // The low bits that neither uses make room for as many bits of the quotient at a time.
  const std::uint64_t used = a.significand.whole | b.significand.whole;
  const int room = 63 - leading_zeros(used & (0 - used));
  const std::uint64_t divisor = b.significand.whole >> room;
  std::uint64_t remainder = a.significand.whole >> room;
  Fixed quotient = {0, 0, remainder >= divisor ? 1U : 0U};
  remainder -= quotient.rest * divisor;
  for (int left = bits; left > 0;) {
    if (room == 0) {
      const std::uint64_t digit = remainder >= divisor - remainder ? 1 : 0;
      quotient = append_bits(quotient, 1, digit);
      remainder = 2 * remainder - digit * divisor;
      --left;
    } else {
      const int count = left < room ? left : room;
      quotient = append_bits(quotient, count, (remainder << count) / divisor);
      remainder = (remainder << count) % divisor;
      left -= count;
    }
  }
  return normalise_digits(negative, quotient, a.exponent - b.exponent - bits, remainder != 0);
}

/// Finds `bits` bits of the root, each from two more of the operand.
HALFULP_CONSTEXPR Unpacked unrounded_root(const Unpacked& a, int bits) {
  if (a.category == Category::zero) return a;
  if (a.negative) return {Category::quiet_nan};
  if (a.category == Category::infinite) return a;

  Fixed unread = shift_right(a.significand, 1 - (a.exponent & 1));
  Fixed root;
  Fixed remainder;
  for (int found = 0; found < bits; ++found) {
    remainder = append_bits(remainder, 2, unread.whole >> 62);
    unread = append_bits(unread, 2, 0);
    const Fixed growth = append_bits(root, 2, 1);
    const bool fits = !is_below(remainder, growth);
    if (fits) remainder = subtract_fixed(remainder, growth);
    root = append_bits(root, 1, fits ? 1 : 0);
  }
  return normalise_digits(false, root, (a.exponent >> 1) - (bits - 1),
                          !is_empty(remainder) || !is_empty(unread));
}

/// The leading bits of a result that rounding reads one by one: the target's, R's and a half bit.
HALFULP_INLINE int deciding_bits(const Conversion& conversion) {
  const int random_bits = is_stochastic(conversion.round) ? conversion.random.bits : 0;
  return conversion.to.mantissa_bits + 1 + random_bits + 1;
}

HALFULP_INLINE bool is_nan(const Unpacked& x) {
  return x.category == Category::quiet_nan || x.category == Category::signalling_nan;
}

/// No operand is a NaN, so a NaN result means an invalid operation.
HALFULP_INLINE Unpacked unrounded(const Operation& operation, Unpacked a, Unpacked b,
                                  const Unpacked& c) {
  const Op op = operation.op;
  const Conversion& conversion = operation.conversion;
  if (op == Op::convert) return a;
  if (op == Op::div) return unrounded_quotient(a, b, deciding_bits(conversion));
  if (op == Op::sqrt) return unrounded_root(a, deciding_bits(conversion));
  if (op == Op::sub) {
    b.negative = !b.negative;
  } else if (op != Op::add) {
    a = unrounded_product(a, b);
    if (op == Op::mul || is_nan(a)) return a;
    b = c;
  }
  return unrounded_sum(a, b, conversion.round);
}

}  // namespace halfulp::detail
