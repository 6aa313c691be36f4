#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "model/tensor.hpp"

namespace halfulp {

/// Elements in memory, in row-major order with no gaps.
struct Array {
  Shape shape;
  std::optional<Format> format;  ///< Nothing if its type does not say what the bits mean.
  std::size_t element_size = 1;
  std::span<const std::uint8_t> bytes = {};
  std::shared_ptr<const void> owner = {};  ///< Keeps the bytes alive.
};

}  // namespace halfulp
