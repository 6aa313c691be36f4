#include <bit>
#include <stdexcept>

#include "blocks/decoder.hpp"
#include "blocks/encoder.hpp"
#include "format/block_names.hpp"
#include "halfulp/blocks.hpp"
#include "impl/block_scalar.hpp"

namespace halfulp {
namespace {

std::uint32_t checked_tensor_scale(const BlockFormat& format, float tensor_scale) {
  const auto bits = std::bit_cast<std::uint32_t>(tensor_scale);
  if (!format.has_tensor_scale && bits != blocks::f32_one) {
    throw std::invalid_argument("the MX formats have no tensor scale, so it must be 1");
  }
  if (bits == 0 || bits >= blocks::f32_infinity) {
    throw std::invalid_argument("the tensor scale must be positive and finite");
  }
  return bits;
}

}  // namespace

struct Quantizer::State {
  explicit State(const Quantization& wanted)
      : quantization(wanted),
        packer(wanted.format.element, wanted.packing),
        encoder(wanted),
        decoder(wanted) {}

  Quantization quantization;
  blocks::Packer packer;
  blocks::Encoder encoder;
  blocks::Decoder decoder;
};

Quantizer::Quantizer(const Quantization& quantization) {
  require_valid(quantization);
  state_ = std::make_shared<const State>(quantization);
}

const Quantization& Quantizer::quantization() const { return state_->quantization; }

std::size_t Quantizer::scale_bytes(std::size_t count) const {
  const std::size_t block_size = quantization().format.block_size;
  return count / block_size + (count % block_size != 0 ? 1 : 0);
}

std::size_t Quantizer::element_bytes(std::size_t count) const {
  return scale_bytes(count) * state_->packer.bytes_for(quantization().format.block_size);
}

float Quantizer::tensor_scale(const void* values, std::size_t count) const {
  return std::bit_cast<float>(
      state_->encoder.tensor_scale(static_cast<const std::uint8_t*>(values), count));
}

void Quantizer::quantize(const void* values, std::size_t count, void* scales, void* elements,
                         float tensor_scale, std::uint64_t first_index) const {
  state_->encoder.run({static_cast<const std::uint8_t*>(values), count,
                       static_cast<std::uint8_t*>(scales), static_cast<std::uint8_t*>(elements),
                       checked_tensor_scale(quantization().format, tensor_scale), first_index});
}

void Quantizer::dequantize(const void* scales, const void* elements, void* values,
                           std::size_t count, float tensor_scale) const {
  state_->decoder.run(static_cast<const std::uint8_t*>(scales),
                      static_cast<const std::uint8_t*>(elements),
                      static_cast<std::uint8_t*>(values), count,
                      checked_tensor_scale(quantization().format, tensor_scale));
}

}  // namespace halfulp
