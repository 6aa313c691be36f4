#pragma once

#include <cstdint>

#include "converters/engine.hpp"

namespace halfulp {

/// The oracle, for a long capture. It remembers stretches of inputs within one binade at whose ends
/// and middle the oracle gave the same answer, flags included. The answer only ever moves one way
/// within a binade, so it is the same between them.
class OracleMemo {
 public:
  explicit OracleMemo(const Conversion& conversion);

  struct Reply {
    oracle::Answer answer;
    bool is_recalled = false;
  };

  Reply ask(const Request& request);

 private:
  struct Slot;

  /// The stretch is the inputs that share all but `low_bits` with `bits`, less the first of them.
  /// That one is exact or a tie, and a stretch of its own.
  [[nodiscard]] const Slot* recall(std::uint64_t bits, int low_bits) const;

  Conversion conversion_;
  int half_step_bits_;
  std::uint32_t owner_;
  std::uint64_t calls_ = 0;
};

}  // namespace halfulp
