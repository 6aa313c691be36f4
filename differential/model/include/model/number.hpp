#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "halfulp/conversion.hpp"

namespace halfulp {

/// A bit pattern of a format.
struct Code {
  Format format;
  std::uint64_t bits = 0;
};

/// A number in an outcome. What is not known of it is empty.
struct Number {
  std::optional<Code> code = {};
  std::string text = {};  ///< As a file or a user wrote it, or in decimal if no code holds it.
  std::optional<Flags> flags = {};
  std::string operands = {};  ///< Their bits, if `text` is an expression.

  static Number of(const Format& format, std::uint64_t bits) { return {Code{format, bits}}; }
  /// Long text is cut, so that an outcome stays small.
  static Number of(std::string_view text) {
    constexpr std::size_t longest = 200;
    return {.text =
                std::string(text.substr(0, longest)).append(text.size() > longest ? "..." : "")};
  }
};

}  // namespace halfulp
