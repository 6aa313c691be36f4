#pragma once

// c + a1 * b1 + ... + an * bn, where c is in the result's format.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "format/matrix_unit.hpp"
#include "oracle/arithmetic.hpp"

namespace halfulp::oracle {

struct Dot {
  std::span<const std::uint64_t> a;
  std::span<const std::uint64_t> b;
  std::uint64_t c = 0;
};

Exact exact_dot(const Conversion& conversion, const Dot& dot);

/// What a matrix unit made of one group.
struct GroupSum {
  std::size_t products = 0;
  std::optional<std::int64_t> exponent = {};  ///< The largest, unless no term is a number but zero.
  Value sum = {};                             ///< Once it is cut, and before it is rounded.
  Result result = {};
};

struct UnitAnswer {
  std::uint64_t bits = 0;
  std::vector<GroupSum> groups = {};
  /// A bound on the terms that are too small for published models to agree on, in least normal
  /// values of the result.
  std::uint64_t doubt = 0;
};

UnitAnswer run_unit(const MatrixUnit& unit, const Conversion& conversion, const Dot& dot);

/// How far from the exact dot product any sum in a format can be, before the last rounding.
struct SumBound {
  Magnitude error;
  Magnitude of_terms;  ///< The sum of the magnitudes of those that are finite.
  bool may_overflow = false;
};

/// An upper bound on (1 + u)^terms - 1, where u is a whole last place of `accumulator`.
double error_growth(const Format& accumulator, std::uint64_t terms);

SumBound bound_of_sum(const Format& accumulator, const Conversion& conversion, const Dot& dot);

}  // namespace halfulp::oracle
