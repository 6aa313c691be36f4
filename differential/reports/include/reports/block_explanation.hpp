#pragma once

#include <string>

#include "model/block_explanation.hpp"

namespace halfulp::diagnosis {

std::string explanation_text(const BlockExplanation& explanation);
std::string explanation_json(const BlockExplanation& explanation);

}  // namespace halfulp::diagnosis
