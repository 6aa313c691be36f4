#pragma once

// Exact values of text, and whether printing a value could have given some text.

#include <cstdint>

#include "format/numeral.hpp"
#include "halfulp/format.hpp"

namespace halfulp::oracle {

struct Value;

/// Exact, except where no format could tell: a number far outside every range is replaced by one
/// that is only just far enough, and digits past the 200,000th count only as not all zero.
Value value_of(const Numeral& numeral);

/// How many digits a decimal was rounded to when it was printed.
struct Precision {
  enum class Unit : std::uint8_t { significant_digits, decimal_places };

  Unit unit = Unit::significant_digits;
  std::int64_t count = 0;

  friend bool operator==(const Precision&, const Precision&) = default;
};

/// Whether the value of `bits` rounds to `printed` at `precision`, either way at a tie. Hex floats
/// must be exact. Any NaN prints as any NaN; everything else, zero too, must have the right sign.
bool prints_as(const Format& format, std::uint64_t bits, const Numeral& printed,
               const Precision& precision);

}  // namespace halfulp::oracle
