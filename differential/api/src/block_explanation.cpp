// Says in words how the oracle came by each scale. The numbers that count are the oracle's.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "api/values.hpp"
#include "format/block_names.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/recipes.hpp"
#include "oracle/convert.hpp"
#include "support/host_environment.hpp"

namespace halfulp::api {
namespace {

using diagnosis::ExplainedScale;

double exactly(const Format& format, std::uint64_t bits) {
  return std::bit_cast<double>(oracle::convert({format, f64}, bits).result.bits);
}

class BlockExplainer {
 public:
  explicit BlockExplainer(const Quantized& blocks) : blocks_(blocks) {}

  [[nodiscard]] std::string keys(const Keys& stated) const {
    return fmt::format("from={} to={} {}{}", format_name(from_), block_format_name(format_),
                       format_.has_tensor_scale ? "recipe=" + recipe_name(quantization_.recipe)
                                                : "scale=" + scale_rule_name(quantization_.scale),
                       stated.has("round") ? " round=" + std::string(stated.get("round")) : "");
  }

  [[nodiscard]] ExplainedScale tensor_scale(bool is_stated) const {
    std::vector<std::uint64_t> finite = blocks_.inputs;
    std::erase_if(finite, [&](std::uint64_t bits) { return !std::isfinite(exactly(from_, bits)); });
    const std::uint64_t maximum = largest_of(finite);
    const double ratio = std::abs(exactly(from_, maximum)) / 2688;
    std::string rule =
        fmt::format("t is the largest finite magnitude / (6 * 448) = {}, rounded to f32.", ratio);
    if (static_cast<float>(ratio) == 0) rule += " That is 0, so t is 1.";
    return {Number::of(from_, maximum),
            {is_stated ? "t is as it was stated." : rule},
            Number::of(f32, blocks_.tensor_scale)};
  }

  [[nodiscard]] diagnosis::ExplainedBlock block(std::size_t index) const {
    const std::size_t first = index * format_.block_size;
    const auto inputs =
        std::span(blocks_.inputs)
            .subspan(first, std::min(format_.block_size, blocks_.inputs.size() - first));
    const std::uint64_t maximum = largest_of(inputs);
    diagnosis::ExplainedBlock block{
        {Number::of(from_, maximum), rules_for(std::abs(exactly(from_, maximum))),
         Number::of(format_.scale, blocks_.scales[index])},
        {}};
    for (std::size_t i = first; i < first + inputs.size(); ++i)
      block.elements.push_back(element(i, exactly(format_.scale, blocks_.scales[index])));
    return block;
  }

 private:
  [[nodiscard]] std::uint64_t largest_of(std::span<const std::uint64_t> values) const {
    const auto magnitude = [&](std::uint64_t bits) { return bits & (detail::sign_bit(from_) - 1); };
    return values.empty() ? 0 : std::ranges::max(values, {}, magnitude);
  }

  [[nodiscard]] std::vector<std::string> rules_for(double largest) const {
    if (!std::isfinite(largest))
      return {
          "A NaN or an infinity makes the scale NaN and every element 0, so the whole block "
          "decodes to NaN."};
    if (format_.has_tensor_scale) return nvfp4_rules(largest);
    if (largest == 0) return {"A block of zeros has the least scale, 2^-127."};
    return mx_rules(largest);
  }

  [[nodiscard]] std::vector<std::string> nvfp4_rules(double largest) const {
    const bool is_exact = quantization_.recipe == Recipe::exact;
    const auto step = [&](double x) { return is_exact ? x : static_cast<float>(x); };
    const double wanted = step(step(largest / 6) / t_);
    std::vector<std::string> rules = {
        fmt::format("(a / 6) / t = {}{}.", wanted, is_exact ? "" : ", with each step in f32")};
    rules.emplace_back(wanted < 0x1p-6 || wanted > 448
                           ? "That is clamped to [2^-6, 448]."
                           : "That is rounded to the nearest f8e4m3fn.");
    return rules;
  }

