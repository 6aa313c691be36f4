#pragma once

// The one interface of a quantiser under test.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "model/array.hpp"

namespace halfulp {

struct QuantizerCall {
  Array values;  ///< Rows of the source format.
  /// The bits of the f32 that the claim's rule gives, for a quantiser that is told its tensor
  /// scale.
  std::uint32_t tensor_scale = 0;
  // The room that the claim needs, for a quantiser that fills the caller's buffers.
  std::size_t scale_bytes = 0;
  std::size_t element_bytes = 0;
};

/// As the quantiser gave them. Whether their types and shapes fit the claim is for a check to say.
struct QuantizerOutput {
  Array scales;
  Array elements;
  std::optional<std::uint32_t> tensor_scale = {};  ///< The bits of an f32, if it gave or took one.
};

/// One thread at a time may call it. A foreign one throws ConverterFailure.
using QuantizerFunction = std::function<QuantizerOutput(const QuantizerCall&)>;

}  // namespace halfulp
