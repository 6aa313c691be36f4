#pragma once

// Runs the vendor's host code in a loop. on_device.hpp has the same interface.

#include "../common/producer.hpp"
#include "vendor.hpp"

namespace halfulp::capture {

inline Target find_target() { return describe_target(); }

inline KeyValues describe_place() {
  return {{"origin", "host"}, {"device", "CPU"}, {"compiler", compiler_name()}};
}

/// Calls `step(in, out, index, arguments...)` for each index below `count`.
template <typename Step, typename... Arguments>
void for_each_index(const Bytes& in, Bytes& out, std::size_t count, Step step,
                    Arguments... arguments) {
  for (std::size_t index = 0; index < count; ++index)
    step(in.data(), out.data(), index, arguments...);
}

}  // namespace halfulp::capture
