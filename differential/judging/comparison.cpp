#include "judging/comparison.hpp"

#include <algorithm>

#include "halfulp/detail/layout.hpp"
#include "observations/printed.hpp"

namespace halfulp {
namespace {

/// Unused bits must be zero in an output.
bool is_code(const Format& format, std::uint64_t bits) {
  return (bits & ~detail::used_bits(format)) == 0;
}

}  // namespace

bool shows_value(const Observation& observation, const Format& format, std::uint64_t bits) {
  const auto* observed = std::get_if<std::uint64_t>(&observation.output);
  if (observed == nullptr)
    return prints_as(format, bits, *std::get<const Printed*>(observation.output));
  return *observed == bits || (detail::is_nan(format, bits) && detail::is_nan(format, *observed) &&
                               is_code(format, *observed));
}

bool shows_nan_bits(const Observation& observation, const Format& format, std::uint64_t nan) {
  if (const auto* observed = std::get_if<std::uint64_t>(&observation.output))
    return *observed == nan;
  const Printed& printed = *std::get<const Printed*>(observation.output);
  return !printed.shows_nan_sign || format.nan == NanEncoding::neg_zero ||
         printed.numeral.negative == ((nan & detail::sign_bit(format)) != 0);
}

std::optional<std::uint64_t> observed_bits(const Observation& observation, const Format& format) {
  if (const auto* observed = std::get_if<std::uint64_t>(&observation.output)) return *observed;
  return code_printed_as(format, *std::get<const Printed*>(observation.output));
}

bool shows_a_code(const Observation& observation, const Format& format) {
  const auto bits = observed_bits(observation, format);
  return bits && is_code(format, *bits);
}

std::optional<std::uint64_t> steps_between(const Format& format, std::uint64_t a, std::uint64_t b) {
  for (const std::uint64_t bits : {a, b}) {
    if (!is_code(format, bits) || detail::is_nan(format, bits) || detail::is_infinite(format, bits))
      return std::nullopt;
  }
  const std::uint64_t first = detail::rank_of(format, a);
  const std::uint64_t second = detail::rank_of(format, b);
  return std::max(first, second) - std::min(first, second);
}

}  // namespace halfulp
