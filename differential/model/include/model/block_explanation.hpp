#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/number.hpp"

namespace halfulp::diagnosis {

struct ExplainedElement {
  Number input;
  std::string scaled;  ///< What is rounded. It is empty under a NaN scale.
  Number element;
  Number decoded;
  bool is_clipped = false;  ///< Even when rounded, it is past the element's largest value.
  bool is_zeroed = false;
};

struct ExplainedScale {
  Number maximum;
  std::vector<std::string> rules;  ///< Sentences, in the order in which they apply.
  Number scale;
};

struct ExplainedBlock : ExplainedScale {
  std::vector<ExplainedElement> elements;
};

/// Why the blocks of one tensor have their scales and elements.
struct BlockExplanation {
  std::string quantization;  ///< As keys.
  std::optional<ExplainedScale> tensor = {};
  std::vector<ExplainedBlock> blocks = {};
};

}  // namespace halfulp::diagnosis
