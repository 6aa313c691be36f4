#include "tensor_flags.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "format/block_names.hpp"
#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "observations/values.hpp"
#include "output/shell.hpp"

namespace halfulp::verify {

void TensorFlags::declare(Options& options) {
  flags_ = {
      {"--format", "NAME", "The block format, where types and shapes leave it open"},
      {"--scale", "RULE", "floor, ceil, rceil, even or amax; or given, to check only elements"},
      {"--recipe", "NAME", "The arithmetic, such as exact, torchao, modelopt or f32-division"},
      {"--packing", "ORDER", "Of FP4: low-first (default) or high-first"},
      {"--block", "ROWS,COLUMNS", "The values that share a scale, if not a block format's"},
      {"--shape", "SIZE,...", "Of a raw original"},
      {"--elements-from", "PATTERN", "The elements' names, with {} for the original's"},
      {"--scales-from", "PATTERN|FILE", "The scales' names, such as '{}_sf', or their file"},
      {"--tensor-scale", "PATTERN|FILE|VALUE", "The same for NVFP4's tensor scale"},
  };
  options.group("Tensor files (what is left out is found from the files)");
  for (Flag& flag : flags_) options.text(flag.name, flag.value, flag.type, flag.help);
  options.group("Options");
}

const std::optional<std::string>& TensorFlags::value_of(std::string_view name) const {
  return std::find_if(flags_.begin(), flags_.end(),
                      [&](const Flag& flag) { return flag.name == name; })
      ->value;
}

tensors::TensorOptions TensorFlags::options(const ReadOptions& reading) const {
  tensors::TensorOptions options{.inputs = reading.inputs_path,
                                 .keys = reading.overrides,
                                 .elements_from = value_of("--elements-from"),
                                 .scales_from = value_of("--scales-from")};
  if (const auto& name = value_of("--format")) options.format = parse_block_format(*name);
  if (const auto& name = value_of("--scale"))
    options.scale_rule = tensors::parse_tensor_scale_rule(*name);
  if (const auto& name = value_of("--recipe")) options.recipe = tensors::parse_tensor_recipe(*name);
  if (const auto& name = value_of("--packing")) options.packing = parse_packing(*name);
  if (const auto& sizes = value_of("--shape"))
    options.shape = tensors::parse_shape("--shape", *sizes);
  if (const auto& sizes = value_of("--block"))
    options.block = tensors::parse_shape("--block", *sizes);
  if (options.block && options.block->size() > 2)
    throw std::invalid_argument("--block takes columns, or rows and columns, such as 128,128");
  if (options.elements_from && !tensors::is_name_pattern(options.elements_from))
    throw std::invalid_argument("--elements-from needs {} for the original's name, as in '{}_q'");
  if (const auto& text = value_of("--tensor-scale")) {
    if (is_bit_pattern(trim(*text)) || parse_numeral(trim(*text))) {
      options.tensor_scale_value = std::bit_cast<float>(tensors::parse_tensor_scale(*text));
    } else {
      options.tensor_scale = text;
    }
  }
  return options;
}

std::string TensorFlags::text() const {
  std::string text;
  for (const Flag& flag : flags_) {
    if (flag.value) text.append(" ").append(flag.name).append(" ").append(shell_word(*flag.value));
  }
  return text;
}

}  // namespace halfulp::verify
