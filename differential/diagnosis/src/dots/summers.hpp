#pragma once

// The ways to sum a dot product that a diagnosis can arrive at.

#include <optional>
#include <string>
#include <vector>

#include "checks/dots/quick_unit.hpp"
#include "model/diagnosis.hpp"

namespace halfulp::diagnosis {

/// A dot product, taken apart once for all the units that are tried on it.
struct DotCase {
  DotCase(const Conversion& conversion, Terms its_terms, std::uint64_t its_output = 0);

  Terms terms;
  std::uint64_t output;
  std::array<Factors, 2> plain;
  std::array<Factors, 2> widened;
};

/// One product after another, each added to the sum so far.
struct RunningSum {
  Format accumulator;
  Rounding round = Rounding::rne;
  std::optional<Format> product = {};  ///< What each product is first rounded to.
  bool adds_c_last = false;
};

/// A matrix unit, a running sum, or with neither, the exact sum.
struct Summer {
  std::optional<MatrixUnit> unit = {};
  std::string_view unit_name = {};
  std::optional<RunningSum> running = {};
  Rounding round = Rounding::rne;  ///< Into the result, unless it is a unit.

  [[nodiscard]] std::uint64_t sum(const Conversion& conversion, const DotCase& dot) const;
  /// `declared` gives the formats and the policy.
  [[nodiscard]] FittedModel model(const Keys& declared) const;
};

/// Simplest first: exact sums, running sums, named units, and then units by their numbers.
std::vector<Summer> all_summers(const Keys& declared, std::size_t longest);

}  // namespace halfulp::diagnosis
