#pragma once

#include <vector>

#include "converters/engine.hpp"
#include "faults/fault.hpp"
#include "halfulp/conversion.hpp"
#include "oracle/convert.hpp"

namespace halfulp {

/// What the earlier elements of a buffer have left behind.
struct History {
  bool has_seen_subnormal = false;

  /// Takes in one more element.
  void add(const Conversion& conversion, const Request& request);
};

/// A converter that is exact apart from some faults.
class Model {
 public:
  Model(const Conversion& conversion, std::vector<const Fault*> faults);

  /// As the faults have changed it. Predictions are bits of its target.
  [[nodiscard]] const Conversion& conversion() const { return conversion_; }

  [[nodiscard]] oracle::Answer predict(const Request& request, const History& history = {}) const;

 private:
  Conversion conversion_;
  std::vector<const Fault*> faults_;
};

}  // namespace halfulp
