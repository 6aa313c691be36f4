#pragma once

// Reading the headers of tensor files. Each checks that the data fits the file exactly, and throws
// InputError if it does not.

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "tensors/files/tensor.hpp"

namespace halfulp::tensors {

/// numpy's limit.
inline constexpr std::size_t most_dimensions = 64;

bool starts_as_npy(std::string_view start);
bool starts_as_safetensors(std::string_view start);

/// It has no name yet.
Tensor read_npy_header(const std::shared_ptr<const BinaryFile>& file);

/// In the order of their data.
std::vector<Tensor> read_safetensors_header(const std::shared_ptr<const BinaryFile>& file);

}  // namespace halfulp::tensors
