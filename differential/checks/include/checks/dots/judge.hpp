#pragma once

#include <optional>

#include "checks/judgement.hpp"
#include "format/matrix_unit.hpp"
#include "model/observation.hpp"

namespace halfulp {

BoundWidth bound_width(const Format& accumulator, std::uint64_t terms);

/// Judges dot products that are not claimed to be exact: by a matrix unit, or by the bound of an
/// accumulator.
class DotJudge {
 public:
  /// Nothing if the keys claim neither. Throws std::invalid_argument.
  static std::optional<DotJudge> for_keys(const Keys& keys, std::optional<std::uint64_t> tolerance);

  /// Throws std::invalid_argument if it has flags.
  [[nodiscard]] Judgement judge(const Observation& observation) const;

  Conversion conversion;
  std::optional<MatrixUnit> unit;
  Format accumulator = {};  ///< If there is no unit.
  std::optional<std::uint64_t> tolerance;
};

}  // namespace halfulp
