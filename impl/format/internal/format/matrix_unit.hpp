#pragma once

// How a matrix unit adds products, as data. docs/arithmetic.md defines every field.

#include <optional>
#include <string_view>
#include <vector>

#include "format/keys.hpp"

namespace halfulp {

struct MatrixUnit {
  int group = 1;
  std::optional<int> kept_bits = {};  ///< Without it, nothing is cut.
  std::optional<int> sum_bits = {};
  Rounding round = Rounding::rne;
  /// Of each 2 * group products, alternate pairs form two groups. c is added last, to nearest.
  bool is_interleaved = false;
  bool widens_to_f16 = false;  ///< The exponents are those that the operands have as f16.

  friend bool operator==(const MatrixUnit&, const MatrixUnit&) = default;
};

/// The unit that `unit`, or its numbers, describe. Nothing if the keys have neither. Throws
/// std::invalid_argument if they do not fit each other or the formats.
std::optional<MatrixUnit> matrix_unit_of(const Keys& keys);

/// Those that take `from` into `to`.
std::vector<std::string_view> unit_names_for(const Format& from, const Format& to);

/// False for a unit that is known only from a published description.
bool is_checked_against_a_capture(std::string_view unit);

}  // namespace halfulp
