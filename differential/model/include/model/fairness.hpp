#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace halfulp {

/// How well the values that were rounded away from zero fit their chances of it. A bias is in steps
/// of the target, and is positive away from zero.
struct Fairness {
  struct Fault {
    /// not-random, same-noise, too-few-random-bits or biased.
    std::string name;
    std::string detail;  ///< A sentence.
  };

  std::string subject = {};  ///< The keys of a conversion, or the name of a tensor.
  std::uint64_t values = 0;  ///< That had two neighbours, and took one.
  double bias = 0;           ///< Over all of them.
  double allowed_bias = 0;
  double least_visible_bias = 0;  ///< A lesser one would have passed. It is 1 if any would have.
  bool is_conclusive = false;     ///< Rounding these values to nearest, or one way, would fail.
  std::vector<Fault> faults = {};
};

}  // namespace halfulp
