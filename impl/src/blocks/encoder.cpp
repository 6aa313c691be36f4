#include "blocks/encoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "halfulp/detail/layout.hpp"
#include "impl/block_scalar.hpp"

namespace halfulp::blocks {
namespace {

/// Values that pass between two stages at a time: few enough to stay in the first-level cache.
constexpr std::size_t encoded_piece = 1024;
using WidePiece = std::array<std::uint32_t, encoded_piece>;

/// Signed, because that is how SSE2 compares, and these loops are left to the compiler.
std::int32_t magnitude_of(std::uint32_t bits) {
  return static_cast<std::int32_t>(bits & f32_magnitude);
}

template <std::size_t count>
std::uint32_t largest_magnitude(const std::uint32_t* values) {
  std::int32_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, magnitude_of(values[i]));
  return static_cast<std::uint32_t>(largest);
}

/// value / 2^shift, for a result under 2^127. Below f32's normal range only not being zero counts,
/// under any rounding into an element, so the exponent stops there.
std::uint32_t rescaled(std::uint32_t value, int shift) {
  std::uint32_t magnitude = value & f32_magnitude;
  if (magnitude == 0) return value;
  const int short_of_normal = std::max(std::countl_zero(magnitude) - 8, 0);
  magnitude <<= short_of_normal;
  const int field = std::max(static_cast<int>(magnitude >> 23) - short_of_normal - shift, 1);
  return (value & ~f32_magnitude) | static_cast<std::uint32_t>(field) << 23 |
         (magnitude & 0x7f'ffff);
}

/// Pads with zeros to the end of the piece's last block, and returns the number of blocks.
std::size_t widen_piece(const Converter& widen, const std::uint8_t* values, std::size_t count,
                        std::size_t block_size, WidePiece& wide) {
  if (widen.conversion().from == f32) {
    std::memcpy(wide.data(), values, count * sizeof wide[0]);
  } else {
    widen.convert(values, wide.data(), count);
  }
  const std::size_t blocks = (count + block_size - 1) / block_size;
  std::fill(wide.data() + count, wide.data() + blocks * block_size, 0);
  return blocks;
}

}  // namespace

/// Under one NVFP4 scale, an element is the number of seven thresholds that its value has reached.
class Encoder::Thresholds {
 public:
  using Row = std::array<std::int32_t, 7>;

  /// Null if elements must be rounded one by one.
  const Row* find(const Quantization& quantization, std::uint8_t scale, std::uint32_t t) {
    if (quantization.round != Rounding::rne) return nullptr;
    if (is_known_[scale]) return &rows_[scale];
    const ElementRounder rounder(quantization, scale, t);
    for (std::size_t i = 0; i < Row().size(); ++i) {
      const auto threshold = rounder.threshold(static_cast<std::uint8_t>(i + 1));
      if (!threshold) return nullptr;
      rows_[scale][i] = magnitude_of(*threshold);
    }
    is_known_[scale] = true;
    return &rows_[scale];
  }

