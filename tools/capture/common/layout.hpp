#pragma once

// The little that choosing inputs needs to know of a format. It is kept apart from halfulp's
// catalogue, so that a capture cannot inherit a fault from there.

#include <cstddef>
#include <cstdint>

namespace halfulp::capture {

struct Layout {
  const char* name;
  int width;
  int mantissa_bits;
  int bias;
  std::uint64_t max_code;  ///< Of the largest finite value.
  int padding = 0;         ///< Unused bits below the code. Only a target has any.

  [[nodiscard]] constexpr std::size_t bytes() const {
    return static_cast<std::size_t>(width + padding + 7) / 8;
  }
};

inline constexpr Layout f64{"f64", 64, 52, 1023, 0x7fef'ffff'ffff'ffff};
inline constexpr Layout f32{"f32", 32, 23, 127, 0x7f7f'ffff};
inline constexpr Layout tf32{"tf32", 19, 10, 127, 0x3'fbff, 13};
inline constexpr Layout f16{"f16", 16, 10, 15, 0x7bff};
inline constexpr Layout bf16{"bf16", 16, 7, 127, 0x7f7f};
inline constexpr Layout f8e4m3fn{"f8e4m3fn", 8, 3, 7, 0x7e};
inline constexpr Layout f8e5m2{"f8e5m2", 8, 2, 15, 0x7b};
inline constexpr Layout f8e4m3{"f8e4m3", 8, 3, 7, 0x77};
inline constexpr Layout f8e3m4{"f8e3m4", 8, 4, 3, 0x6f};
inline constexpr Layout f8e4m3fnuz{"f8e4m3fnuz", 8, 3, 8, 0x7f};
inline constexpr Layout f8e5m2fnuz{"f8e5m2fnuz", 8, 2, 16, 0x7f};
inline constexpr Layout f8e4m3b11fnuz{"f8e4m3b11fnuz", 8, 3, 11, 0x7f};
inline constexpr Layout f8e8m0fnu{"f8e8m0fnu", 8, 0, 127, 0xfe};
inline constexpr Layout f6e2m3fn{"f6e2m3fn", 6, 3, 1, 0x1f};
inline constexpr Layout f6e3m2fn{"f6e3m2fn", 6, 2, 3, 0x1f};
inline constexpr Layout f4e2m1fn{"f4e2m1fn", 4, 1, 1, 0x7};

}  // namespace halfulp::capture
