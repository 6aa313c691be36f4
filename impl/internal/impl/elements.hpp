#pragma once

// Buffer elements whose size is known only at run time.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace halfulp {

/// Calls `action` with a zero of the unsigned type that has `size` bytes.
template <typename Action>
decltype(auto) with_element_type(std::size_t size, Action&& action) {
  switch (size) {
    case 1: return action(std::uint8_t{});
    case 2: return action(std::uint16_t{});
    case 4: return action(std::uint32_t{});
    default: return action(std::uint64_t{});
  }
}

inline std::uint64_t load_element(const void* buffer, std::size_t size, std::size_t index) {
  return with_element_type(size, [&](auto element) -> std::uint64_t {
    std::memcpy(&element, static_cast<const std::byte*>(buffer) + index * size, sizeof element);
    return element;
  });
}

inline void store_element(void* buffer, std::size_t size, std::size_t index, std::uint64_t bits) {
  with_element_type(size, [&](auto element) {
    element = static_cast<decltype(element)>(bits);
    std::memcpy(static_cast<std::byte*>(buffer) + index * size, &element, sizeof element);
  });
}

}  // namespace halfulp
