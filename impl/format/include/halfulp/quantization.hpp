#pragma once

// Block formats, and a quantisation as plain data. docs/blocks.md defines every field.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "halfulp/catalogue.hpp"
#include "halfulp/conversion.hpp"

namespace halfulp {

/// Elements that share a scale.
struct BlockFormat {
  Format element;
  int fraction_bits = 0;  ///< An integer element stands for itself times 2^-fraction_bits.
  Format scale = f8e8m0fnu;
  std::size_t block_size = 32;
  bool has_tensor_scale = false;  ///< An f32 that multiplies every block's scale.

  friend constexpr bool operator==(const BlockFormat&, const BlockFormat&) = default;
};

inline constexpr BlockFormat mxfp8e4m3 = {.element = f8e4m3fn};
inline constexpr BlockFormat mxfp8e5m2 = {.element = f8e5m2};
inline constexpr BlockFormat mxfp6e2m3 = {.element = f6e2m3fn};
inline constexpr BlockFormat mxfp6e3m2 = {.element = f6e3m2fn};
inline constexpr BlockFormat mxfp4 = {.element = f4e2m1fn};
inline constexpr BlockFormat mxint8 = {.element = i8, .fraction_bits = 6};
inline constexpr BlockFormat nvfp4 = {
    .element = f4e2m1fn, .scale = f8e4m3fn, .block_size = 16, .has_tensor_scale = true};

/// How an MX scale follows from the block's largest magnitude.
enum class ScaleRule : std::uint8_t { floor, ceil, rceil, even };

/// Which steps of NVFP4's arithmetic are rounded.
enum class Recipe : std::uint8_t { exact, torchao };

enum class Packing : std::uint8_t {
  standard,    ///< low_first for FP4, and bytes for the rest.
  bytes,       ///< One element in the low bits of each byte.
  low_first,   ///< A stream of bits, least significant first.
  high_first,  ///< For FP4: the first element in the high nibble.
};

struct Quantization {
  Format from = f32;  ///< f32, bf16 or f16. Dequantising gives this format back.
  BlockFormat format;
  ScaleRule scale = ScaleRule::floor;
  Recipe recipe = Recipe::exact;
  Packing packing = Packing::standard;
  Rounding round = Rounding::rne;  ///< Of the elements.
  Random random = {};

  friend constexpr bool operator==(const Quantization&, const Quantization&) = default;
};

/// Reads keys separated by spaces, such as "from=bf16 format=mxfp4 scale=even". Bad text throws
/// std::invalid_argument.
HALFULP_API Quantization parse_quantization(std::string_view keys);

}  // namespace halfulp
