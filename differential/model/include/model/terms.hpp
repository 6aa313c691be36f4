#pragma once

// The operands of arithmetic. Past its exact result, an operation is a conversion like any other.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "halfulp/operation.hpp"
#include "model/number.hpp"

namespace halfulp {

struct Terms {
  Op op = Op::add;
  Operands operands = {};  ///< Of a dot product, only c, which is in the result's format.
  // The factors of a dot product. They have one length.
  std::vector<std::uint64_t> a = {};
  std::vector<std::uint64_t> b = {};

  friend bool operator==(const Terms&, const Terms&) = default;
};

/// Each of `texts` is an operand, or for a dot product a list of them with blanks or commas between.
/// `read` gives the bits of one number. Throws std::invalid_argument, for a wrong count too.
Terms parse_terms(const Operation& operation, std::span<const std::string_view> texts,
                  std::uint64_t (*read)(const Format&, std::string_view));

/// Its bits are the operands', and its text is an expression such as "1.5 * 2 + 0.25".
Number number_of(const Conversion& conversion, const Terms& terms);

}  // namespace halfulp
