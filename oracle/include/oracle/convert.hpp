#pragma once

// The exact answer to any conversion. This header needs no Boost, so that callers compile quickly.

#include <cstdint>
#include <string_view>

#include "halfulp/conversion.hpp"

namespace halfulp::oracle {

struct Value;

/// The cases on which vendors legitimately differ.
enum class OpenCase : std::uint8_t {
  none,
  nan,           ///< NaN into a target without NaN.
  zero,          ///< Zero into a target without zero.
  negative,      ///< A negative value into an unsigned target without zero.
  out_of_range,  ///< An out-of-range value into an integer.
};

struct Answer {
  Result result;
  OpenCase open_case = OpenCase::none;
};

// `index` is the element's position, from which a seeded stochastic conversion draws R.

Answer convert(const Conversion& conversion, std::uint64_t bits, std::uint64_t index = 0);

/// Throws std::invalid_argument if the text is not a number.
Answer convert_text(const Conversion& conversion, std::string_view text, std::uint64_t index = 0);

/// `conversion.from` is not used, so inputs are not flushed.
Answer convert_value(const Conversion& conversion, const Value& value, std::uint64_t index = 0);

/// The exact value of an input, as the conversion reads it.
Value read_input(const Conversion& conversion, std::uint64_t bits);

}  // namespace halfulp::oracle
