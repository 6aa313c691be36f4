#pragma once

#include "model/engine.hpp"
#include "oracle/arithmetic.hpp"

namespace halfulp {

/// What is to be rounded: an input as the conversion reads it, or the exact result of an operation.
oracle::Exact exact_input(const Conversion& conversion, const Operand& operand);

}  // namespace halfulp
