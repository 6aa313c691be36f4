#pragma once

// What passes to and from a text filter: one call a line, in hex.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "subjects/call_shape.hpp"

namespace halfulp {

/// A line has each lane of the first operand, and then of the next, with spaces between.
std::string write_hex_lines(const Operands& operands, const CallShape& shape);

/// How much of a reply to `count` inputs is worth waiting for.
constexpr std::size_t most_hex_reply_bytes(std::size_t count) { return 64 * count + 4096; }

/// A line has a word for each lane, or one word that holds them all.
/// Throws std::invalid_argument, whose text says what the filter did, as in "gave a short reply".
std::vector<std::uint64_t> read_hex_lines(std::string_view reply, std::size_t count,
                                          const CallShape& shape);

// The same, for one element a line.

inline std::string write_hex_lines(std::span<const std::uint64_t> elements, std::size_t size) {
  return write_hex_lines(Operands{elements}, CallShape{{{size}}, {size}});
}
inline std::vector<std::uint64_t> read_hex_lines(std::string_view reply, std::size_t count,
                                                 std::size_t size) {
  return read_hex_lines(reply, count, CallShape{{{size}}, {size}});
}

}  // namespace halfulp
