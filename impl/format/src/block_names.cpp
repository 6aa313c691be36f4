#include "format/block_names.hpp"

#include <algorithm>
#include <stdexcept>

#include "choice.hpp"
#include "format/validity.hpp"
#include "halfulp/names.hpp"

namespace halfulp {
namespace {

constexpr auto block_format_choices = std::to_array<Choice<BlockFormat>>({
    {"mxfp8e4m3", mxfp8e4m3, "mxfp8_e4m3"},
    {"mxfp8e5m2", mxfp8e5m2, "mxfp8_e5m2"},
    {"mxfp6e2m3", mxfp6e2m3, "mxfp6_e2m3"},
    {"mxfp6e3m2", mxfp6e3m2, "mxfp6_e3m2"},
    {"mxfp4", mxfp4, "mxfp4_e2m1"},
    {"mxint8", mxint8},
    {"nvfp4", nvfp4},
});
constexpr auto scale_rule_choices = std::to_array<Choice<ScaleRule>>({
    {"floor", ScaleRule::floor, "ocp"},
    {"ceil", ScaleRule::ceil},
    {"rceil", ScaleRule::rceil},
    {"even", ScaleRule::even},
});
constexpr auto recipe_choices =
    std::to_array<Choice<Recipe>>({{"exact", Recipe::exact}, {"torchao", Recipe::torchao}});
constexpr auto packing_choices = std::to_array<Choice<Packing>>({
    {"bytes", Packing::bytes},
    {"low-first", Packing::low_first, "stream"},
    {"high-first", Packing::high_first},
});

void resolve_scaling(const BlockKeys& keys, Quantization& quantization) {
  if (!quantization.format.has_tensor_scale) {
    if (keys.recipe) throw std::invalid_argument("recipe is for nvfp4; MX formats take scale");
    if (keys.scale) quantization.scale = choose(scale_rule_choices, "scale", *keys.scale);
    return;
  }
  // A recipe is NVFP4's rule for its scales, so either key may name it.
  if (keys.scale) quantization.recipe = choose(recipe_choices, "for nvfp4, scale", *keys.scale);
  if (!keys.recipe) return;
  const Recipe recipe = choose(recipe_choices, "recipe", *keys.recipe);
  if (keys.scale && recipe != quantization.recipe) {
    throw std::invalid_argument("scale and recipe name different recipes; keep one");
  }
  quantization.recipe = recipe;
}

}  // namespace

std::span<const BlockFormat> block_formats() {
  static constexpr auto formats = [] {
    std::array<BlockFormat, block_format_choices.size()> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = block_format_choices[i].value;
    return all;
  }();
  return formats;
}

BlockFormat parse_block_format(std::string_view name) {
  return choose(block_format_choices, "format", name);
}

Packing parse_packing(std::string_view name) { return choose(packing_choices, "packing", name); }

std::string block_format_name(const BlockFormat& format) {
  return name_of(block_format_choices, format);
}

std::string scale_rule_name(ScaleRule rule) { return name_of(scale_rule_choices, rule); }
std::string recipe_name(Recipe recipe) { return name_of(recipe_choices, recipe); }
std::string packing_name(Packing packing) { return name_of(packing_choices, packing); }

Packing actual_packing(const Format& element, Packing packing) {
  if (element.width() >= 8) return Packing::bytes;
  if (packing != Packing::standard) return packing;
  return element.width() == 4 ? Packing::low_first : Packing::bytes;
}

Quantization BlockKeys::resolve() const {
  if (!format) throw std::invalid_argument("'format' is missing: name one, such as mxfp4");
  for (const std::string_view key : Keys::names) {
    const bool applies =
        key == "from" || key == "round" || key == "seed" || contains(key, "random");
    if (elements.has(key) && !applies) {
      throw std::invalid_argument(quote(key) + " does not apply to a block format, which fixes it");
    }
  }
  const Conversion rounding = Keys::parse("from=f32 to=f32").overridden_by(elements).resolve();
  Quantization quantization{.from = rounding.from,
                            .format = parse_block_format(*format),
                            .packing = packing ? parse_packing(*packing) : Packing::standard,
                            .round = rounding.round,
                            .random = rounding.random};
  resolve_scaling(*this, quantization);
  require_valid(quantization);
  return quantization;
}

void require_valid(const Quantization& quantization) {
  const auto known = block_formats();
  if (std::find(known.begin(), known.end(), quantization.format) == known.end()) {
    throw std::invalid_argument("the block format is none of the MX formats, nor nvfp4");
  }
  const Format& from = quantization.from;
  const Format& element = quantization.format.element;
  require_valid(Conversion{from, element, quantization.round, satfinite, quantization.random});
  if (from != f32 && from != bf16 && from != f16) {
    throw std::invalid_argument("blocks are made from f32, bf16 or f16, not " + format_name(from));
  }
  if (quantization.packing == Packing::high_first && element.width() != 4) {
    throw std::invalid_argument("packing=high-first is only for 4-bit elements");
  }
}

Quantization parse_quantization(std::string_view keys) {
  BlockKeys stated;
  std::string element_keys;
  for (const std::string_view word : split(keys)) {
    const std::size_t equals = word.find('=');
    const std::string key = lower_case(word.substr(0, equals));
    std::optional<std::string>* value = nullptr;
    if (key == "format") value = &stated.format;
    if (key == "scale") value = &stated.scale;
    if (key == "recipe") value = &stated.recipe;
    if (key == "packing") value = &stated.packing;
    if (equals == std::string_view::npos || (value == nullptr && !Keys::find_name(key))) {
      throw std::invalid_argument(quote(word) +
                                  " is not KEY=VALUE with one of from, format, scale, recipe, "
                                  "packing, round, random-bits, random and seed");
    }
    if (value == nullptr) {
      element_keys.append(word).append(" ");
    } else if (value->has_value()) {
      throw std::invalid_argument(quote(key) + " is given twice");
    } else {
      *value = word.substr(equals + 1);
    }
  }
  stated.elements = Keys::parse(element_keys);
  stated.elements.require_one_answer();
  return stated.resolve();
}

}  // namespace halfulp
