#pragma once

#include "model/engine.hpp"
#include "model/explanation.hpp"

namespace halfulp::diagnosis {

/// Rewrites the explanation of an exact dot product, if its keys name a unit or an accumulator.
void explain_summing(Explanation& explanation, const Terms& terms);

}  // namespace halfulp::diagnosis
