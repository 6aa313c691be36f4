#pragma once

// Limits on input, all far above real use. docs/files.md lists them.

#include <cstddef>
#include <cstdint>

namespace halfulp::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t line_bytes = 16 * mebibyte;
inline constexpr std::size_t title_lines = 100'000;
inline constexpr std::size_t json_bytes = 256 * mebibyte;
inline constexpr std::ptrdiff_t json_values = 1 << 26;
inline constexpr int nesting = 200;
inline constexpr std::uint64_t elements = std::uint64_t{1} << 48;
inline constexpr std::uint64_t runs = 1 << 24;
inline constexpr std::uint64_t steps_in_a_run = 1 << 20;
/// In all the runs that one command reads, so that no count can wrap.
inline constexpr std::uint64_t inputs_in_runs = std::uint64_t{1} << 63;

/// Gzip data may grow to this many times what has been read of it, or to gzip_allowance if that is
/// more.
inline constexpr std::uint64_t gzip_ratio = 200;
inline constexpr std::uint64_t gzip_allowance = 256 * mebibyte;

}  // namespace halfulp::limits
