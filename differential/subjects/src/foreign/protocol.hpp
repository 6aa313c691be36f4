#pragma once

// How verify talks to a host: the child process that a library or a Python expression runs in.
// A call and a reply are each a header, and then buffers. python_host.py speaks this too.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace halfulp::protocol {

// NOLINTNEXTLINE(performance-enum-size): it is a word of the protocol.
enum class Task : std::uint64_t {
  /// A buffer of 64-bit words for each operand gives one of the results.
  elements,
  /// The inputs count up from `first`. The reply has the length and the bits of each run, as 64-bit
  /// words, for at least one call.
  range,
  /// The values and an f32 tensor scale give scales, elements and perhaps a tensor scale.
  blocks,
  /// A library's host is given a CaseRange. The reply has the three counts of the findings, their
  /// samples and their differences, each as a buffer of 64-bit words.
  comparison,
  /// Python's host makes the operands of the cases from `first`, and gives the elements of their
  /// results. The buffer has the width and the padding of an operand, as 64-bit words.
  cases,
};

struct Call {
  Task task = Task::elements;
  std::uint64_t buffers = 0;  ///< That follow.
  std::uint64_t first = 0;
  std::uint64_t count = 0;  ///< Of a range.
  std::uint64_t batch_length = 0;
  std::uint64_t input_offset = 0;
  std::uint64_t output_offset = 0;
  std::uint64_t rounding = 0;
  std::uint64_t flush_to_zero = 0;
  std::array<std::uint64_t, 2> room = {};  ///< The bytes of the outputs of blocks.
};

/// The state of the bytes around the output buffers.
// NOLINTNEXTLINE(performance-enum-size): it is a word of the protocol.
enum class Guard : std::uint64_t { none, intact, broken };

/// A host sends an empty one when it is ready.
struct Reply {
  std::uint64_t buffers = 0;  ///< That follow.
  Guard guard = Guard::none;
};

struct BufferHeader {
  std::uint64_t bytes = 0;  ///< That follow.
  std::uint64_t element_size = 1;
  std::uint64_t rank = 0;
  std::array<std::uint64_t, 8> shape = {};
  std::array<char, 32> type = {};  ///< As numpy or PyTorch names it, if either made the buffer.
};

struct Buffer {
  BufferHeader header;
  std::string bytes;

  /// Of one dimension.
  template <typename Element>
  static Buffer of(std::span<const Element> elements) {
    return {{elements.size_bytes(), sizeof(Element), 1, {elements.size()}},
            {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()}};
  }

  [[nodiscard]] std::vector<std::uint64_t> words() const {
    std::vector<std::uint64_t> all(bytes.size() / sizeof(std::uint64_t));
    bytes.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(std::uint64_t));
    return all;
  }
};

/// A call or a reply, as it is sent.
template <typename Header>
std::string bytes_of(Header header, std::span<const Buffer> buffers) {
  header.buffers = buffers.size();
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  for (const Buffer& buffer : buffers)
    bytes.append(reinterpret_cast<const char*>(&buffer.header), sizeof buffer.header)
        .append(buffer.bytes);
  return bytes;
}

}  // namespace halfulp::protocol
