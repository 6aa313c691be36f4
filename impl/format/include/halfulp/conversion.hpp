#pragma once

// A conversion as plain data, and what it returns. docs/semantics.md defines every field.

#include <cstdint>

#include "halfulp/format.hpp"

namespace halfulp {

enum class Rounding : std::uint8_t {
  rne,  ///< To nearest, ties to the even code.
  rna,  ///< To nearest, ties away from zero.
  rnz,  ///< To nearest, ties toward zero.
  rtz,  ///< Toward zero.
  raz,  ///< Away from zero.
  rup,  ///< Toward +infinity.
  rdn,  ///< Toward -infinity.
  rto,  ///< To the odd code.
  sra,  ///< Stochastic, with the fraction cut to the random bits.
  srb,  ///< Stochastic, with half a step added to the random bits.
  src,  ///< Stochastic, with the fraction rounded to the random bits.
};

// "Beyond" is infinity if the target has it, else NaN if it has it, else max.

enum class OnOverflow : std::uint8_t {
  by_rounding,  ///< Max under rto and when rounding toward zero; otherwise beyond.
  max,
  beyond,
};

enum class OnInfinity : std::uint8_t { beyond, max, infinity_or_max };

/// What a negative value does in an unsigned float target.
enum class OnNegative : std::uint8_t {
  nan,    ///< NaN if the target has no zero; otherwise an overflow past a max of 0.
  abs,    ///< The sign is dropped before rounding.
  p3109,  ///< NaN under any overflow policy, except that rtz and rup take finite values to 0.
};

/// What zero, and values below the least one, give in a target that has no zero.
enum class OnBelowLeast : std::uint8_t { least, nan };

enum class Flush : std::uint8_t { none, input, output, both };

enum class Tininess : std::uint8_t { after, before };

struct Policy {
  OnOverflow overflow = OnOverflow::by_rounding;
  OnInfinity infinity = OnInfinity::beyond;
  OnNegative negative = OnNegative::nan;
  OnBelowLeast below_least = OnBelowLeast::least;
  Flush flush = Flush::none;
  Tininess tininess = Tininess::after;
  bool integer_inexact = true;  ///< Whether rounding into an integer raises inexact.

  friend constexpr bool operator==(const Policy&, const Policy&) = default;
};

inline constexpr Policy nosat = {};
inline constexpr Policy satfinite = {.overflow = OnOverflow::max, .infinity = OnInfinity::max};
inline constexpr Policy satpropagate = {.overflow = OnOverflow::max,
                                        .infinity = OnInfinity::infinity_or_max};

/// Where the stochastic modes get R. The other modes ignore it.
struct Random {
  int bits = 0;             ///< N, from 1 to 64.
  std::uint64_t value = 0;  ///< R itself, or the seed if `seeded`.
  bool seeded = false;

  /// The same R for every value.
  [[nodiscard]] static HALFULP_INLINE Random fixed(int bits, std::uint64_t random) {
    return {bits, random, false};
  }

  /// R is drawn from each value's position.
  [[nodiscard]] static HALFULP_INLINE Random from_seed(int bits, std::uint64_t seed) {
    return {bits, seed, true};
  }

  friend constexpr bool operator==(const Random&, const Random&) = default;
};

struct Conversion {
  Format from;
  Format to;
  Rounding round = Rounding::rne;
  Policy policy = {};
  Random random = {};

  friend constexpr bool operator==(const Conversion&, const Conversion&) = default;
};

/// The IEEE 754 exception flags.
struct Flags {
  bool inexact = false;
  bool underflow = false;
  bool overflow = false;
  bool invalid = false;
  bool division_by_zero = false;

  friend constexpr bool operator==(const Flags&, const Flags&) = default;
};

struct Result {
  std::uint64_t bits = 0;
  Flags flags = {};

  friend constexpr bool operator==(const Result&, const Result&) = default;
};

namespace detail {

HALFULP_INLINE bool is_stochastic(Rounding round) {
  return round == Rounding::sra || round == Rounding::srb || round == Rounding::src;
}

HALFULP_INLINE bool flushes_input(const Policy& policy) {
  return policy.flush == Flush::input || policy.flush == Flush::both;
}

HALFULP_INLINE bool flushes_output(const Policy& policy) {
  return policy.flush == Flush::output || policy.flush == Flush::both;
}

}  // namespace detail

}  // namespace halfulp
