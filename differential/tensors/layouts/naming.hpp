#pragma once

// Which tensors of a checkpoint make up one quantised tensor, by the names that tools give them.

#include <string>
#include <vector>

#include "tensors/files/checkpoint.hpp"
#include "tensors/options.hpp"

namespace halfulp::tensors {

struct Parts {
  std::string name;  ///< The original's.
  const Tensor* elements = nullptr;
  const Tensor* scales = nullptr;
  const Tensor* tensor_scale = nullptr;
};

/// Each tensor of `quantised` is in just one of the results, which are in order of their elements'
/// names.
std::vector<Parts> group_by_name(const Checkpoint& quantised, const Checkpoint& originals,
                                 const TensorOptions& options);

}  // namespace halfulp::tensors
