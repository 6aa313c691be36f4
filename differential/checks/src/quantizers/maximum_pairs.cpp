#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "checks/quantizer_inputs.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp::tensors {

MaximumPairs::MaximumPairs(const Format& from, std::size_t block_size)
    : from_(from), block_size_(block_size), codes_(std::size_t{1} << 16U) {
  for (std::size_t i = 0; i < codes_.size(); ++i)
    codes_[i] = static_cast<std::uint16_t>(i / 2 + i % 2 * detail::sign_bit(from));
}

const char* MaximumPairs::probe_of(std::uint32_t magnitude) const {
  if (magnitude == 0) return "pairs-zero";
  if (magnitude <= detail::ones(from_.mantissa_bits)) return "pairs-subnormal";
  if (magnitude <= detail::max_code(from_)) return "pairs-normal";
  return detail::is_nan(from_, magnitude) ? "pairs-nan" : "pairs-infinity";
}

void MaximumPairs::fill_block(std::uint16_t* block) {
  const std::size_t others = block_size_ - 1;
  const std::size_t end = (maximum_ | 1U) + 1;
  const std::size_t count = std::min(others, end - element_);
  std::copy_n(codes_.data() + element_, count, block);
  std::fill(block + count, block + others, 0);
  const std::size_t lane = blocks_++ % block_size_;
  block[others] = block[lane];
  block[lane] = codes_[maximum_];
  element_ += count;
  if (element_ < end) return;
  element_ = 0;
  ++maximum_;
}

std::optional<ProbeTensor> MaximumPairs::next() {
  constexpr std::size_t columns = 256;
  constexpr std::size_t band = 128 * columns;
  constexpr std::size_t most_values = 128 * band;
  if (maximum_ == codes_.size()) return std::nullopt;
  const std::string_view probe = probe_of(static_cast<std::uint32_t>(maximum_ / 2));
  const auto values = std::make_shared<std::vector<std::uint16_t>>(most_values);
  std::size_t size = 0;
  for (; size < most_values; size += block_size_) {
    if (element_ == 0 &&
        (maximum_ == codes_.size() || probe_of(static_cast<std::uint32_t>(maximum_ / 2)) != probe))
      break;
    fill_block(values->data() + size);
  }
  // Whole bands of rows are made up by starting again.
  for (std::size_t i = 0; size % band != 0; ++i) (*values)[size++] = (*values)[i];
  return ProbeTensor{std::string(probe),
                     fmt::format("{}.{}", probe, calls_++),
                     {{size / columns, columns},
                      from_,
                      sizeof(std::uint16_t),
                      {reinterpret_cast<const std::uint8_t*>(values->data()), 2 * size},
                      values}};
}

double MaximumPairs::share_done() const {
  const double share = static_cast<double>(maximum_) / static_cast<double>(codes_.size());
  return share * share;
}

}  // namespace halfulp::tensors
