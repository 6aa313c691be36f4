#pragma once

// One lane of a packed function, as a function of its own.

#include <string>
#include <vector>

#include "elements.hpp"
#include "inputs.hpp"
#include "producer.hpp"

namespace halfulp::capture {

/// -6, or the nearest that the format has. It has sign, exponent and mantissa bits in every format,
/// so it shows if it leaks. A lane that answers for another one gives a single run.
inline std::uint64_t code_of_other_lanes(const Layout& format) {
  const bool is_signed = format.mantissa_bits > 0;
  return code_below(format, 6) | (is_signed ? power_of_two(format.width - 1) : 0);
}

inline Function single_lane(const Function& packed, std::size_t lane) {
  const std::uint64_t other = code_of_other_lanes(packed.promise.from);
  const auto convert = [=](const Bytes& in) {
    const Layout& from = packed.promise.from;
    const Layout& to = packed.promise.to;
    const std::size_t count = in.size() / from.bytes();
    Bytes calls;
    for (std::size_t i = 0; i < count * packed.lanes; ++i) {
      const bool is_ours = i % packed.lanes == lane;
      append_element(calls, from, is_ours ? element_at(in, from, i / packed.lanes) : other);
    }
    const Bytes results = packed.convert(calls);
    Bytes out;
    for (std::size_t i = 0; i < count; ++i)
      append_element(out, to, element_at(results, to, i * packed.lanes + lane));
    return out;
  };
  Function function{packed.name + ":lane=" + std::to_string(lane), packed.promise, 1, convert};
  if (packed.scan) {
    function.scan = [=](Window window) {
      window.lane = static_cast<std::uint32_t>(lane);
      window.other_lanes = static_cast<std::uint32_t>(other);
      return packed.scan(window);
    };
  }
  return function;
}

/// Each function, followed by its single lanes if it is packed and can be scanned.
inline std::vector<Function> with_single_lanes(const std::vector<Function>& functions) {
  std::vector<Function> all;
  for (const Function& function : functions) {
    all.push_back(function);
    if (function.lanes == 1 || !function.scan) continue;
    for (std::size_t lane = 0; lane < function.lanes; ++lane)
      all.push_back(single_lane(function, lane));
  }
  return all;
}

}  // namespace halfulp::capture
