#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "halfulp/quantization.hpp"

namespace halfulp {

/// Converts buffers to and from an MX format or NVFP4. It is cheap to copy, may be used from many
/// threads at once, and does not depend on the host's floating-point environment.
///
/// Values are bit patterns of Quantization::from, at any alignment. Scales take a byte each. A
/// short last block is padded with zeros. No two buffers may overlap.
class HALFULP_API Quantizer {
 public:
  /// Throws std::invalid_argument for an impossible quantisation.
  explicit Quantizer(const Quantization& quantization);

  [[nodiscard]] const Quantization& quantization() const;

  // The sizes of the two buffers that hold `count` values.
  [[nodiscard]] std::size_t scale_bytes(std::size_t count) const;
  [[nodiscard]] std::size_t element_bytes(std::size_t count) const;

  /// NVFP4's scale for a whole tensor. It is 1 for the MX formats.
  [[nodiscard]] float tensor_scale(const void* values, std::size_t count) const;

  // Both directions throw std::invalid_argument unless `tensor_scale` is positive and finite, or,
  // for the MX formats, 1.

  /// `first_index` is the position of values[0] in the whole job, from which a seed draws R.
  void quantize(const void* values, std::size_t count, void* scales, void* elements,
                float tensor_scale = 1, std::uint64_t first_index = 0) const;

  void dequantize(const void* scales, const void* elements, void* values, std::size_t count,
                  float tensor_scale = 1) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfulp
