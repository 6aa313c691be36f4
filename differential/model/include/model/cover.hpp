#pragma once

// Which inputs a sweep takes. Errors are std::invalid_argument.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "halfulp/operation.hpp"

namespace halfulp {

enum class Cover : std::uint8_t { all, edges };

inline constexpr int widest_enumerated_source = 32;

inline const char* cover_name(Cover cover) { return cover == Cover::all ? "all" : "edges"; }
Cover parse_cover(std::string_view text);

/// If none is stated, sources of up to `widest_by_default` bits are covered in full.
Cover choose_cover(std::optional<Cover> stated, const Format& from,
                   int widest_by_default = widest_enumerated_source);

/// The same, by the bits of all the operands together.
Cover choose_cover(std::optional<Cover> stated, const Operation& operation,
                   int widest_by_default = widest_enumerated_source);

/// How many products a dot product has, or 0 for any other operation.
std::size_t choose_length(std::optional<std::uint64_t> stated, Op op);

/// Every code of a format, with its unused bits clear.
std::vector<std::uint64_t> all_inputs(const Format& format);

struct Shard {
  std::uint64_t index = 1;  ///< From 1.
  std::uint64_t count = 1;

  /// Reads I/N. Shard 0 is shard N, so that job numbers may start at 0 or at 1.
  static Shard parse(std::string_view text);

  // Its share of `total` positions is from begin up to end.
  [[nodiscard]] std::uint64_t begin(std::uint64_t total) const {
    return total * (index - 1) / count;
  }
  [[nodiscard]] std::uint64_t end(std::uint64_t total) const { return total * index / count; }
};

}  // namespace halfulp
