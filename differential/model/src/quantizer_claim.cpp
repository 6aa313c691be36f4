#include "model/quantizer_claim.hpp"

#include "format/block_names.hpp"

namespace halfulp::tensors {

Layout QuantizerClaim::layout(std::uint64_t rows, std::uint64_t columns) const {
  const auto& format = options.format;
  return {.from = from,
          .element = element,
          .packing = actual_packing(element, options.packing),
          .scale = format ? format->scale : f32,
          .block_format = format,
          .lacks_scales = true,
          .rows = rows,
          .columns = columns,
          .pitch = columns,
          .tile_rows = std::min(tile_rows, rows),
          .tile_columns = format ? tile_columns : std::min(tile_columns, columns),
          .is_swizzled = options.is_swizzled.value_or(false)};
}

}  // namespace halfulp::tensors
