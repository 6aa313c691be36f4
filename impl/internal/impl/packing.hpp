#pragma once

// Between one element a byte and packed elements.

#include <cstddef>
#include <cstdint>

#include "halfulp/quantization.hpp"

namespace halfulp::blocks {

class Packer {
 public:
  Packer(const Format& element, Packing packing);

  /// Never `standard`.
  [[nodiscard]] Packing packing() const { return packing_; }

  // Each `count` is of elements, and is a multiple of 4.
  [[nodiscard]] std::size_t bytes_for(std::size_t count) const { return count / 4 * (bits_ / 2); }
  void pack(const std::uint8_t* elements, std::size_t count, std::uint8_t* packed) const;
  void unpack(const std::uint8_t* packed, std::size_t count, std::uint8_t* elements) const;

 private:
  Packing packing_;
  std::size_t bits_;
};

}  // namespace halfulp::blocks
