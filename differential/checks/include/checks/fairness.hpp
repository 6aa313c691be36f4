#pragma once

// The test of stochastic rounding whose random bits are unknown. docs/stochastic.md has the method.

#include <array>
#include <cstdint>
#include <map>
#include <optional>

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

  /// Values must come in the order of their positions, if they have any.
  void add(const Chance& chance, bool went_up);
  /// A value that had two neighbours, and took neither.
  void add_stray() { ++strays; }
  /// One of the two, or nothing if chance plays no part in the value.
  void add(const Observation& observation, const Format& to, const Neighbours& neighbours);
  /// The next value is at an even position, and so is not paired with the last.
  void start_pair() { unpaired_.reset(); }
  FairnessTally& operator+=(const FairnessTally& other);

  std::array<std::array<Share, fine_ranges>, 2> by_sign = {};
  /// By sign, zone and the parity of the lower code.
  std::array<std::array<std::array<Coarse, 2>, 3>, 2> by_kind = {};
  /// Of fractions near 0 and near 1: entry k holds those within 2^-k, but not within half of that.
  std::array<std::array<Share, tail_bits + 1>, 2> tails = {};
  std::map<int, std::array<Share, 4>> by_binade;
  std::uint64_t strays = 0;
  std::uint64_t not_nearest = 0;

  /// Pairs of adjacent values, and how many are crossed: the lower fraction went up and the higher
  /// did not. That never happens if they share their random bits.
  Share pairs;

 private:
  std::optional<std::pair<double, bool>> unpaired_;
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
