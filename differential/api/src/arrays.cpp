// Checks a cast whose arrays are in memory.

#include <fmt/core.h>

#include "api/quantizers.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/array_tensor.hpp"
#include "quantizer_options.hpp"
#include "tensor_judge.hpp"

namespace halfulp::api {
namespace {

Format format_for(const Array& array, const Keys& keys, const char* key, const char* role) {
  if (keys.has(key)) return parse_format(keys.get(key));
  if (array.format) return *array.format;
  throw UsageError(message("the type of the {} array does not say what its bits are; pass {}", role,
                           Option{key}));
}

/// Its own format, or integers or bare bytes of the same size.
bool holds_codes_of(const Array& array, const Format& format) {
  return array.format == format || (array.element_size == format.element_size() &&
                                    (!array.format || !detail::is_float(*array.format)));
}

bool could_hold_values_of(const Array& array, const Format& format) {
  return array.format && detail::is_float(*array.format) && array.format->width() > format.width();
}

}  // namespace

Report check_arrays(const ArraysRequest& request, const Context& context) {
  refuse_other_options(request.options, "", "a cast");
  const auto& [original, rounded, stated] = request;
  const Format from = format_for(original, stated.keys, "from", "original");
  const Format to = format_for(rounded, stated.keys, "to", "rounded");
  const bool is_held = !holds_codes_of(rounded, to);
  if (!holds_codes_of(original, from))
    throw UsageError(fmt::format("the original array is {}, but {} or its codes were expected",
                                 tensors::array_description(original), format_name(from)));
  if (is_held && !could_hold_values_of(rounded, to))
    throw UsageError(
        fmt::format("the rounded array is {}, but {}, its codes or a wider float were expected",
                    tensors::array_description(rounded), format_name(to)));
  if (rounded.shape != original.shape)
    throw UsageError(fmt::format("the rounded array has the shape {}, but the original's is {}",
                                 list_text(rounded.shape), list_text(original.shape)));
  const std::uint64_t count = count_of(original.shape).value_or(0);
  if (count == 0) throw UsageError("nothing was checked: the arrays are empty");

  tensors::TensorOptions options{.keys = stated.keys, .is_whole_claim = true};
  options.keys.set("from", format_name(from));
  options.keys.set("to", format_name(to));
  // Left open, these would be identified.
  const Keys defaults = options.keys.with_defaults();
  for (const char* key : {"round", "overflow"}) {
    if (!options.keys.has("preset")) options.keys.set(key, defaults.get(key));
  }

  const Format stored = is_held ? rounded.format.value_or(to) : to;
  const Tensor inputs =
      tensors::tensor_over(original, "x", original.shape, from, 8 * original.element_size);
  const Tensor outputs =
      tensors::tensor_over(rounded, "x", rounded.shape, stored, 8 * rounded.element_size);
  const tensors::Layout layout{.parts = {"x", &outputs},
                               .original = &inputs,
                               .from = from,
                               .element = to,
                               .scale = f32,
                               .holder = is_held ? rounded.format : std::nullopt,
                               .columns = count,
                               .pitch = count,
                               .tile_columns = count};
  Report report;
  TensorJudge(options, context, report)
      .judge_alone(layout, options, report.files.emplace_back("arrays"),
                   [&](double share) { context.reach("checking", share); });
  return report;
}

}  // namespace halfulp::api
