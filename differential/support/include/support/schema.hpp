#pragma once

#include <stdexcept>
#include <string_view>

#include "format/strings.hpp"
#include "support/json.hpp"

namespace halfulp {

inline constexpr std::uint64_t newest_pairs_schema = 2;

/// A form stays at schema 1 until a file uses something that schema 1 lacks. `newest` is the
/// form's.
inline bool is_newer_schema(std::string_view schema, std::uint64_t newest = 1) {
  return parse_unsigned(schema).value_or(0) > newest;
}

inline void require_known_schema(std::string_view schema, std::uint64_t newest = 1) {
  const std::uint64_t version = parse_unsigned(schema).value_or(0);
  const std::string known = newest == 1 ? "1" : "1 to " + std::to_string(newest);
  if (version == 0)
    throw std::invalid_argument("schema must be " + known + ", not " + quote(schema));
  if (is_newer_schema(schema, newest)) {
    throw std::invalid_argument("schema " + std::to_string(version) +
                                " is from a newer halfulp; this one reads schema " + known);
  }
}

inline void require_known_schema(const Json& root, std::uint64_t newest = 1) {
  if (const Json* schema = root.find("schema"))
    schema->located([&] { require_known_schema(schema->scalar(), newest); });
}

}  // namespace halfulp
