#pragma once

// The directed inputs. They are few enough to write one by one; runs hold the rest.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

#include "layout.hpp"

namespace halfulp::capture {

inline std::uint64_t power_of_two(int exponent) { return std::uint64_t{1} << exponent; }

/// The value of `code` if every code were finite.
inline double value_of(const Layout& format, std::uint64_t code) {
  const auto field = static_cast<int>(code >> format.mantissa_bits);
  const std::uint64_t leading_one = power_of_two(format.mantissa_bits);
  const bool is_subnormal = field == 0 && format.mantissa_bits > 0;
  const std::uint64_t significand = code % leading_one + (is_subnormal ? 0 : leading_one);
  return std::ldexp(static_cast<double>(significand),
                    (is_subnormal ? 1 : field) - format.bias - format.mantissa_bits);
}

/// The code of an IEEE-style format that is next below `magnitude`, or equal to it.
inline std::uint64_t code_below(const Layout& format, double magnitude) {
  if (magnitude >= value_of(format, format.max_code)) return format.max_code;
  const int binade = std::max(std::ilogb(magnitude), 1 - format.bias);
  return (static_cast<std::uint64_t>(binade + format.bias - 1) << format.mantissa_bits) +
         static_cast<std::uint64_t>(std::ldexp(magnitude, format.mantissa_bits - binade));
}

/// The ends of the subnormals, the neighbours of 1, and the codes around overflow.
inline std::vector<std::uint64_t> landmark_codes(const Layout& format) {
  const std::uint64_t normal = power_of_two(format.mantissa_bits);
  const std::uint64_t one = static_cast<std::uint64_t>(std::max(format.bias, 1)) * normal;
  const std::uint64_t max = format.max_code;
  return {0, 1, 2, normal - 1, normal, one - 1, one, one + 1, max - 1, max, max + 1};
}

inline std::vector<std::uint64_t> choose_inputs(const Layout& from, const Layout& to) {
  std::set<std::uint64_t> inputs;
  if (from.width <= 8) {
    for (std::uint64_t code = 0; code < power_of_two(from.width); ++code) inputs.insert(code);
    return {inputs.begin(), inputs.end()};
  }
  const std::uint64_t sign = power_of_two(from.width - 1);
  const auto add_both_signs = [&](std::uint64_t code) { inputs.insert({code, code | sign}); };

  for (const std::uint64_t code : landmark_codes(from)) add_both_signs(code);
  const std::uint64_t infinity = from.max_code + 1;
  add_both_signs(infinity + 1);
  add_both_signs(infinity + power_of_two(from.mantissa_bits - 1));

  if (to.width < from.width) {
    for (const std::uint64_t code : landmark_codes(to)) {
      const double value = value_of(to, code);
      for (const double boundary : {value, (value + value_of(to, code + 1)) / 2}) {
        const std::uint64_t at = code_below(from, boundary);
        for (const std::uint64_t near : {at > 0 ? at - 1 : at, at, at + 1}) add_both_signs(near);
      }
    }
  }
  // Some faults lie far from every boundary.
  for (int binade = -149; binade <= 130; binade += 3)
    inputs.insert(code_below(from, std::ldexp(1.7, binade)) | (binade % 2 == 0 ? 0 : sign));
  return {inputs.begin(), inputs.end()};
}

/// Sends each input through each lane, always beside other values, so that swapped or copied lanes
/// show.
inline std::vector<std::uint64_t> spread_over_lanes(const std::vector<std::uint64_t>& inputs,
                                                    std::size_t lanes) {
  // An odd fraction of the list keeps a value from meeting its own negation.
  const std::size_t distance = inputs.size() / (2 * lanes + 1);
  std::vector<std::uint64_t> spread;
  for (std::size_t first = 0; first < inputs.size(); ++first) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      spread.push_back(inputs[(first + lane * distance) % inputs.size()]);
  }
  return spread;
}

}  // namespace halfulp::capture
