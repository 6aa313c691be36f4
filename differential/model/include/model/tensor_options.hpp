#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/keys.hpp"
#include "halfulp/quantization.hpp"
#include "model/tensor.hpp"

namespace halfulp::tensors {

/// The side of a block that spans its axis, however long that is.
inline constexpr std::uint64_t whole_axis = std::uint64_t{1} << 48U;

/// What a user has said about tensor files. What is left out is found from the files.
struct TensorOptions {
  std::optional<std::string> inputs;  ///< A file or a folder of originals.
  Keys keys;

  std::optional<BlockFormat> format;
  std::optional<std::string> scale_rule;
  std::optional<std::string> recipe;
  Packing packing = Packing::standard;
  std::optional<Shape> shape;  ///< Of a raw original.
  std::optional<Shape> block;  ///< The rows and columns that share a scale.

  // Each is a pattern of names, in which {} is the original's name. The last two may name files.
  std::optional<std::string> elements_from;
  std::optional<std::string> scales_from;
  std::optional<std::string> tensor_scale;
  std::optional<double> tensor_scale_value;

  std::optional<bool> is_swizzled;
  std::optional<double> max_error;
  /// They are a live quantiser's claim, so `exact` and a stated tensor scale allow only one value.
  bool is_whole_claim = false;

  /// The tool that `recipe` names, or "".
  [[nodiscard]] std::string tool() const;
};

inline bool is_name_pattern(const std::optional<std::string>& text) {
  return text && text->find("{}") != std::string::npos;
}

// These throw std::invalid_argument.

/// Reads "4,64" or "128x128", and for the option `block`, also "row" and "tensor".
Shape parse_shape(const Option& option, std::string_view text);

/// Returns the bits of a positive, finite f32.
std::uint32_t parse_tensor_scale(std::string_view text);

double parse_max_error(std::string_view text);
/// Whether it is "swizzled", and not "linear".
bool parse_scale_layout(std::string_view text);

// The names in lower case, once checked.
std::string parse_tensor_scale_rule(std::string_view text);
std::string parse_tensor_recipe(std::string_view text);

}  // namespace halfulp::tensors
