#pragma once

// The library of fault models. A fault is a general rule over any format, never a table of inputs.

#include <cstdint>
#include <span>
#include <string_view>

#include "halfulp/conversion.hpp"

namespace halfulp {

namespace oracle {
struct Value;
}

/// A fault acts on an otherwise exact conversion, at one of three points.
struct Fault {
  std::string_view name;
  void (*change_conversion)(Conversion& conversion) = nullptr;
  void (*change_input)(const Conversion& conversion, oracle::Value& input) = nullptr;
  void (*change_result)(const Conversion& conversion, const oracle::Value& input,
                        Result& result) = nullptr;
};

std::span<const Fault> all_faults();

/// Throws std::invalid_argument, with the names that there are.
const Fault& find_fault(std::string_view name);

}  // namespace halfulp
