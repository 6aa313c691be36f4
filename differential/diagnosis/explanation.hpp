#pragma once

// Why one result is right.

#include <optional>
#include <string>
#include <vector>

#include "converters/engine.hpp"
#include "format/keys.hpp"
#include "reports/report.hpp"

namespace halfulp::diagnosis {

struct PresetResult {
  std::string name;
  Shown result;
};

/// Every value in it is exact.
struct Explanation {
  Keys keys;
  Shown input;
  /// A neighbour has no bits if the target would need a wider range or a sign to hold it.
  std::optional<Shown> toward_zero;
  std::optional<Shown> away_from_zero;
  std::optional<std::string> midpoint;
  std::vector<std::string> rules;  ///< Sentences, in the order in which they apply.
  Shown result;
  std::vector<PresetResult> presets;
};

/// Throws std::invalid_argument.
Explanation explain(const Keys& keys, const Request& request);

}  // namespace halfulp::diagnosis
