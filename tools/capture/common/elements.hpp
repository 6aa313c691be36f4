#pragma once

// Codes as little-endian elements.

#include <cstdint>

#include "producer.hpp"

namespace halfulp::capture {

inline void append_element(Bytes& elements, const Layout& format, std::uint64_t code) {
  for (std::size_t byte = 0; byte < format.bytes(); ++byte)
    elements.push_back(static_cast<unsigned char>(code >> (8 * byte)));
}

inline std::uint64_t element_at(const Bytes& elements, const Layout& format, std::size_t index) {
  std::uint64_t code = 0;
  for (std::size_t byte = format.bytes(); byte-- > 0;)
    code = code << 8 | elements.at(index * format.bytes() + byte);
  return code;
}

}  // namespace halfulp::capture
