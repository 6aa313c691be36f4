#pragma once

#include <vector>

#include "converters/engine.hpp"
#include "halfulp/conversion.hpp"
#include "oracle/convert.hpp"
#include "profiles/faults.hpp"

namespace halfulp {

/// A converter that is exact apart from some faults.
class Model {
 public:
  Model(const Conversion& conversion, std::vector<const Fault*> faults);

  /// As the faults have changed it. Predictions are bits of its target.
  [[nodiscard]] const Conversion& conversion() const { return conversion_; }

  [[nodiscard]] oracle::Answer predict(const Request& request) const;

 private:
  Conversion conversion_;
  std::vector<const Fault*> faults_;
};

}  // namespace halfulp
