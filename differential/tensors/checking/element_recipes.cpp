#include <algorithm>

#include "halfulp/names.hpp"
#include "tensors/checking/recipes.hpp"

namespace halfulp::tensors {
namespace {

using Precision = ElementRecipe::Precision;

/// `operand` is a function of a Scaling.
template <typename Operand>
ElementRecipe dividing(std::string name, Operand operand, Precision precision = Precision::f32) {
  return {std::move(name), [=](const Scaling& s) { return Factors{1, operand(s)}; }, precision};
}

template <typename Operand>
ElementRecipe multiplying(std::string name, Operand operand, Precision precision = Precision::f32) {
  return {std::move(name), [=](const Scaling& s) { return Factors{operand(s), 1}; }, precision};
}

/// As when a zero point is added, or the sign is taken from x < 0.
ElementRecipe without_negative_zero(std::string name, ElementRecipe recipe) {
  recipe.name = std::move(name);
  recipe.reads_negative_zero_as_zero = true;
  return recipe;
}

double scale_itself(const Scaling& s) { return s.scale; }

std::vector<ElementRecipe> nvfp4_recipes(const TensorScale& tensor_scale) {
  std::vector<ElementRecipe> recipes;
  if (tensor_scale.inverse) {
    const double g = *tensor_scale.inverse;
    const auto combined = [g](const Scaling& s) { return in_f32(s.scale / g); };
    recipes = {
        {"exact", [g](const Scaling& s) { return Factors{g, s.scale}; }, Precision::exact},
        dividing("compressed-tensors", combined),
        without_negative_zero("compressed-tensors", dividing("", combined)),
        without_negative_zero("compressed-tensors", dividing("", combined, Precision::source)),
        multiplying("f32-multiplier", [g](const Scaling& s) { return in_f32(g / s.scale); }),
    };
  }
  const double t = tensor_scale.value;
  const auto combined = [t](const Scaling& s) { return in_f32(s.scale * t); };
  recipes.insert(
      recipes.end(),
      {dividing(
           "exact", [t](const Scaling& s) { return s.scale * t; }, Precision::exact),
       multiplying("torchao", [t](const Scaling& s) { return in_f32(in_f32(1 / t) / s.scale); }),
       dividing("f32-division", combined),
       without_negative_zero("modelopt", dividing("", combined)), dividing("modelopt", combined),
       multiplying("f32-reciprocal", [=](const Scaling& s) { return in_f32(1 / combined(s)); })});
  return recipes;
}

std::vector<ElementRecipe> scaled_float_recipes(const Bench& bench) {
  const Format& from = bench.layout.from;
  std::vector<ElementRecipe> recipes = {dividing("exact-division", scale_itself, Precision::exact)};
  const auto add_for = [&](const Format& format, Precision precision) {
    const std::string prefix = format_name(format) + '-';
    // PyTorch keeps a lone scale in f32 even beside a narrower tensor.
    for (const Format& operands : format == f32 ? std::vector{f32} : std::vector{f32, format}) {
      const auto step = [&numbers = bench.answers.numbers(operands)](double x) {
        return numbers.nearest(in_f32(x));
      };
      const auto scale = [=](const Scaling& s) { return step(s.scale); };
      const auto ratio = [=](const Scaling& s) { return step(s.top / s.largest); };
      const auto ratio_in_steps = [=](const Scaling& s) {
        return step(step(1 / s.largest) * s.top);
      };
      recipes.push_back(dividing(prefix + "division", scale, precision));
      recipes.push_back(multiplying(
          prefix + "reciprocal", [=](const Scaling& s) { return step(1 / s.scale); }, precision));
      recipes.push_back(multiplying(prefix + "multiplier", ratio, precision));
      recipes.back().ignores_scale = true;
      recipes.push_back(multiplying(prefix + "multiplier", ratio_in_steps, precision));
      recipes.back().ignores_scale = true;
      recipes.push_back(multiplying(prefix + "multiplier", scale, precision));
      recipes.back().is_inverse = true;
    }
    recipes.push_back(
        without_negative_zero("compressed-tensors", dividing("", scale_itself, precision)));
  };
  add_for(f32, Precision::f32);
  if (from == bf16 || from == f16) add_for(from, Precision::source);
  // The scale was held in a double, and rounded only to be stored.
  recipes.push_back({"exact-multiplier", [](const Scaling& s) { return Factors{s.top, s.largest}; },
                     Precision::exact});
  recipes.back().ignores_scale = true;
  recipes.push_back(dividing(
      "f64-division", [](const Scaling& s) { return s.largest / s.top; }, Precision::exact));
  recipes.back().ignores_scale = true;
  recipes.push_back(multiplying("exact-multiplier", scale_itself, Precision::exact));
  recipes.back().is_inverse = true;
  return recipes;
}

}  // namespace

std::vector<ElementRecipe> element_recipes(const Bench& bench, const TensorScale& tensor_scale) {
  const auto& format = bench.layout.block_format;
  if (format && !format->has_tensor_scale) {
    const double unit = 1.0 / (1 << format->fraction_bits);
    return {dividing("", [unit](const Scaling& s) { return s.scale * unit; }, Precision::exact)};
  }
  auto recipes = format ? nvfp4_recipes(tensor_scale) : scaled_float_recipes(bench);
  for (const auto& stated : {bench.options.recipe, bench.options.scale_rule}) {
    const auto is_other = [&](const ElementRecipe& recipe) { return !recipe.is_named(stated); };
    if (!std::all_of(recipes.begin(), recipes.end(), is_other)) std::erase_if(recipes, is_other);
  }
  return recipes;
}

}  // namespace halfulp::tensors
