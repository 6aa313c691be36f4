#include "impl/packing.hpp"

#include <algorithm>

#include "format/block_names.hpp"

namespace halfulp::blocks {

Packer::Packer(const Format& element, Packing packing)
    : packing_(actual_packing(element, packing)),
      bits_(packing_ == Packing::bytes ? 8 : static_cast<std::size_t>(element.width())) {}

void Packer::pack(const std::uint8_t* elements, std::size_t count, std::uint8_t* packed) const {
  const auto byte = [](int bits) { return static_cast<std::uint8_t>(bits); };
  const std::uint8_t* const end = elements + count;
  if (bits_ == 8) {
    std::copy(elements, end, packed);
  } else if (bits_ == 4) {
    const int low = packing_ == Packing::low_first ? 0 : 1;
    for (; elements != end; elements += 2) *packed++ = byte(elements[low] | elements[1 - low] << 4);
  } else {
    for (; elements != end; elements += 4, packed += 3) {
      const int word = elements[0] | elements[1] << 6 | elements[2] << 12 | elements[3] << 18;
      packed[0] = byte(word);
      packed[1] = byte(word >> 8);
      packed[2] = byte(word >> 16);
    }
  }
}

void Packer::unpack(const std::uint8_t* packed, std::size_t count, std::uint8_t* elements) const {
  std::uint8_t* const end = elements + count;
  if (bits_ == 8) {
    std::copy_n(packed, count, elements);
  } else if (bits_ == 4) {
    const int low = packing_ == Packing::low_first ? 0 : 1;
    for (; elements != end; elements += 2) {
      const std::uint8_t pair = *packed++;
      elements[low] = pair & 0xf;
      elements[1 - low] = pair >> 4;
    }
  } else {
    for (; elements != end; elements += 4, packed += 3) {
      const int word = packed[0] | packed[1] << 8 | packed[2] << 16;
      for (int i = 0; i < 4; ++i) elements[i] = (word >> (6 * i)) & 0x3f;
    }
  }
}

}  // namespace halfulp::blocks
