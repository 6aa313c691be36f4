#pragma once

// The test of stochastic rounding whose random bits are unknown. docs/stochastic.md has the method.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "format/keys.hpp"
#include "model/fairness.hpp"
#include "model/neighbours.hpp"
#include "model/observation.hpp"

namespace halfulp {

/// Values whose fractions are alike.
struct Share {
  std::uint64_t count = 0;
  std::uint64_t ups = 0;
  double expected = 0;  ///< The sum of their fractions.

  Share& operator+=(const Share& other);
};

/// Counts which way values went, apart by all that an unfair rounding may depend on.
struct FairnessTally {
  static constexpr std::size_t fine_ranges = 512;
  static constexpr std::size_t coarse_ranges = 16;
  static constexpr std::size_t tail_bits = 24;
  using Coarse = std::array<Share, coarse_ranges>;

  /// `position` is the value's place among `length` elements. Without a length, it has none.
  void add(const Chance& chance, bool went_up, std::uint64_t position, std::uint64_t length);
  /// A value that had two neighbours, and took neither.
  void add_stray() { ++strays; }
  /// One of the two, with no position. It does nothing if chance plays no part in the value.
  void add(const Observation& observation, const Format& to, const Neighbours& neighbours);
  FairnessTally& operator+=(const FairnessTally& other);

  std::array<std::array<Share, fine_ranges>, 2> by_sign = {};
  /// By sign, zone and the parity of the lower code.
  std::array<std::array<std::array<Coarse, 2>, 3>, 2> by_kind = {};
  /// Of fractions near 0 and near 1: entry k holds those within 2^-k, but not within half of that.
  std::array<std::array<Share, tail_bits + 1>, 2> tails = {};
  std::map<int, std::array<Share, 4>> by_binade;
  std::uint64_t strays = 0;
  std::uint64_t not_nearest = 0;

  // By position, and then by the half that the fraction is in.
  using Halves = std::array<Share, 2>;
  std::array<Halves, 64> by_lane = {};
  std::array<Halves, 32> by_part = {};
  std::array<Halves, 17> by_start = {};  ///< Entry k holds the positions that have k bits.

  struct Draw {
    float fraction = -1;  ///< Negative if chance played no part.
    bool went_up = false;
  };
  static constexpr std::size_t most_draws = 1 << 14;
  std::vector<Draw> first_draws;  ///< By position, or else in the order in which they came.

  /// Pairs of values that are `lag` apart, and how many are crossed: the lower fraction went up and
  /// the higher did not. That never happens if they share their random bits.
  [[nodiscard]] Share crossed_pairs(std::size_t lag) const;
};

struct FairnessClaim {
  /// From `random-bits`, or 8.
  explicit FairnessClaim(const Keys& keys);

  int random_bits;
  /// Whether adjacent values were adjacent in a buffer. The rows of a file may have been sorted.
  bool has_positions = true;
  /// How many tests came before it in this run. All of them share one chance of a false alarm.
  std::size_t earlier_tests = 0;
};

Fairness judge_fairness(const FairnessTally& tally, const FairnessClaim& claim);

}  // namespace halfulp
