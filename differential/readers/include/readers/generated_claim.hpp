#pragma once

#include <optional>
#include <string>

#include "readers/checkpoint.hpp"

namespace halfulp::tensors {

/// The claim in the metadata of a quantiser's inputs, if halfulp generated these tensors.
std::optional<std::string> generated_claim(const Checkpoint& originals);

}  // namespace halfulp::tensors