  [[nodiscard]] std::vector<std::string> mx_rules(double largest) const {
    const int emax = std::ilogb(max_);
    const int below = std::ilogb(largest);
    const double significand = std::ldexp(largest, -below);
    std::vector<std::string> rules = {fmt::format(
        "The largest magnitude is a = {} * 2^{}. The largest element is {}, so emax is {}.",
        significand, below, max_, emax)};
    if (const int steps = 1 << format_.fraction_bits; steps > 1)
      rules.push_back(
          fmt::format("Elements count steps of 1/{0}, so {1} is stored as {2}, and x is scaled to "
                      "{0} * x / 2^s.",
                      steps, max_, max_ * steps));
    int exponent = below;
    std::string formula = "floor(log2 a) - emax";
    if (quantization_.scale == ScaleRule::ceil) {
      formula = "ceil(log2 a) - emax";
      exponent += significand > 1 ? 1 : 0;
    } else if (quantization_.scale == ScaleRule::rceil) {
      formula = fmt::format("ceil(log2(a / {}))", max_);
      exponent += significand > std::ldexp(max_, -emax) ? 1 : 0;
    } else if (quantization_.scale == ScaleRule::even) {
      const int bits = format_.element.mantissa_bits - (detail::is_float(format_.element) ? 0 : 1);
      const double rounded = std::ldexp(std::round(std::ldexp(significand, bits)), -bits);
      rules.push_back(fmt::format("Rounded to {} bits with ties away, a is {} * 2^{}.", bits + 1,
                                  rounded, below));
      exponent += std::ilogb(rounded);
    }
    exponent -= emax;
    rules.push_back(fmt::format("Under {}, the scale is 2^s, where s = {} = {}.",
                                scale_rule_name(quantization_.scale), formula, exponent));
    if (std::abs(exponent) > 127) rules.emplace_back("s is kept within -127 and 127.");
    return rules;
  }

  [[nodiscard]] diagnosis::ExplainedElement element(std::size_t i, double scale) const {
    const double x = exactly(from_, blocks_.inputs[i]);
    diagnosis::ExplainedElement explained{Number::of(from_, blocks_.inputs[i]), "",
                                          Number::of(format_.element, blocks_.elements[i]),
                                          Number::of(from_, blocks_.dequantized[i])};
    if (std::isnan(scale)) return explained;
    const auto in_f32 = [](double value) -> double { return static_cast<float>(value); };
    const double scaled = format_.has_tensor_scale && quantization_.recipe == Recipe::torchao
                              ? in_f32(x * in_f32(in_f32(1 / t_) / scale))
                              : std::ldexp(x / (scale * t_), format_.fraction_bits);
    const oracle::Answer nearest = oracle::convert(
        {f64, format_.element, quantization_.round, satfinite, quantization_.random},
        std::bit_cast<std::uint64_t>(detail::is_float(format_.element) ? scaled : std::abs(scaled)),
        i);
    explained.scaled = fmt::format("{}", scaled);
    // Such a value needs a block scale past the largest, even if it rounds to the largest element.
    const bool is_past_scales =
        format_.has_tensor_scale &&
        oracle::convert({f64, format_.scale},
                        std::bit_cast<std::uint64_t>(std::abs(x) / (max_ * t_)))
            .result.flags.overflow;
    explained.is_clipped = nearest.result.flags.overflow || is_past_scales || std::isinf(scaled) ||
                           nearest.open_case == oracle::OpenCase::out_of_range;
    explained.is_zeroed = x != 0 && exactly(format_.element, blocks_.elements[i]) == 0;
    return explained;
  }

  const Quantized& blocks_;
  const Quantization& quantization_ = blocks_.quantization;
  const BlockFormat& format_ = quantization_.format;
  const Format& from_ = quantization_.from;
  double t_ = std::bit_cast<float>(blocks_.tensor_scale);
  double max_ = tensors::element_max({.element = format_.element, .block_format = format_});
};

}  // namespace

diagnosis::BlockExplanation explain_blocks(const QuantizeRequest& request,
                                           const Quantized& blocks) {
  const HostEnvironment default_environment;
  const BlockExplainer explainer(blocks);
  diagnosis::BlockExplanation explanation{explainer.keys(request.keys.elements)};
  if (blocks.quantization.format.has_tensor_scale)
    explanation.tensor = explainer.tensor_scale(request.tensor_scale.has_value());
  for (std::size_t block = 0; block < blocks.scales.size(); ++block)
    explanation.blocks.push_back(explainer.block(block));
  return explanation;
}

}  // namespace halfulp::api
