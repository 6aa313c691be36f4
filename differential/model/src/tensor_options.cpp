#include "model/tensor_options.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "impl/block_scalar.hpp"
#include "model/recipes.hpp"
#include "model/values.hpp"

namespace halfulp::tensors {
namespace {

std::string one_of(const char* option, std::string_view text, std::string_view names) {
  return std::string(split(names)[choice_among(names, Option{option}, text)]);
}

}  // namespace

Shape parse_shape(const Option& option, std::string_view text) {
  if (option.name == "block" && lower_case(text) == "row") return {1, whole_axis};
  if (option.name == "block" && lower_case(text) == "tensor") return {whole_axis, whole_axis};
  Shape shape;
  for (const std::string_view word : split(text, ",xX()[]"))
    shape.push_back(parse_unsigned(word).value_or(0));
  if (shape.empty() || count_of(shape).value_or(0) == 0) {
    throw UsageError(
        message("{} takes sizes of 1 or more that a file could hold, such as 128,128, {}not {}",
                option, option.name == "block" ? "or row or tensor, " : "", quote(text)));
  }
  return shape;
}

std::uint32_t parse_tensor_scale(std::string_view text) {
  const std::uint64_t bits = parse_value(f32, trim(text)).bits;
  if (bits == 0 || bits >= blocks::f32_infinity)
    throw UsageError(
        message("{} must be positive and finite, not {}", Option{"tensor-scale"}, quote(text)));
  return static_cast<std::uint32_t>(bits);
}

double parse_max_error(std::string_view text) {
  const auto limit =
      parse_numeral(trim(text)) ? std::bit_cast<double>(parse_value(f64, trim(text)).bits) : -1;
  if (limit >= 0 && std::isfinite(limit)) return limit;
  throw UsageError(message("{} takes a number of 0 or more, such as 0.15, not {}",
                           Option{"max-error"}, quote(text)));
}

bool parse_scale_layout(std::string_view text) {
  return one_of("scale-layout", text, "linear swizzled") == "swizzled";
}

std::string TensorOptions::tool() const {
  return recipe && std::ranges::count(split(tool_names), *recipe) > 0 ? *recipe : "";
}

std::string parse_tensor_scale_rule(std::string_view text) {
  return one_of("scale", text,
                "floor ceil rceil even amax amax-240 amax-224 amax-inverse amax-inverse-240 "
                "amax-inverse-224 given exact torchao");
}

std::string parse_tensor_recipe(std::string_view text) {
  return one_of("recipe", text,
                "exact " + std::string(tool_names) +
                    " exact-division exact-multiplier "
                    "f64-division f32-division f32-reciprocal "
                    "f32-multiplier bf16-division bf16-reciprocal bf16-multiplier f16-division "
                    "f16-reciprocal f16-multiplier");
}

}  // namespace halfulp::tensors
