#pragma once

// halfulp's own converters, one value at a time, behind one signature.

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "halfulp/conversion.hpp"
#include "model/terms.hpp"
#include "oracle/convert.hpp"

namespace halfulp {

/// One value to convert.
struct Operand {
  /// Bits, text if the source is decimal, or the terms whose exact result is to be rounded.
  std::variant<std::uint64_t, std::string_view, const Terms*> input;
  std::uint64_t index = 0;                              ///< The position that a seed draws R for.
  std::optional<std::uint64_t> random = {};             ///< R, in place of the conversion's.

  /// `conversion`, with this operand's R.
  [[nodiscard]] Conversion applied_to(Conversion conversion) const {
    if (random) conversion.random = {conversion.random.bits, *random};
    return conversion;
  }
};

Number number_of(const Conversion& conversion, const Operand& operand);

/// The flags that either raises.
inline Flags merged(const Flags& a, const Flags& b) {
  return {a.inexact || b.inexact, a.underflow || b.underflow, a.overflow || b.overflow,
          a.invalid || b.invalid, a.division_by_zero || b.division_by_zero};
}

struct Engine {
  std::string_view name;
  std::function<Result(const Operand&)> run;
  bool gives_flags = true;
};

oracle::Answer ask_oracle(const Conversion& conversion, const Operand& operand);

Engine oracle_engine(const Conversion& conversion);
Engine scalar_engine(const Conversion& conversion);

/// Throws std::invalid_argument if the source is text.
Engine bulk_engine(const Conversion& conversion);

/// Every production converter that can do `conversion`. None of them takes a dot product.
std::vector<Engine> production_engines(const Conversion& conversion);

}  // namespace halfulp
