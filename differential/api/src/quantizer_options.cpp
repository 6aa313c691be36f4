#include "quantizer_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "api/quantizers.hpp"
#include "file_options.hpp"
#include "format/block_names.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/recipes.hpp"
#include "readers/layouts.hpp"

namespace halfulp::api {
namespace {

using tensors::QuantizerClaim;
using tensors::whole_axis;

std::string target_name(const QuantizerClaim& claim) { return claim.layout(1, 1).format_text(); }

[[noreturn]] void refuse_for(const QuantizerClaim& claim, const Option& option) {
  throw UsageError(message("{} does not apply to {}{}", option, target_name(claim),
                           claim.options.format ? "" : " with float scales"));
}

void take_block_format(QuantizerClaim& claim, const BlockFormat& format) {
  const Keys& keys = claim.options.keys;
  claim.element = format.element;
  claim.tile_columns = format.block_size;
  if (keys.has("to") && parse_format(keys.get("to")) != format.element)
    refuse_for(claim, {"to", std::string(keys.get("to"))});
  if (claim.options.block) refuse_for(claim, {"block"});
}

void take_tiles(QuantizerClaim& claim) {
  constexpr std::uint64_t longest_side = 1024;
  const Keys& keys = claim.options.keys;
  const auto& block = claim.options.block;
  if (!block || !keys.has("to"))
    throw UsageError(message("name a block format such as mxfp4, or give {} and {}",
                             Option{"to", "f8e4m3fn"}, Option{"block", "row"}));
  claim.element = parse_format(keys.get("to"));
  if (!detail::is_float(claim.element) || claim.element.width() > 8 ||
      detail::sign_bit(claim.element) == 0 || claim.element.padding_bits > 0)
    throw UsageError(message("{} needs signed floats of at most 8 bits as elements, not {}",
                             Option{"block"}, format_name(claim.element)));
  claim.tile_rows = block->size() == 1 ? 1 : block->front();
  claim.tile_columns = block->back();
  if (claim.tile_columns != whole_axis &&
      std::max(claim.tile_rows, claim.tile_columns) > longest_side)
    throw UsageError(message("{} takes sides of up to {}; use {} or {} for more", Option{"block"},
                             std::to_string(longest_side), Option{"block", "row"},
                             Option{"block", "tensor"}));
}

/// A file may mix formats, so there a name that does not fit is passed over. Here it cannot be.
void settle_recipe(QuantizerClaim& claim) {
  tensors::TensorOptions& options = claim.options;
  if (claim.has_tensor_scale() &&
      (options.scale_rule == "exact" || options.scale_rule == "torchao")) {
    if (options.recipe && options.recipe != options.scale_rule)
      throw UsageError(
          message("{} and {} name different recipes; keep one", Option{"scale"}, Option{"recipe"}));
    options.recipe = std::exchange(options.scale_rule, std::nullopt);
  }
  const bool is_inverse = options.scale_rule.value_or("").starts_with("amax-inverse");
  if (!options.recipe)
    options.recipe =
        options.format ? "exact" : (is_inverse ? "exact-multiplier" : "exact-division");
  const tensors::Layout layout = claim.layout(1, claim.tile_columns);
  const bool has_inverse = claim.has_inverse_tensor_scale();
  const auto rows = options.tool().empty()
                        ? element_recipes(layout, has_inverse)
                        : recipes_of_tool(options.tool(), layout, has_inverse).elements;
  if (std::ranges::none_of(rows, [&](const auto& row) {
        return row.is_named(options.recipe) &&
               (options.scale_rule == "given" || row.is_inverse == is_inverse);
      }))
    throw UsageError(message("{} does not apply to {} from {}{}", Option{"recipe", options.recipe},
                             target_name(claim), format_name(claim.from),
                             is_inverse ? " with inverse scales" : ""));
}

void settle_scale_rule(QuantizerClaim& claim) {
  tensors::TensorOptions& options = claim.options;
  if (options.scale_rule == "given") return;
  if (claim.has_tensor_scale()) {
    if (options.scale_rule) refuse_for(claim, {"scale", options.scale_rule});
    return;
  }
  const tensors::Layout layout = claim.layout(1, claim.tile_columns);
  const auto shared = scale_recipes(layout, false);
  const auto own = recipes_of_tool(options.tool(), layout, false).scales;
  if (!options.scale_rule) {
    options.scale_rule = (own.empty() ? shared : own).front().name;
  } else if (std::ranges::count(shared, options.scale_rule, &tensors::ScaleRecipe::name) == 0) {
    refuse_for(claim, {"scale", options.scale_rule});
  }
}

void refuse_what_does_not_apply(const QuantizerClaim& claim, const FileOptions& stated) {
  const tensors::TensorOptions& options = claim.options;
  for (const char* key : {"negative", "flush", "tininess", "integer-inexact", "preset"}) {
    if (options.keys.has(key)) refuse_for(claim, {key});
  }
  Keys rounding = Keys::parse("from=f32 to=f16");
  if (options.keys.has("round")) rounding.set("round", options.keys.get("round"));
  for (const char* key : {"seed", "random", "random-bits"}) {
    if (options.keys.has(key) && !detail::is_stochastic(rounding.resolve().round))
      throw UsageError(message("{} applies only to stochastic rounding", Option{key}));
  }
  if (stated.tensor_scale && !claim.has_tensor_scale()) refuse_for(claim, {"tensor-scale"});
  if (options.tensor_scale)
    throw UsageError(message("for a live quantiser, {} takes a number, not {}",
                             Option{"tensor-scale"}, quote(*options.tensor_scale)));
  if (options.is_swizzled.value_or(false) && !options.format) refuse_for(claim, {"scale-layout"});
  const int width = claim.element.width();
  if ((options.packing == Packing::high_first && width != 4) ||
      (options.packing == Packing::low_first && width != 4 && width != 6))
    refuse_for(claim, {"packing", stated.packing});
}

/// The inverse of claim_text().
FileOptions options_in(std::string_view claim) {
  FileOptions options;
  for (const std::string_view word : split(claim, " ")) {
    const std::string_view key = word.substr(0, word.find('='));
    const std::string value(word.substr(std::min(key.size() + 1, word.size())));
    if (key == "to" && names_block_format(value)) {
      options.format = value;
    } else if (key == "block") {
      options.block = value;
    } else if (key == "scale") {
      options.scale = value;
    } else if (key == "recipe") {
      options.recipe = value;
    } else if (key == "tensor-scale") {
      options.tensor_scale = value;
    } else {
      options.keys.set(key, value);
    }
  }
  return options;
}

/// A rule or a recipe is dropped along with what it was chosen for.
FileOptions overridden(FileOptions options, const tensors::TensorOptions& stated) {
  const QuantizerClaim claim = quantizer_claim_of(options);
  const Keys source = Keys::parse("from=" + format_name(claim.from));
  if (stated.format && stated.format != claim.options.format) {
    options = {.keys = source, .format = block_format_name(*stated.format)};
  } else if (stated.keys.has("to") && parse_format(stated.keys.get("to")) != claim.element) {
    options = {.keys = source, .block = options.block.value_or("row")};
    options.keys.set("to", stated.keys.get("to"));
  }
  if (stated.keys.has("round")) {
    Keys keys = source;
    for (const char* key : {"to", "overflow"}) {
      if (options.keys.has(key)) keys.set(key, options.keys.get(key));
    }
    options.keys = keys;
  }
  if (!stated.tool().empty()) options.scale.reset();
  if (stated.scale_rule && options.recipe.value_or("").starts_with("exact")) options.recipe.reset();
  if (stated.scale_rule) options.scale = stated.scale_rule;
  if (stated.recipe) options.recipe = stated.recipe;
  return options;
}

}  // namespace

tensors::TensorOptions with_claim_of_inputs(tensors::TensorOptions stated, std::string_view text,
                                            const std::string& path) {
  FileOptions recorded;
  try {
    recorded = options_in(text);
    static_cast<void>(quantizer_claim_of(recorded));
  } catch (const std::invalid_argument& error) {
    throw InputError(path, 0, message("in the claim of its metadata: {}", cause_of(error)));
  }
  const tensors::TensorOptions claimed = quantizer_claim_of(overridden(recorded, stated)).options;
  for (const std::string_view key : Keys::names) {
    if (key != "from" && claimed.keys.has(key) && !stated.keys.has(key))
      stated.keys.set(key, claimed.keys.get(key));
  }
  stated.format = claimed.format;
  stated.scale_rule = claimed.scale_rule;
  stated.recipe = claimed.recipe;
  if (!stated.block) stated.block = claimed.block;
  if (!stated.tensor_scale && !stated.tensor_scale_value)
    stated.tensor_scale_value = claimed.tensor_scale_value;
  stated.is_whole_claim = true;
  return stated;
}

void refuse_other_options(const FileOptions& options, std::string_view allowed,
                          std::string_view subject) {
  options.keys.require_conversion(subject);
  for (const auto& [name, value] : values_of(options)) {
    if (!Keys::find_name(name) && std::ranges::count(split(allowed), name) == 0)
      throw UsageError(message("{} does not apply to {}", Option{name}, subject));
  }
}

QuantizerClaim quantizer_claim_of(const FileOptions& options) {
  refuse_other_options(options,
                       "format scale recipe packing block tensor-scale scale-layout max-error",
                       "a live quantiser");
  QuantizerClaim claim{
      .from = options.keys.has("from") ? parse_format(options.keys.get("from")) : f32,
      .options = tensor_options_of(options)};
  if (claim.from != f32 && claim.from != bf16 && claim.from != f16)
    throw UsageError("blocks are made from f32, bf16 or f16, not " + format_name(claim.from));
  if (const auto format = claim.options.format) {
    take_block_format(claim, *format);
  } else {
    take_tiles(claim);
  }
  refuse_what_does_not_apply(claim, options);
  settle_recipe(claim);
  settle_scale_rule(claim);
  if (claim.options.format) claim.options = with_layout_of_tool(claim.options);
  claim.options.is_whole_claim = true;
  return claim;
}

std::string claim_text(const QuantizerClaim& claim) {
  const tensors::TensorOptions& options = claim.options;
  std::string text = fmt::format("from={} to={}", format_name(claim.from), target_name(claim));
  if (claim.tile_columns == whole_axis) {
    text += claim.tile_rows == 1 ? " block=row" : " block=tensor";
  } else if (!options.format) {
    text += fmt::format(" block={},{}", claim.tile_rows, claim.tile_columns);
  }
  for (const std::string_view key : Keys::names) {
    if (key != "from" && key != "to" && options.keys.has(key))
      text += fmt::format(" {}={}", key, options.keys.get(key));
  }
  if (options.scale_rule) text += " scale=" + *options.scale_rule;
  if (options.tensor_scale_value)
    text += fmt::format(" tensor-scale={}", static_cast<float>(*options.tensor_scale_value));
  if (options.recipe && (options.recipe != "exact" || claim.has_tensor_scale()))
    text += " recipe=" + *options.recipe;
  return text;
}

}  // namespace halfulp::api
