#pragma once

// How an observed output compares with some expected bits.

#include <cstdint>
#include <optional>

#include "observations/observation.hpp"

namespace halfulp {

/// Any NaN matches any NaN.
bool shows_value(const Observation& observation, const Format& format, std::uint64_t bits);

/// For an output that is a NaN: whether it has these bits, as far as the capture shows them.
bool shows_nan_bits(const Observation& observation, const Format& format, std::uint64_t nan);

/// The output as bits, unless it was printed and no code prints so.
std::optional<std::uint64_t> observed_bits(const Observation& observation, const Format& format);

bool shows_a_code(const Observation& observation, const Format& format);

/// The number of steps between two codes, or nothing if either is a NaN, an infinity or no code.
std::optional<std::uint64_t> steps_between(const Format& format, std::uint64_t a, std::uint64_t b);

}  // namespace halfulp
