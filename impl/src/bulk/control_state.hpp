#pragma once

// Float instructions obey the host's rounding mode and flushing, raise flags and can trap. So they
// run in a state of their own, and the caller's is put back.

#include <hwy/base.h>

#if HWY_ARCH_X86_64
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace halfulp::bulk {

/// While it lives, nothing is flushed or traps, and by default results are rounded to nearest.
class OwnControlState {
 public:
  OwnControlState(const OwnControlState&) = delete;
  OwnControlState& operator=(const OwnControlState&) = delete;

#if HWY_ARCH_X86_64
  HWY_INLINE explicit OwnControlState(unsigned rounding = _MM_ROUND_NEAREST) {
    change_to((callers_ & _MM_EXCEPT_MASK) | _MM_MASK_MASK | rounding);
  }
  HWY_INLINE ~OwnControlState() { change_to(callers_); }

 private:
  // Writing the register is slow enough to show on short buffers.
  static HWY_INLINE void change_to(unsigned state) {
    if (_mm_getcsr() != state) _mm_setcsr(state);
  }

  unsigned callers_ = _mm_getcsr();
#else
  OwnControlState() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~OwnControlState() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
#endif
};

}  // namespace halfulp::bulk
