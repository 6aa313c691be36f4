#include "quantizer_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "checks/tensors/context.hpp"
#include "format/block_names.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/array_tensor.hpp"
#include "subjects/buffers.hpp"
#include "support/counts.hpp"
#include "support/host_environment.hpp"

namespace halfulp::api {
namespace {

using tensors::divided_up;
using tensors::Layout;
using tensors::QuantizerClaim;
using tensors::rounded_up;

Shape scale_shape(const Layout& layout) {
  if (!layout.is_swizzled) return {layout.tiles_down(), layout.tiles_across()};
  return {rounded_up(layout.rows, 128) * rounded_up(layout.tiles_across(), 4)};
}

std::uint64_t scale_count(const Layout& layout) {
  return count_of(scale_shape(layout)).value_or(0);
}

std::uint64_t element_bytes(const Layout& layout) {
  return divided_up(layout.rows * layout.pitch * layout.element_bits(), 8);
}

bool holds_floats(const Array& array) { return array.format && detail::is_float(*array.format); }

/// t or its inverse, as the claim's rule gives it.
std::uint32_t derived_tensor_scale(const QuantizerClaim& claim, const Array& values) {
  const HostEnvironment default_environment;
  const bool is_inverse = claim.has_inverse_tensor_scale();
  const auto bits_of = [](double value) {
    const auto narrow = static_cast<float>(value);
    return std::bit_cast<std::uint32_t>(narrow > 0 && std::isfinite(narrow) ? narrow : 1);
  };
  if (const auto& stated = claim.options.tensor_scale_value)
    return bits_of(is_inverse ? 1 / *stated : *stated);
  constexpr double range = 6 * 448;
  const double peak =
      tensors::peak_of(tensors::tensor_over(values, ""), tensors::Workers()).largest;
  return bits_of(is_inverse ? range / peak : peak / range);
}

}  // namespace

QuantizerCall call_for(const QuantizerClaim& claim, const Array& values) {
  Layout layout = claim.layout(values.shape.at(0), values.shape.at(1));
  if (layout.block_format) layout.pitch = rounded_up(layout.columns, layout.tile_columns);
  return {values,
          claim.has_tensor_scale() ? derived_tensor_scale(claim, values)
                                   : std::bit_cast<std::uint32_t>(1.0F),
          scale_count(layout) * layout.scale.element_size(), element_bytes(layout)};
}

Array without_unwritten_padding(const QuantizerClaim& claim, const Array& values,
                                const Array& elements) {
  const Layout layout = claim.layout(values.shape.at(0), values.shape.at(1));
  const std::size_t size = element_bytes(layout);
  if (elements.bytes.size() <= size) return elements;
  const std::uint8_t fill = *GuardedBuffer(1).data();
  const auto is_unwritten = [fill](std::span<const std::uint8_t> bytes) {
    return std::ranges::all_of(bytes, [fill](auto byte) { return byte == fill; });
  };
  const std::size_t width = size / layout.rows;
  const std::size_t pitch =
      is_unwritten(elements.bytes.subspan(size)) ? width : elements.bytes.size() / layout.rows;
  std::vector<std::uint8_t> kept;
  for (std::size_t row = 0; row < layout.rows; ++row) {
    const auto bytes = elements.bytes.subspan(row * pitch, pitch);
    if (!is_unwritten(bytes.subspan(width))) return elements;
    std::ranges::copy(bytes.first(width), std::back_inserter(kept));
  }
  return tensors::owning_array({size}, u8, std::move(kept));
}

QuantizerResults::QuantizerResults(const QuantizerClaim& claim, const tensors::ProbeTensor& input,
                                   const QuantizerOutput& output)
    : claim_(claim),
      original_(tensors::tensor_over(input.values, input.name)),
      layout_(claim.layout(original_.shape.at(0), original_.shape.at(1))) {
  layout_.original = &original_;
  layout_.parts = {input.name, &elements_, &scales_};
  layout_.lacks_scales = false;
  take_scales(output.scales);
  take_elements(output.elements);
  if (claim.has_tensor_scale()) {
    take_tensor_scale(output.tensor_scale ? *output.tensor_scale
                                          : derived_tensor_scale(claim, input.values));
  } else if (output.tensor_scale && std::bit_cast<float>(*output.tensor_scale) != 1) {
    throw UsageError(fmt::format("the quantiser gave the tensor scale {}, but {} has none",
                                 std::bit_cast<float>(*output.tensor_scale),
                                 layout_.format_text()));
  }
}

void QuantizerResults::refuse(const char* part, const Array& given,
                              const std::string& expected) const {
  throw UsageError(fmt::format(
      "for {} values of shape {}, the quantiser gave {} as its {}; {} needs {}. It must give the "
      "scales first, then the elements",
      original_.type, list_text(original_.shape), tensors::array_description(given), part,
      layout_.format_text(), expected));
}

void QuantizerResults::take_scales(const Array& scales) {
  const Shape shape = scale_shape(layout_);
  const std::uint64_t count = scale_count(layout_);
  const std::string rule = claim_.options.scale_rule.value_or("");
  const bool may_be_exponents = !rule.starts_with("amax");
  bool has_right_type = false;
  if (layout_.block_format) {
    has_right_type =
        scales.element_size == 1 && (!holds_floats(scales) || scales.format == layout_.scale);
  } else if (holds_floats(scales)) {
    layout_.scale = scales.format.value_or(f32);
    has_right_type = scales.element_size > 1 || (may_be_exponents && layout_.scale == f8e8m0fnu);
  } else if (scales.element_size == 2 && layout_.from.width() == 16) {
    // They are bits of the source, as the values were.
    layout_.scale = layout_.from;
    has_right_type = true;
  } else {
    // Bare bytes are exponents, or the bytes of f32s.
    if (may_be_exponents && scales.bytes.size() == count) layout_.scale = f8e8m0fnu;
    has_right_type = scales.element_size == 1 || !scales.format;
  }
  const bool is_transposed = shape.size() == 2 && shape[0] != shape[1] &&
                             std::min(shape[0], shape[1]) > 1 &&
                             scales.shape == Shape{shape[1], shape[0]};
  if (!has_right_type || is_transposed ||
      scales.bytes.size() != count * layout_.scale.element_size()) {
    std::string types = may_be_exponents ? "f32, bf16, f16, f8e8m0fnu or u8" : "f32, bf16 or f16";
    if (layout_.block_format) types = format_name(layout_.scale) + " or u8";
    refuse(
        "scales", scales,
        fmt::format("{} of {}, flat or as {}", counted(count, "scale"), types, list_text(shape)));
  }
  scales_ = tensors::tensor_over(scales, original_.name + "_scale", shape, layout_.scale,
                                 8 * layout_.scale.element_size());
}

void QuantizerResults::take_elements(const Array& elements) {
  const Format& element = layout_.element;
  std::vector<Packing> packings = {layout_.packing};
  if (claim_.options.packing == Packing::standard && (element.width() == 4 || element.width() == 6))
    packings = {Packing::low_first, Packing::bytes};
  std::vector<std::uint64_t> pitches = {layout_.columns};
  if (const std::uint64_t padded = rounded_up(layout_.columns, layout_.tile_columns);
      layout_.block_format && padded > layout_.columns)
    pitches.push_back(padded);
  const bool has_right_type = !holds_floats(elements) || elements.format == element;
  std::vector<std::string> sizes;
  for (const Packing packing : packings) {
    for (const std::uint64_t pitch : pitches) {
      layout_.packing = packing;
      layout_.pitch = pitch;
      if (has_right_type && elements.bytes.size() == element_bytes(layout_)) {
        elements_ = tensors::tensor_over(elements, original_.name, {layout_.rows, pitch}, element,
                                         layout_.element_bits());
        return;
      }
      sizes.push_back(fmt::format("{} ({}{})", counted(element_bytes(layout_), "byte"),
                                  packing == Packing::bytes ? "one element each" : "packed",
                                  pitch > layout_.columns ? ", in whole blocks" : ""));
    }
  }
  refuse("elements", elements,
         fmt::format("{} or u8, in {}", format_name(element), join(sizes, " or ")));
}

void QuantizerResults::take_tensor_scale(std::uint32_t bits) {
  std::vector<std::uint8_t> bytes(sizeof bits);
  std::memcpy(bytes.data(), &bits, sizeof bits);
  // The name says which way it goes.
  tensor_scale_ = tensors::tensor_over(
      tensors::owning_array({}, f32, std::move(bytes)),
      original_.name + (claim_.has_inverse_tensor_scale() ? "_global_scale" : "_tensor_scale"));
  layout_.parts.tensor_scale = &tensor_scale_;
}

}  // namespace halfulp::api
