#pragma once

// The exact answer to any operation. This header needs no Boost, so that callers compile quickly.

#include <cstdint>

#include "halfulp/operation.hpp"
#include "oracle/convert.hpp"

namespace halfulp::oracle {

/// `index` is the element's position, from which a seeded stochastic rounding draws R.
/// Throws std::invalid_argument for Op::dot, whose operands are lists.
Answer compute(const Operation& operation, Operands operands, std::uint64_t index = 0);

}  // namespace halfulp::oracle
