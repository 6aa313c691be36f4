#pragma once

// Runs kernels in a loop. on_device.hpp has the same interface.

#include <cstdint>
#include <cstring>

#include "../common/compiler.hpp"
#include "../common/producer.hpp"

#define HALFULP_KERNEL_CODE

namespace halfulp::capture {

class Buffer {
 public:
  /// Its contents are then unknown. They are spoilt here, so that tests notice a use of them.
  template <typename Element>
  Element* make_room(std::size_t count) {
    bytes_.assign(count * sizeof(Element), 0xa5);
    return reinterpret_cast<Element*>(bytes_.data());
  }

  void write(const void* source, std::size_t size) { std::memcpy(bytes_.data(), source, size); }
  void read(void* destination, std::size_t size) const {
    std::memcpy(destination, bytes_.data(), size);
  }

 private:
  Bytes bytes_;
};

inline std::uint32_t take_next(std::uint32_t* counter) { return (*counter)++; }

/// Calls `step(index, arguments...)` for each index below `count`. It goes backwards, because a GPU
/// keeps no order either.
template <typename Step, typename... Arguments>
void for_each_index(std::size_t count, Step step, Arguments... arguments) {
  while (count-- > 0) step(count, arguments...);
}

inline KeyValues describe_place() {
  return {{"origin", "host"}, {"device", "CPU"}, {"compiler", compiler_name()}};
}

}  // namespace halfulp::capture
