#include "model/recipes.hpp"

#include "format/block_names.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "oracle/codec.hpp"

namespace halfulp::tensors {
namespace {

using namespace formulas;
using Precision = ElementRecipe::Precision;
using Zeros = ElementRecipe::Zeros;

/// floor is the rule of OCP MX 1.0, section 6.3. docs/blocks.md defines the others.
std::vector<ScaleRecipe> mx_scale_recipes(const BlockFormat& format, double max) {
  std::vector<ScaleRecipe> rows;
  for (const ScaleRule rule :
       {ScaleRule::floor, ScaleRule::ceil, ScaleRule::rceil, ScaleRule::even}) {
    const std::string name = scale_rule_name(rule);
    rows.push_back({.name = name,
                    .scale = mx_scale(rule),
                    .top = max,
                    .production = Quantization{.format = format, .scale = rule}});
    for (const auto rounded : {as_f32, as_source}) {
      if (rule != ScaleRule::even)
        rows.push_back({.name = name,
                        .scale = by_float_log2(rule, rounded),
                        .top = max,
                        .faults = float_log2});
    }
    rows.push_back({.name = name, .scale = mx_scale(rule), .top = max, .faults = max_via_bf16});
    if (rule == ScaleRule::floor)
      rows.push_back({.name = name,
                      .scale = e8m0_power(Formula(Op::floor, {Formula(Op::log2, {amax / top})})),
                      .top = max,
                      .faults = floor_of_quotient});
  }
  return rows;
}

std::vector<ScaleRecipe> nvfp4_scale_recipes(bool has_inverse) {
  const auto normal = [](const Formula& x) { return at_least(x, 0x1p-6); };
  const Formula in_steps = as_f32(as_f32(amax / 6) / t);
  const Formula at_once = as_f32(amax / as_f32(6 * t));
  std::vector<ScaleRecipe> rows;
  if (has_inverse) {
    rows.push_back({"exact", normal(amax * g / 6)});
    // compressed-tensors writes 1/8 for a scale that would round to zero.
    const auto eighth_for_zero = [](const Formula& x) { return replaced_up_to(x, 0x1p-10, 0.125); };
    for (const auto bounded : {+eighth_for_zero, +normal, +[](const Formula& x) { return x; }}) {
      rows.push_back({"compressed-tensors", bounded(as_f32(g * as_f32(amax / 6)))});
      rows.push_back({"compressed-tensors", bounded(as_f32(g * as_f32_then_source(amax / 6)))});
      rows.push_back(
          {"f32-reciprocal", bounded(as_f32(g * as_f32(amax * as_f32(1.0 / Formula(6)))))});
    }
  }
  rows.push_back({.name = "exact",
                  .scale = normal(amax / (6 * t)),
                  .production = Quantization{.format = nvfp4}});
  rows.push_back({.name = "torchao",
                  .scale = normal(in_steps),
                  .production = Quantization{.format = nvfp4, .recipe = Recipe::torchao}});
  for (const Formula& ratio : {at_once, in_steps}) rows.push_back({"f32-division", normal(ratio)});
  for (const Formula& ratio : {at_once, in_steps}) {
    rows.push_back({"modelopt", replaced_up_to(ratio, 0, 1)});
    rows.push_back({"modelopt", at_least(replaced_up_to(ratio, 0, 1), 0x1p-9)});
  }
  for (std::size_t sound = 0, count = rows.size(); sound < count; ++sound) {
    rows[sound].scale = at_most(rows[sound].scale, 448);
    rows.push_back({.name = rows[sound].name, .scale = rows[sound].scale, .faults = max_via_bf16});
  }
  return rows;
}

/// For scales per tensor, row or tile, that take the largest magnitude to `to`.
void add_amax_recipes(std::vector<ScaleRecipe>& rows, const Layout& layout, double to, double max) {
  const std::string suffix = to == max ? "" : '-' + std::to_string(static_cast<int>(to));
  const bool stores_exponents = layout.scale.mantissa_bits == 0;
  const Formula ratio = as_f32(amax / top);
  const Formula inverse = as_f32(top / amax);
  const Formula inverse_in_steps = as_f32(as_f32(1 / amax) * top);  // PyTorch's number / tensor.
  const std::vector<Formula> inverses = {inverse, inverse_in_steps, as_source(inverse)};
  const std::vector<Formula> ratios = {ratio,
                                       as_f32(amax * as_f32(1 / top)),
                                       as_source(ratio),
                                       as_f32(1 / inverse),
                                       as_f32(1 / inverse_in_steps),
                                       as_f32(1 / as_source(inverse)),
                                       as_f32(1 / as_source(as_source(1 / amax) * top)),
                                       amax / top,
                                       as_source(1 / as_source(inverse)),
                                       as_source(1 / as_source(as_source(1 / amax) * top))};
  // Tools keep tiny tiles from dividing by zero with bounds such as these.
  for (const double least : {0.0F, 1e-4F, 1e-12F, 1e-10F}) {
    for (const Formula& each : stores_exponents ? std::vector<Formula>() : ratios)
      rows.push_back({.name = "amax" + suffix,
                      .scale = each,
                      .top = to,
                      .least_amax = least,
                      .is_plain_ratio = true});
    for (const Formula& each : stores_exponents ? std::vector<Formula>() : inverses)
      rows.push_back({.name = "amax-inverse" + suffix,
                      .scale = each,
                      .top = to,
                      .least_amax = least,
                      .is_inverse = true});
    for (const ScaleRule rule :
         {ScaleRule::rceil, ScaleRule::floor, ScaleRule::ceil, ScaleRule::even}) {
      if (to == max) rows.push_back({scale_rule_name(rule), mx_scale(rule), to, least});
    }
  }
  for (const Formula& least : {Formula(1e-12), Formula(1e-8), Formula(0x1p-23), 1 / (top * 512)}) {
    if (!stores_exponents) rows.push_back({"amax" + suffix, at_least(ratio, as_f32(least)), to});
  }
}

std::vector<ElementRecipe> nvfp4_element_recipes(bool has_inverse) {
  const Formula by_t = as_f32(scale * t);
  const Formula by_g = as_f32(scale / g);
  std::vector<ElementRecipe> rows = {
      {"exact", g, scale, Precision::exact},
      {"compressed-tensors", 1, by_g},
      {.name = "compressed-tensors", .divisor = by_g, .zeros = Zeros::positive_input},
      {.name = "compressed-tensors",
       .divisor = by_g,
       .precision = Precision::source,
       .zeros = Zeros::positive_input},
      {"f32-multiplier", as_f32(g / scale)},
      {"exact", 1, scale * t, Precision::exact},
      {"torchao", as_f32(as_f32(1 / t) / scale)},
      {"f32-division", 1, by_t},
      {.name = "modelopt", .divisor = by_t, .zeros = Zeros::positive_input},
      {"modelopt", 1, by_t},
      {"f32-reciprocal", as_f32(1 / by_t)}};
  std::erase_if(rows, [&](const ElementRecipe& row) {
    return !has_inverse && (row.multiplier.uses(Op::inverse_tensor_scale) ||
                            row.divisor.uses(Op::inverse_tensor_scale));
  });
  return rows;
}

void add_rounded_element_recipes(std::vector<ElementRecipe>& rows, const Format& format) {
  const Precision precision = format == f32 ? Precision::f32 : Precision::source;
  const std::string prefix = format_name(format) + '-';
  // PyTorch keeps a lone scale in f32 even beside a narrower tensor.
  for (const auto step : {as_f32, as_f32_then_source}) {
    if (format == f32 && step != as_f32) continue;
    rows.insert(rows.end(), {{prefix + "division", 1, step(scale), precision},
                             {prefix + "reciprocal", step(1 / scale), 1, precision},
                             {prefix + "multiplier", step(top / amax), 1, precision},
                             {prefix + "multiplier", step(step(1 / amax) * top), 1, precision},
                             {.name = prefix + "multiplier",
                              .multiplier = step(scale),
                              .precision = precision,
                              .is_inverse = true}});
  }
  rows.push_back({.name = "compressed-tensors",
                  .divisor = scale,
                  .precision = precision,
                  .zeros = Zeros::positive_input});
}

}  // namespace

double element_max(const Layout& layout) {
  const oracle::Magnitude largest =
      oracle::decode(layout.element, detail::max_code(layout.element)
                                         << layout.element.padding_bits)
          .magnitude;
  return std::ldexp(largest.numerator.convert_to<double>(), static_cast<int>(largest.exponent)) *
         layout.element_unit();
}

std::vector<ScaleRecipe> scale_recipes(const Layout& layout, bool has_inverse_tensor_scale) {
  const BlockFormat format = layout.block_format.value_or(BlockFormat{layout.element});
  const double max = element_max(layout);
  std::vector<ScaleRecipe> rows;
  if (!layout.block_format) {
    add_amax_recipes(rows, layout, max, max);
    // Tools stop at these so that the same codes suit the E4M3 formats that have less range.
    for (const double to : {240.0, 224.0}) {
      if (layout.element.width() == 8 && layout.element.mantissa_bits == 3 && to < max)
        add_amax_recipes(rows, layout, to, max);
    }
    return rows;
  }
  return format.has_tensor_scale ? nvfp4_scale_recipes(has_inverse_tensor_scale)
                                 : mx_scale_recipes(format, max);
}

std::vector<ElementRecipe> element_recipes(const Layout& layout, bool has_inverse_tensor_scale) {
  if (layout.is_nvfp4()) return nvfp4_element_recipes(has_inverse_tensor_scale);
  if (layout.block_format) return {{"", 1, scale * layout.element_unit(), Precision::exact}};
  std::vector<ElementRecipe> rows = {{"exact-division", 1, scale, Precision::exact}};
  add_rounded_element_recipes(rows, f32);
  if (layout.from == bf16 || layout.from == f16) add_rounded_element_recipes(rows, layout.from);
  // In these the scale was held in a double, and rounded only to be stored.
  rows.insert(rows.end(), {{"exact-multiplier", top, amax, Precision::exact},
                           {"f64-division", 1, amax / top, Precision::exact},
                           {.name = "exact-multiplier",
                            .multiplier = scale,
                            .precision = Precision::exact,
                            .is_inverse = true}});
  return rows;
}

std::vector<Formula> tensor_scale_recipes(const Layout& layout, bool is_inverse) {
  // The largest element times the largest block scale. ModelOpt's blocks of 32 are decoded to FP8,
  // so their product must fit it.
  const Formula range = layout.tile_columns == 32 ? 448 : 6 * 448;
  if (is_inverse) {
    return {as_f32(range / amax), as_f32(as_f32(1 / amax) * range),
            as_f32_then_source(range / amax), as_source(as_f32_then_source(1 / amax) * range)};
  }
  return {as_f32(amax / range), as_f32(as_f32(amax / 6) / 448), as_f32(amax * as_f32(1 / range)),
          as_f32_then_source(amax / range)};
}

std::vector<std::string> ScaleRecipe::fault_names() const {
  std::vector<std::string> names;
  for (unsigned bit = 1;
       const char* each : {"float-log2", "max-via-bf16", "nan-dropped-from-max",
                           "infinity-dropped-from-max", "zero-block-scale", "floor-of-quotient"}) {
    if ((faults & std::exchange(bit, 2 * bit)) != 0) names.emplace_back(each);
  }
  return names;
}

std::string TensorClaim::departure() const {
  std::vector<std::string> ways;
  if (!trusts_scales && !scale.departure.empty()) ways.push_back(scale.departure);
  if (element.precision == Precision::source)
    ways.emplace_back("each scaled value is first rounded to the original's format");
  if (!element.round.empty())
    ways.emplace_back(element.round == "rnz" ? "ties go toward zero" : "ties go away from zero");
  constexpr std::array zeros = {"", "-0 becomes +0", "+0 becomes -0", "no element is -0",
                                "a block of zeros has no -0"};
  if (element.zeros != Zeros::keep_sign)
    ways.emplace_back(zeros.at(static_cast<std::size_t>(element.zeros)));
  return join(ways, "; ");
}

TensorModel TensorClaim::describe(const Layout& layout) const {
  const Keys keys = rounding.with_defaults();
  TensorModel model{.to = layout.format_text(),
                    .round = std::string(keys.get("round")),
                    .overflow = std::string(keys.get("overflow")),
                    .scale = trusts_scales ? "given" : scale.name,
                    .tensor_scale = has_given_tensor_scale ? "given" : "",
                    .recipe = element.name,
                    .faults = scale.fault_names()};
  // Most recipes give NVFP4 the exact scales, which then say nothing about the recipe.
  if (model.scale == "exact" || model.scale == model.recipe) model.scale.clear();
  if (loses_zero_sign) model.faults.emplace_back("lost-zero-sign");
  if (has_unrounded_scale) model.faults.emplace_back("unrounded-scale");
  if (excuses_zero_scales) model.faults.emplace_back("zero-scale");
  if (layout.takes_signed_maximum) model.faults.emplace_back("signed-max");
  if (swaps_nibbles) model.faults.emplace_back("swapped-nibbles");
  if (fault != nullptr) model.faults.push_back(fault->id());
  const Packing other =
      layout.packing == Packing::low_first ? Packing::high_first : Packing::low_first;
  if (!layout.holder && (layout.element.width() == 4 || layout.element.width() == 6))
    model.packing = packing_name(swaps_nibbles ? other : layout.packing);
  return model;
}

}  // namespace halfulp::tensors
