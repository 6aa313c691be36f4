#pragma once

#include <functional>

#include "laws/property.hpp"
#include "testing/catch.hpp"

namespace halfulp::props {

/// Checks a property on `count` cases, or on a tenth of them in a reduced run.
inline void check_holds(int count, const std::function<void()>& property) {
  if (is_reduced_run()) WARN("reduced run: a tenth of the cases");
  const std::string failure = falsify(is_reduced_run() ? count / 10 : count, property);
  INFO(failure);
  CHECK(failure.empty());
}

}  // namespace halfulp::props
