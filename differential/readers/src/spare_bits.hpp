#pragma once

#include "model/comparison.hpp"

namespace halfulp {

/// Clears the unused bits of an output, with a note if any was set.
inline void clear_spare_bits(const Format& to, Observation& observation, Sink& sink) {
  auto* bits = std::get_if<std::uint64_t>(&observation.output);
  if (bits == nullptr || *bits == undefined_output || is_code(to, *bits)) return;
  *bits &= detail::used_bits(to);
  sink.note("some outputs have spare bits set, which are ignored");
}

}  // namespace halfulp
