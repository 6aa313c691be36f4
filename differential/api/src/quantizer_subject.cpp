#include "quantizer_subject.hpp"

#include <bit>

#include "format/block_names.hpp"
#include "halfulp/blocks.hpp"
#include "impl/elements.hpp"
#include "model/array_tensor.hpp"
#include "subjects/block_engine.hpp"
#include "subjects/routes.hpp"

namespace halfulp::api {
namespace {

Quantization own_quantization(const FileOptions& stated, const tensors::QuantizerClaim& claim) {
  const tensors::TensorOptions& options = claim.options;
  const auto refuse = [](const Message& what) {
    throw UsageError(message("halfulp's own quantiser has no {}; name the one to check", what));
  };
  if (!options.format) refuse("float scales");
  if (options.is_swizzled.value_or(false)) refuse("swizzled scales");
  if (options.recipe != "exact" && options.recipe != "torchao")
    refuse(Option{"recipe", options.recipe});
  BlockKeys keys{.format = stated.format, .packing = stated.packing};
  if (options.scale_rule != "given") keys.scale = options.scale_rule;
  if (claim.has_tensor_scale()) keys.recipe = options.recipe;
  for (const std::string_view key : Keys::names) {
    if (options.keys.has(key) && key != "to") keys.elements.set(key, options.keys.get(key));
  }
  return keys.resolve();
}

Blocks blocks_in_bulk(const Quantizer& quantizer, const QuantizerCall& call, bool derives_scale) {
  const void* const values = call.values.bytes.data();
  const std::size_t count = call.values.bytes.size() / call.values.element_size;
  const float t = derives_scale ? quantizer.tensor_scale(values, count)
                                : std::bit_cast<float>(call.tensor_scale);
  Blocks blocks{std::bit_cast<std::uint32_t>(t),
                std::vector<std::uint8_t>(quantizer.scale_bytes(count)),
                std::vector<std::uint8_t>(quantizer.element_bytes(count))};
  quantizer.quantize(values, count, blocks.scales.data(), blocks.elements.data(), t);
  return blocks;
}

Blocks blocks_by_scalar(const Quantization& quantization, const QuantizerCall& call,
                        bool derives_scale) {
  const Array& values = call.values;
  BlockRequest request{quantization,
                       std::vector<std::uint64_t>(values.bytes.size() / values.element_size)};
  for (std::size_t i = 0; i < request.values.size(); ++i)
    request.values[i] = load_element(values.bytes.data(), values.element_size, i);
  if (!derives_scale) request.tensor_scale = call.tensor_scale;
  return block_engine("scalar").quantize(request);
}

Array array_of_bytes(std::vector<std::uint8_t> bytes) {
  const Shape shape = {bytes.size()};
  return tensors::owning_array(shape, u8, std::move(bytes));
}

}  // namespace

QuantizerFunction quantizer_for(const QuantizerRequest& request,
                                const tensors::QuantizerClaim& claim, const Hosts& hosts) {
  const ConverterSpec& spec = request.converter;
  if (!is_own_quantizer(spec)) return prepare_quantizer(spec, claim.from, hosts);
  for (const Option& option : spec.options()) {
    if (option.name != "engine")
      throw UsageError(
          message("{} does not apply to halfulp's own quantiser", Option{option.name}));
  }
  const bool is_bulk = choice_among("bulk scalar", Option{"engine"}, spec.engine.value_or("bulk"),
                                    "bulk or scalar") == 0;
  return [quantizer = Quantizer(own_quantization(request.options, claim)), is_bulk,
          derives_scale = !claim.options.tensor_scale_value](const QuantizerCall& call) {
    Blocks blocks = is_bulk ? blocks_in_bulk(quantizer, call, derives_scale)
                            : blocks_by_scalar(quantizer.quantization(), call, derives_scale);
    return QuantizerOutput{array_of_bytes(std::move(blocks.scales)),
                           array_of_bytes(std::move(blocks.elements)), blocks.tensor_scale};
  };
}

}  // namespace halfulp::api
