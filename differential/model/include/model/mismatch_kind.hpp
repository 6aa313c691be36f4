#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace halfulp {

/// Where a mismatch lies, which is a hint at its cause. A mismatch has the first kind that fits.
enum class MismatchKind : std::uint8_t {
  flags,
  unused_bits,
  nan,
  infinity,
  zero,
  sign,
  overflow,
  tie,
  subnormal,
  rounding,
  far,
  unfair,
  other
};

struct MismatchKindText {
  const char* name;
  const char* meaning;
};

inline constexpr auto mismatch_kinds = std::to_array<MismatchKindText>({
    {"flags", "the value is right and the flags are not"},
    {"unused-bits", "the output has bits set that the format does not use"},
    {"nan", "the input is a NaN"},
    {"infinity", "the input is infinite"},
    {"zero", "the input is zero"},
    {"sign", "only the sign is wrong"},
    {"overflow", "the result is at or past the target's max"},
    {"tie", "the input is halfway between two results"},
    {"subnormal", "the input is below the least normal of the source or the target"},
    {"rounding", "the result is one step away"},
    {"far", "the result is more than one step away"},
    {"unfair", "stochastic rounding does not follow the values' fractions"},
    {"other", "see the reason with each"},
});

inline constexpr std::size_t mismatch_kind_count = mismatch_kinds.size();

constexpr const MismatchKindText& text_of(MismatchKind kind) {
  return mismatch_kinds.at(static_cast<std::size_t>(kind));
}

}  // namespace halfulp
