#pragma once

// Which of the host's float formats can stand in for exact arithmetic.

#include <optional>

#include "halfulp/operation.hpp"

namespace halfulp::bulk {

/// f32 or f64, if a wide kernel's result in it rounds to the target as the exact one would.
std::optional<Format> working_format(const Operation& operation);

/// Whether it is the plain case for a direct kernel: f16 or bf16 throughout, under rne and nosat.
bool suits_direct_kernel(const Operation& operation);

}  // namespace halfulp::bulk
