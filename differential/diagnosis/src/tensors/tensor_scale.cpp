#include <algorithm>
#include <cmath>
#include <set>

#include "tensors/scale_search.hpp"

namespace halfulp::tensors {
namespace {

double f32_reciprocal(double x) { return static_cast<float>(1 / x); }

TensorScaleSurvey survey_stored_scale(TensorCheckContext& context, double value, bool is_inverse,
                                      bool may_go_either_way, bool must_be_derived) {
  Numbers& numbers =
      context.answers.numbers(tensor_scale_format(*context.layout.parts.tensor_scale));
  for (const bool as_inverse : {is_inverse, may_go_either_way != is_inverse}) {
    for (const TensorScale& derived : derived_tensor_scales(context, as_inverse)) {
      if (numbers.nearest(derived.as_stored()) == value ||
          static_cast<float>(value) == derived.as_stored())
        return {{{as_inverse ? TensorScale{derived.value, value, derived.amax}
                             : TensorScale{value, {}, derived.amax},
                  value}},
                value};
    }
  }

  const TensorScale foreign =
      is_inverse ? TensorScale{f32_reciprocal(value), value} : TensorScale{value};
  const std::vector<TensorScale> all_derived = derived_tensor_scales(context, is_inverse);
  TensorScaleSurvey survey{.stored = value, .is_given = true};
  const bool is_usable = value > 0 && std::isfinite(value);
  if (is_usable && !must_be_derived) survey.candidates.push_back({foreign, value});
  std::set<double> listed;
  for (const TensorScale& derived : all_derived) {
    if (listed.insert(derived.as_stored()).second)
      survey.candidates.push_back({derived, derived.as_stored(), true});
  }
  // Blocks that are right under a refused tensor scale must not be blamed as well.
  if (is_usable && must_be_derived)
    survey.candidates.push_back({foreign, all_derived.front().as_stored(), true});
  return survey;
}

/// Under a claim that allows one value.
TensorScaleSurvey survey_fixed_scale(const TensorScale& wanted, double value) {
  const double expected = wanted.as_stored();
  TensorScaleSurvey survey{{{wanted, expected, value != expected}}, value};
  // Blocks that are right under a refused tensor scale must not be blamed as well.
  if (value != expected && value > 0 && std::isfinite(value))
    survey.candidates.push_back(
        {wanted.inverse ? TensorScale{f32_reciprocal(value), value} : TensorScale{value}, expected,
         true});
  return survey;
}

}  // namespace

std::vector<TensorScale> derived_tensor_scales(TensorCheckContext& context, bool is_inverse) {
  const Layout& layout = context.layout;
  const double amax = context.pieces.peak().largest;
  if (context.evaluate(tensor_scale_recipes(layout, false).front(), {amax}) == 0)
    return {{1, is_inverse ? std::optional(1.0) : std::nullopt}};
  std::vector<TensorScale> scales;
  for (const bool derives_inverse : {is_inverse, !is_inverse}) {
    for (const Formula& formula : tensor_scale_recipes(layout, derives_inverse)) {
      double x = context.evaluate(formula, {amax});
      // As compressed-tensors does where the inverse overflows f16.
      if (!std::isfinite(x)) x = 1;
      TensorScale scale = derives_inverse ? TensorScale{f32_reciprocal(x), x, amax}
                                          : TensorScale{x, f32_reciprocal(x), amax};
      if (!is_inverse) scale.inverse.reset();
      if (std::ranges::count(scales, scale) == 0) scales.push_back(scale);
    }
  }
  return scales;
}

TensorScaleSurvey survey_tensor_scale(TensorCheckContext& context, const TensorOptions& options,
                                      bool must_be_derived) {
  const bool is_nvfp4 = context.layout.is_nvfp4();
  const std::optional<double> stated = is_nvfp4 ? options.tensor_scale_value : std::nullopt;
  TensorScaleSurvey survey{{{{stated.value_or(1)}}}, stated.value_or(1), stated.has_value()};
  if (const Tensor* stored = context.layout.parts.tensor_scale) {
    const double value = context.stored_tensor_scale();
    const bool is_inverse = is_inverse_tensor_scale(*stored);
    if (options.is_whole_claim && stated)
      return survey_fixed_scale(
          {*stated, is_inverse ? std::optional(f32_reciprocal(*stated)) : std::nullopt}, value);
    if (options.is_whole_claim && must_be_derived && options.recipe == "exact")
      return survey_fixed_scale(derived_tensor_scales(context, is_inverse).front(), value);
    if (!stated || stated == (is_inverse ? f32_reciprocal(value) : value))
      return survey_stored_scale(
          context, value, is_inverse,
          options.tensor_scale && !is_inverse && !stored->name.ends_with("scale_2"),
          must_be_derived && !stated);
    survey.notes.push_back(
        message("{} overrides the file's {}", Option{"tensor-scale"}, stored->name));
  } else if (is_nvfp4 && !stated) {
    survey.notes.push_back(
        message("where NVFP4 has no tensor scale, it is taken as 1; pass {} to name or give it",
                Option{"tensor-scale"}));
  }
  return survey;
}

}  // namespace halfulp::tensors
