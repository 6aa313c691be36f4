#pragma once

// Whether the lanes of a converter are in order, alike, and deaf to each other. That takes only the
// converter's own answers, so it holds however wrong those are.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checks/judge.hpp"
#include "model/subject.hpp"
#include "model/wiring.hpp"

namespace halfulp {

/// An input that gave one result beside copies of itself, and another elsewhere.
struct LaneDifference {
  std::uint64_t input = 0;
  std::uint64_t usual = 0;
  std::uint64_t other = 0;
  std::string sentence = {};
  std::uint64_t count = 0;  ///< Of all such results.
};

struct LaneSurvey {
  /// For each lane of the inputs, the lane of the results that follows it.
  std::vector<std::size_t> result_lanes;
  /// The lanes of the results, in groups that answer alike.
  std::vector<std::vector<std::size_t>> groups = {};
  std::optional<LaneDifference> swapped = {};
  std::optional<LaneDifference> unlike = {};
  std::optional<LaneDifference> cross_talk = {};  ///< Once the order is put right.
  std::uint64_t values = 0;                       ///< That were tried beside other values.
};

/// `judge` excuses answers that may differ, and may be null. Throws ConverterFailure.
LaneSurvey survey_lanes(Subject& converter, const Conversion& conversion,
                        std::vector<std::uint64_t> inputs, Judge* judge);

}  // namespace halfulp
