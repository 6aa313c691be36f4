#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "halfulp/format.hpp"

namespace halfulp {

/// The runs that a file has given for one converter, in any order.
class RunLedger {
 public:
  struct Inputs {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  RunLedger(const Format& from, const Format& to) : from_(from), to_(to) {}

  /// Returns the parts of the run that no earlier one holds. Throws std::invalid_argument if an
  /// earlier one gives another output, and then takes in nothing.
  std::vector<Inputs> add(Inputs inputs, std::uint64_t output, std::size_t line);

  [[nodiscard]] bool holds_every_input() const;

 private:
  struct Entry {
    std::uint64_t last;
    std::uint64_t output;
    std::size_t line;
  };

  Format from_;
  Format to_;
  std::map<std::uint64_t, Entry> by_first_;  // They never overlap.
};

}  // namespace halfulp
