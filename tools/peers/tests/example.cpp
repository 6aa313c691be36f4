// A peer that needs nothing installed. It truncates f32 to bf16, and takes care of NaN.

#include "../adapters/adapter.hpp"

namespace {

std::uint16_t truncate(std::uint32_t bits) {
  const bool is_nan = (bits & 0x7fff'ffffU) > 0x7f80'0000U;
  return static_cast<std::uint16_t>(bits >> 16 | (is_nan ? 0x40U : 0U));
}

}  // namespace

HALFULP_PEER_VERSION("1.5")

HALFULP_EACH(f32_to_bf16, std::uint32_t, truncate(x))
HALFULP_EACH(bf16_to_f32, std::uint16_t, std::uint32_t{x} << 16)

// It adds in f32, and truncates the sum.
HALFULP_OPERATION(bf16_add) {
  using halfulp::peers::element_at;
  for (std::size_t i = 0; i < count; ++i) {
    const std::array wide = {std::uint32_t{element_at<std::uint16_t>(a, i)} << 16,
                             std::uint32_t{element_at<std::uint16_t>(b, i)} << 16};
    const float sum = element_at<float>(wide.data(), 0) + element_at<float>(wide.data(), 1);
    static_cast<std::uint16_t*>(out)[i] = truncate(element_at<std::uint32_t>(&sum, 0));
  }
}
