#pragma once

// Bytes that pass between C++ and Python. All of this needs the GIL.

#include <cstddef>
#include <cstdint>
#include <span>

#include "bindings.hpp"

namespace halfulp::python {

inline constexpr std::size_t cache_line = 64;

/// The bytes of a contiguous array, which stay in place while this lives.
class Bytes {
 public:
  enum class Access : std::uint8_t { read, write };

  explicit Bytes(nb::handle array, Access access = Access::read);
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { PyBuffer_Release(&view_); }

  [[nodiscard]] std::uint8_t* data() const { return static_cast<std::uint8_t*>(view_.buf); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(view_.len); }
  [[nodiscard]] std::span<const std::uint8_t> span() const { return {data(), size()}; }

  /// Throws ValueError unless it has this size.
  void require_size(std::size_t size) const;

 private:
  Py_buffer view_ = {};
};

/// A numpy array of bytes that are not yet written. Python may keep it for as long as it likes.
struct NewBytes {
  /// It starts `offset` bytes past a cache line.
  explicit NewBytes(std::size_t size, std::size_t offset = 0);

  std::uint8_t* data = nullptr;
  nb::object array;
};

}  // namespace halfulp::python
