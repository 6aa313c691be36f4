#pragma once

#include <functional>
#include <string>

#include "generators/blocks.hpp"

namespace halfulp::props {

/// Runs `action` with the kernels of each Highway target that the CPU supports in force.
void on_every_target(const std::function<void(const char* target)>& action);

/// The first difference, or "".
std::string difference_between(const Blocks& got, const Blocks& expected);

/// Throws, with the command that repeats the case, unless every production engine gives the
/// oracle's blocks.
void require_block_agreement(const BlockCase& drawn);

/// The same for dequantising.
void require_value_agreement(const Quantization& quantization, const Blocks& blocks,
                             std::size_t count);

}  // namespace halfulp::props
