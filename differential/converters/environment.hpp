#pragma once

#include <cfenv>

#include "converters/batch.hpp"

namespace halfulp {

/// Whether halfulp knows how to set FTZ and DAZ on this kind of CPU.
#if defined(__SSE2__) || defined(__aarch64__)
inline constexpr bool can_flush_to_zero = true;
#else
inline constexpr bool can_flush_to_zero = false;
#endif

/// Sets this thread's rounding mode and flushing for as long as it lives.
class HostEnvironment {
 public:
  HostEnvironment(HostRounding rounding, bool flush_to_zero);
  HostEnvironment(const HostEnvironment&) = delete;
  HostEnvironment& operator=(const HostEnvironment&) = delete;
  ~HostEnvironment() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

}  // namespace halfulp
