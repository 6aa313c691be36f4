#include "blocks/decoder.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "halfulp/detail/layout.hpp"
#include "impl/block_scalar.hpp"
#include "impl/elements.hpp"

namespace halfulp::blocks {
namespace {

/// So few values at a time that writing one piece out overlaps with working out the next.
constexpr std::size_t decoded_piece = 256;

/// Larger outputs would push everything else out of the cache before anyone read them.
constexpr std::size_t streamed_bytes = std::size_t{16} << 20;

/// Gathers an output of any alignment into whole cache lines, and streams those.
class LineWriter {
 public:
  LineWriter(std::uint8_t* out, decltype(MxKernels::stream) stream)
      : out_(out),
        stream_(stream),
        first_(reinterpret_cast<std::uintptr_t>(out) % cache_line),
        end_(first_) {}

  /// Room for one piece.
  std::uint8_t* room() { return staged_.data() + end_; }

  /// At least a cache line.
  void write(std::size_t bytes) {
    end_ += bytes;
    if (first_ != 0) {
      out_ = std::copy(staged_.data() + first_, staged_.data() + cache_line, out_);
      first_ = cache_line;
    }
    const std::size_t whole = end_ / cache_line * cache_line;
    stream_(staged_.data() + first_, whole - first_, out_);
    out_ += whole - first_;
    first_ = 0;
    end_ -= whole;
    if (end_ != 0) std::memcpy(staged_.data(), staged_.data() + whole, cache_line);
  }

  void finish() {
    std::copy(staged_.data() + first_, staged_.data() + end_, out_);
    hwy::FlushStream();
  }

 private:
  alignas(cache_line) std::array<std::uint8_t, 4 * decoded_piece + cache_line> staged_ = {};
  std::uint8_t* out_;
  decltype(MxKernels::stream) stream_;
  std::size_t first_;
  std::size_t end_;
};

}  // namespace

/// The value of every element under a scale, worked out when that scale is first met.
class Decoder::ValueTables {
 public:
  ValueTables(const Quantization& quantization, std::uint32_t tensor_scale)
      : quantization_(quantization), tensor_scale_(tensor_scale) {}

  void decode(std::uint8_t scale, const std::uint8_t* codes, std::uint8_t* values) {
    const std::size_t code_count = std::size_t{1} << quantization_.format.element.width();
    if (rows_[scale] == 0) {
      for (std::size_t code = 0; code < code_count; ++code) {
        values_.push_back(
            value_of(quantization_, static_cast<std::uint8_t>(code), scale, tensor_scale_));
      }
      rows_[scale] = static_cast<std::uint16_t>(values_.size() / code_count);
    }
    const std::uint32_t* const row = values_.data() + (rows_[scale] - 1U) * code_count;
    const std::size_t count = quantization_.format.block_size;
    with_element_type(quantization_.from.element_size(), [=](auto value) {
      for (std::size_t i = 0; i < count; ++i)
        store_element(values, sizeof value, i, row[codes[i] & (code_count - 1)]);
    });
  }

 private:
  const Quantization& quantization_;
  std::uint32_t tensor_scale_;
  std::array<std::uint16_t, 256> rows_ = {};  // Counted from 1.
  std::vector<std::uint32_t> values_;
};

Decoder::Decoder(const Quantization& quantization)
    : quantization_(quantization),
      packer_(quantization.format.element, quantization.packing),
      narrow_({f32, quantization.from}),
      value_size_(quantization.from.element_size()),
      is_narrowed_(quantization.from == f16),
      is_unpacked_first_(quantization.format.element.width() == 6 &&
                         packer_.packing() != Packing::bytes) {
  const BlockFormat& format = quantization.format;
  const bool has_kernel = !format.has_tensor_scale && detail::is_float(format.element);
  if (has_kernel) plan_ = plan_mx(quantization, quantization.from != bf16);
  kernels_ = select_kernels(plan_);
  if (!has_kernel) kernels_.dequantize = nullptr;
}

void Decoder::run(const std::uint8_t* scales, const std::uint8_t* elements, std::uint8_t* values,
                  std::size_t count, std::uint32_t tensor_scale) const {
  const std::size_t block_size = quantization_.format.block_size;
  const std::size_t piece_blocks = decoded_piece / block_size;
  const std::size_t piece_bytes = decoded_piece * value_size_;
  const bool streams = kernels_.stream != nullptr && count * value_size_ >= streamed_bytes;
  ValueTables tables(quantization_, tensor_scale);
  LineWriter writer(values, kernels_.stream);
  for (; count >= decoded_piece; count -= decoded_piece) {
    run_piece(scales, elements, piece_blocks, streams ? writer.room() : values, tables);
    if (streams) writer.write(piece_bytes);
    scales += piece_blocks;
    elements += packer_.bytes_for(decoded_piece);
    values += piece_bytes;
  }
  if (streams) writer.finish();
  // The last block's padding must not be written.
  std::array<std::uint8_t, 4 * decoded_piece> last;
  run_piece(scales, elements, (count + block_size - 1) / block_size, last.data(), tables);
  std::copy_n(last.data(), count * value_size_, values);
}

void Decoder::run_piece(const std::uint8_t* scales, const std::uint8_t* elements,
                        std::size_t blocks, std::uint8_t* values, ValueTables& tables) const {
  const std::size_t size = quantization_.format.block_size;
  for (std::size_t block = 0; block < blocks; ++block) {
    if (kernels_.dequantize != nullptr) {
      block += run_kernel(scales + block, elements + packer_.bytes_for(block * size),
                          blocks - block, values + block * size * value_size_);
      if (block == blocks) return;
    }
    std::array<std::uint8_t, mx_block_size> codes;
    packer_.unpack(elements + packer_.bytes_for(block * size), size, codes.data());
    tables.decode(scales[block], codes.data(), values + block * size * value_size_);
  }
}

std::size_t Decoder::run_kernel(const std::uint8_t* scales, const std::uint8_t* elements,
                                std::size_t blocks, std::uint8_t* values) const {
  std::array<std::uint8_t, decoded_piece> codes;
  if (is_unpacked_first_) {
    packer_.unpack(elements, blocks * mx_block_size, codes.data());
    elements = codes.data();
  }
  if (!is_narrowed_) return kernels_.dequantize(plan_, scales, elements, blocks, values);
  // The kernel's results are exact, so this rounds only once.
  alignas(cache_line) std::array<std::uint8_t, 4 * decoded_piece> wide;
  const std::size_t done = kernels_.dequantize(plan_, scales, elements, blocks, wide.data());
  narrow_.convert(wide.data(), values, done * mx_block_size);
  return done;
}

}  // namespace halfulp::blocks
