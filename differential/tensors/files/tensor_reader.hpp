#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>

#include "tensors/files/tensor.hpp"

namespace halfulp::tensors {

/// Gives a tensor's bytes in row-major order, little-endian, however its file holds them.
class TensorReader {
 public:
  /// `transposed` swaps the last two axes.
  explicit TensorReader(const Tensor& tensor, bool transposed = false);

  /// The range covers whole elements of the tensor's own type, or whole bytes of a packed one.
  void read(std::uint64_t first_byte, std::size_t size, std::uint8_t* out) const;

 private:
  void gather(std::uint64_t first, std::size_t count, std::uint8_t* out) const;

  const Tensor& tensor_;
  std::size_t unit_;
  Shape shape_;
  Shape strides_;
  // Consecutive bytes are read. Scattered ones come from a mapping, which is not heap.
  std::shared_ptr<std::FILE> opened_;
  std::shared_ptr<const std::uint8_t> mapped_;
};

}  // namespace halfulp::tensors
