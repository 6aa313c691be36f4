#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/array.hpp"

namespace halfulp {

struct NamedArray {
  std::string name;
  Array values;  ///< Of f32, bf16 or f16.
};

std::string safetensors_file(const std::vector<NamedArray>& arrays,
                             const std::map<std::string, std::string>& metadata);

}  // namespace halfulp
