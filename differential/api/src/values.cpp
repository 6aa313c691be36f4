#include "api/values.hpp"

#include <stdexcept>
#include <variant>

#include "diagnosis/explanation.hpp"
#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/pack.hpp"
#include "halfulp/names.hpp"
#include "model/tensor_options.hpp"
#include "model/values.hpp"
#include "subjects/block_engine.hpp"

namespace halfulp::api {
namespace {

/// Reads values for a conversion whose keys may leave out the source.
struct OperandReader {
  const Keys& stated;
  Keys keys = Keys::parse("from=decimal").overridden_by(stated);
  Conversion conversion = parse_conversion(keys.text());
  bool was_rounded = false;

  Operand read(std::string_view text, std::uint64_t index) {
    if (!stated.has("from") && is_bit_pattern(text))
      throw UsageError(
          message("{} is a bit pattern, so {} must name its format", quote(text), Option{"from"}));
    if (conversion.from == decimal) {
      require_numeral(text);
      return {text, index};
    }
    const SourceValue value = parse_value(conversion.from, text, advice_to_use_decimal);
    was_rounded = value.was_rounded;
    return {value.bits, index};
  }
};

Engine choose_engine(std::string_view name, const Conversion& conversion) {
  const std::size_t choice =
      choice_among("oracle scalar bulk", Option{"engine"}, name, "oracle, scalar or bulk");
  if (choice == 0) return oracle_engine(conversion);
  // Text has one production converter, which stands for both.
  return choice == 1 || conversion.from == decimal ? scalar_engine(conversion)
                                                   : bulk_engine(conversion);
}

FormatFacts facts_of(const Format& format) {
  const auto positive = [&](std::uint64_t code) { return detail::pack_code(format, false, code); };
  FormatFacts facts{.format = format,
                    .max = positive(detail::max_code(format)),
                    .least = detail::sign_bit(format)};
  for (const NamedFormat& row : named_formats()) {
    if (row.format == format) facts.aliases = split(row.aliases);
  }
  if (!detail::is_float(format)) return facts;
  facts.least = positive(format.has_zero ? 1 : 0);
  const std::uint64_t least_normal = format.has_zero ? detail::ones(format.mantissa_bits) + 1 : 0;
  if (least_normal <= detail::max_code(format)) facts.least_normal = positive(least_normal);
  if (format.has_infinity) facts.infinity = positive(detail::top_code(format));
  if (detail::has_nan(format))
    facts.nans = {positive(detail::top_code(format) + 1), positive(detail::code_mask(format))};
  if (format.nan == NanEncoding::neg_zero)
    facts.nans = {detail::sign_bit(format), detail::sign_bit(format)};
  return facts;
}

}  // namespace

Converted convert(const ConvertRequest& request) {
  OperandReader reader{request.keys};
  const Conversion& conversion = reader.conversion;
  const Engine engine = choose_engine(request.engine, conversion);
  Converted converted;
  for (std::size_t i = 0; i < request.values.size(); ++i) {
    const std::string& text = request.values[i];
    try {
      const Operand operand = reader.read(text, request.first_index + i);
      const auto* bits = std::get_if<std::uint64_t>(&operand.input);
      const Result result = engine.run(operand);
      converted.results.emplace_back(
          bits != nullptr ? Number::of(conversion.from, *bits) : Number{.text = text},
          Number::of(conversion.to, result.bits));
      if (engine.gives_flags) converted.results.back().second.flags = result.flags;
      if (reader.was_rounded)
        converted.remarks.push_back(
            {i,
             message("{} is read as the nearest {}; use {} to round it only once", quote(text),
                     format_name(conversion.from), Option{"from", "decimal"}),
             false});
    } catch (const std::invalid_argument& error) {
      converted.remarks.push_back({i, cause_of(error), true});
    }
  }
  return converted;
}

diagnosis::Explanation explain(const ExplainRequest& request) {
  OperandReader reader{request.keys};
  diagnosis::Explanation explanation =
      diagnosis::explain(reader.keys, reader.read(request.value, 0));
  if (reader.was_rounded) {
    explanation.rules.insert(
        explanation.rules.begin(),
        message("{} is first read as the nearest {}; without {} it is rounded only once.",
                request.value, reader.keys.get("from"), Option{"from"}));
  }
  return explanation;
}

Quantized quantize(const QuantizeRequest& request) {
  request.keys.elements.require_one_answer();
  Quantized result{request.keys.resolve()};
  const Quantization& quantization = result.quantization;
  const BlockEngine& engine = block_engine(request.engine);
  if (request.tensor_scale && !quantization.format.has_tensor_scale)
    throw UsageError(message("{} is for nvfp4; the MX formats have none", Option{"tensor-scale"}));
  BlockRequest blocks_request{quantization};
  if (request.tensor_scale)
    blocks_request.tensor_scale = tensors::parse_tensor_scale(*request.tensor_scale);
  for (std::size_t i = 0; i < request.values.size(); ++i) {
    try {
      const SourceValue value = parse_value(quantization.from, request.values[i]);
      blocks_request.values.push_back(value.bits);
      if (value.was_rounded)
        result.remarks.push_back(
            {i,
             quote(request.values[i]) + " is read as the nearest " + format_name(quantization.from),
             false});
    } catch (const std::invalid_argument& error) {
      result.remarks.push_back({i, cause_of(error), true});
    }
  }
  if (request.values.empty() || blocks_request.values.size() < request.values.size()) return result;
  const Blocks blocks = engine.quantize(blocks_request);
  return {quantization,          std::move(result.remarks),
          blocks_request.values, blocks.tensor_scale,
          blocks.scales,         unpacked_elements(quantization, blocks),
          blocks.elements,       engine.dequantize(quantization, blocks, request.values.size())};
}

Formats formats(const std::optional<std::string>& name) {
  if (!name) {
    Formats all{{}, {block_formats().begin(), block_formats().end()}};
    for (const NamedFormat& row : named_formats()) {
      if (row.format != decimal) all.scalars.push_back(facts_of(row.format));
    }
    return all;
  }
  try {
    return {{}, {parse_block_format(trim(*name))}};
  } catch (const std::invalid_argument&) {
    const Format format = parse_format(*name);
    if (format == decimal)
      throw UsageError("decimal is text of any length, so it has no limits or codes");
    return {{facts_of(format)}, {}};
  }
}

}  // namespace halfulp::api
