#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/array.hpp"

namespace halfulp::tensors {

/// An array of one element a byte or more, which owns its bytes.
Array owning_array(Shape shape, const Format& format, std::vector<std::uint8_t> bytes);

/// Takes the bytes of `array` as elements of `bits` bits, whatever its own shape and type are.
/// They must be enough for `shape`.
Tensor tensor_over(const Array& array, std::string name, Shape shape, const Format& format,
                   std::uint64_t bits);

/// For an array that has a format.
Tensor tensor_over(const Array& array, std::string name);

/// Such as "bf16 [4,64]".
std::string array_description(const Array& array);

}  // namespace halfulp::tensors
