#pragma once

#include <string>
#include <utility>

#include "halfulp/detail/layout.hpp"
#include "model/report.hpp"

namespace halfulp {

/// Whether a NaN or an infinity was observed.
inline bool shows_no_number(const Failure& failure) {
  const auto& code = failure.observed.code;
  return code && (detail::is_nan(code->format, code->bits) ||
                  detail::is_infinite(code->format, code->bits));
}

/// Tells apart the scales, the elements and the tensor scale, and of each those that are no number.
inline std::pair<std::string, bool> witness_kind(const Failure& failure) {
  const std::string& place = failure.location.object;
  return {place.substr(0, place.find('[')), shows_no_number(failure)};
}

}  // namespace halfulp
