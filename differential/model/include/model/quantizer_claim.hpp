#pragma once

#include <cstdint>
#include <optional>

#include "model/layout.hpp"
#include "model/tensor_options.hpp"

namespace halfulp::tensors {

/// What a live quantiser is held to. Its options leave no rule or recipe to be identified.
struct QuantizerClaim {
  Format from;
  Format element;
  /// The values that share a scale. Either may be `whole_axis`.
  std::uint64_t tile_rows = 1;
  std::uint64_t tile_columns = whole_axis;
  TensorOptions options = {};

  [[nodiscard]] bool has_tensor_scale() const {
    return options.format && options.format->has_tensor_scale;
  }
  /// Whether the tool that it names works with the inverse of the tensor scale.
  [[nodiscard]] bool has_inverse_tensor_scale() const {
    return has_tensor_scale() && options.recipe == "compressed-tensors";
  }

  /// Of a matrix whose rows are not padded. It has no parts yet.
  [[nodiscard]] Layout layout(std::uint64_t rows, std::uint64_t columns) const;
};

}  // namespace halfulp::tensors
