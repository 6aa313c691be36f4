#pragma once

// The scalar converter. It is header-only and integer-only, so it gives the same bits at compile
// time, in CUDA and HIP device code, and under any floating-point environment.

#include <concepts>
#include <cstdint>

#include "halfulp/catalogue.hpp"
#include "halfulp/conversion.hpp"
#include "halfulp/detail/pack.hpp"
#include "halfulp/detail/unpack.hpp"

namespace halfulp {

/// Converts one bit pattern of `conversion.from`, which must be a float or an integer format.
/// `index` is the element's position, from which a seeded stochastic conversion draws R.
///
///     static_assert(convert({f32, f8e4m3fn}, 0x3f880001).bits == 0x39);
[[nodiscard]] HALFULP_INLINE Result convert(const Conversion& conversion, std::uint64_t bits,
                                            std::uint64_t index = 0) {
  return detail::pack(conversion, index, detail::unpack(conversion.from, bits, conversion.policy));
}

/// A number is not a bit pattern: use Float::from_value, or std::bit_cast.
Result convert(const Conversion&, std::floating_point auto, std::uint64_t = 0) = delete;

}  // namespace halfulp
