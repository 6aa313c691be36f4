#pragma once

// What stochastic rounding may give when its random bits are unknown.

#include <cstdint>
#include <optional>

#include "model/engine.hpp"

namespace halfulp {

/// Where an inexact value lies between its two neighbours. "Up" is away from zero.
struct Chance {
  enum class Zone : std::uint8_t { normal, subnormal, carry };

  double fraction = 0;  ///< Of the way from the lower neighbour to the upper.
  bool negative = false;
  bool is_lower_odd = false;
  Zone zone = Zone::normal;  ///< In `carry`, going up raises the exponent or overflows.
  int binade = 0;
};

struct Neighbours {
  Result lower;
  Result upper;
  std::optional<Chance> chance;  ///< Nothing unless random bits choose between the two.
};

Conversion to_lower_neighbour(Conversion conversion);
Conversion to_upper_neighbour(Conversion conversion);

/// The mode of `conversion` and the operand's R play no part.
Neighbours neighbours_of(const Conversion& conversion, const Operand& operand);

/// For a number other than zero, whose binade is that of its leading bit.
Chance chance_in(const Format& to, std::uint64_t lower, bool negative, int binade, double fraction);

}  // namespace halfulp