 private:
  std::array<Row, 128> rows_;
  std::array<bool, 128> is_known_ = {};
};

Encoder::Encoder(const Quantization& quantization)
    : quantization_(quantization),
      packer_(quantization.format.element, quantization.packing),
      widen_({quantization.from, f32}),
      narrow_({f32, float_element(quantization.format), quantization.round, satfinite,
               quantization.random}) {
  const BlockFormat& format = quantization.format;
  if (format.has_tensor_scale || !detail::is_float(format.element)) return;
  if (quantization.round != Rounding::rne) return;
  kernel_packs_ = format.element.width() == 4 || packer_.packing() == Packing::bytes;
  plan_ = plan_mx(quantization, quantization.from != bf16 || !kernel_packs_);
  kernels_ = select_kernels(plan_);
}

std::uint32_t Encoder::tensor_scale(const std::uint8_t* values, std::size_t count) const {
  if (!quantization_.format.has_tensor_scale) return f32_one;
  WidePiece wide;
  std::int32_t largest = 0;
  for (std::size_t done = 0; done < count; done += wide.size()) {
    widen_piece(widen_, values + done * quantization_.from.element_size(),
                std::min(wide.size(), count - done), wide.size(), wide);
    for (const std::uint32_t value : wide) {
      const std::int32_t magnitude = magnitude_of(value);
      const std::int32_t if_finite = -static_cast<std::int32_t>(magnitude < 0x7f80'0000);
      largest = std::max(largest, magnitude & if_finite);
    }
  }
  return tensor_scale_for(quantization_.format, static_cast<std::uint32_t>(largest));
}

void Encoder::run(Job job) const {
  const bool is_direct = kernels_.quantize != nullptr && kernel_packs_ && quantization_.from != f16;
  Thresholds thresholds;
  while (job.count > 0) {
    if (is_direct) {
      const std::size_t blocks = job.count / mx_block_size;
      advance(job, mx_block_size *
                       kernels_.quantize(plan_, job.values, blocks, job.scales, job.elements));
    }
    const std::size_t count = std::min(job.count, is_direct ? mx_block_size : encoded_piece);
    if (count > 0) run_piece(job, count, thresholds);
  }
}

void Encoder::advance(Job& job, std::size_t count) const {
  job.values += count * quantization_.from.element_size();
  job.count -= count;
  job.scales += count / quantization_.format.block_size;
  job.elements += packer_.bytes_for(count);
  job.first_index += count;
}

void Encoder::run_piece(Job& job, std::size_t count, Thresholds& thresholds) const {
  const std::size_t block_size = quantization_.format.block_size;
  alignas(cache_line) WidePiece wide;
  alignas(cache_line) std::array<std::uint8_t, encoded_piece> codes;
  const std::size_t blocks = widen_piece(widen_, job.values, count, block_size, wide);
  bool is_packed = false;
  if (quantization_.format.has_tensor_scale) {
    run_nvfp4(job, wide.data(), blocks, codes.data(), thresholds);
  } else if (run_kernel(job, wide.data(), blocks, kernel_packs_ ? job.elements : codes.data())) {
    is_packed = kernel_packs_;
  } else {
    run_mx(job, wide.data(), blocks, codes.data());
  }
  if (!is_packed) packer_.pack(codes.data(), blocks * block_size, job.elements);
  advance(job, count);
}

/// Returns whether there is a kernel for f32, and it did every block.
bool Encoder::run_kernel(const Job& job, const std::uint32_t* values, std::size_t blocks,
                         std::uint8_t* elements) const {
  return kernels_.quantize != nullptr && plan_.is_f32 &&
         kernels_.quantize(plan_, reinterpret_cast<const std::uint8_t*>(values), blocks, job.scales,
                           elements) == blocks;
}

/// Scales the values in place, and leaves their rounding to the element converter.
void Encoder::run_mx(const Job& job, std::uint32_t* values, std::size_t blocks,
                     std::uint8_t* codes) const {
  const Format& scale_format = quantization_.format.scale;
  for (std::size_t block = 0; block < blocks; ++block) {
    std::uint32_t* const first = values + block * mx_block_size;
    const std::uint8_t scale =
        scale_for(quantization_, largest_magnitude<mx_block_size>(first), f32_one);
    job.scales[block] = scale;
    const bool is_nan = detail::is_nan(scale_format, scale);
    const int shift = scale - scale_format.bias;
    for (std::size_t i = 0; i < mx_block_size; ++i)
      first[i] = is_nan ? 0 : rescaled(first[i], shift);
  }
  const std::size_t count = blocks * mx_block_size;
  narrow_.convert(values, codes, count, job.first_index);
  if (!detail::is_float(quantization_.format.element))
    std::transform(codes, codes + count, codes, as_integer);
}

void Encoder::run_nvfp4(const Job& job, const std::uint32_t* values, std::size_t blocks,
                        std::uint8_t* codes, Thresholds& thresholds) const {
  constexpr std::size_t size = nvfp4.block_size;
  for (std::size_t block = 0; block < blocks; ++block) {
    job.scales[block] =
        scale_for(quantization_, largest_magnitude<size>(values + block * size), job.tensor_scale);
  }
  for (std::size_t block = 0; block < blocks; ++block, values += size, codes += size) {
    const std::uint8_t scale = job.scales[block];
    if (const auto* found = thresholds.find(quantization_, scale, job.tensor_scale)) {
      const Thresholds::Row row = *found;
      std::array<std::uint8_t, size> counted;
      for (std::size_t i = 0; i < size; ++i) {
        std::uint32_t code = (values[i] >> 31) * 8 + 7;
#pragma GCC unroll 7
        for (const std::int32_t threshold : row)
          code -= magnitude_of(values[i]) < threshold ? 1 : 0;
        counted[i] = static_cast<std::uint8_t>(code);
      }
      std::copy(counted.begin(), counted.end(), codes);
    } else {
      const ElementRounder rounder(quantization_, scale, job.tensor_scale);
      for (std::size_t i = 0; i < size; ++i)
        codes[i] = rounder(values[i], job.first_index + block * size + i);
    }
  }
}

}  // namespace halfulp::blocks
