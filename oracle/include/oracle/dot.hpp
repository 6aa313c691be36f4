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
  /// How many groups have terms that are too small for published models to agree on. Each may
  /// round the other way.
  std::uint64_t doubtful_groups = 0;
  /// A bound on those of the terms that a unit might drop: a subnormal c, and any below f32's
  /// range.
  Value droppable = {};
};

UnitAnswer run_unit(const MatrixUnit& unit, const Conversion& conversion, const Dot& dot);

/// What a sum in some format can give before its last rounding, if every term is finite.
struct SumBound {
  struct Side {
    Magnitude error;  ///< How far it can be from the exact sum on this side.
    bool may_overflow = false;
    Magnitude error_if_clamped =
        {};  ///< If an overflow on the other side stops at the largest value.
  };
  Side below;
  Side above;
  std::uint64_t terms = 0;  ///< That are not zero.
};

/// Upper bounds on (1 + u)^terms - 1 and on 1 - (1 - u)^terms, where u is a whole last place.
struct ErrorGrowth {
  double gain;
  double loss;
};
ErrorGrowth error_growth(const Format& accumulator, std::uint64_t terms);

SumBound bound_of_sum(const Format& accumulator, const Conversion& conversion, const Dot& dot);

}  // namespace halfulp::oracle
