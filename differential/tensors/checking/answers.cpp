#include "tensors/checking/answers.hpp"

#include "halfulp/detail/layout.hpp"
#include "oracle/blocks.hpp"

namespace halfulp::tensors {
namespace {

/// A bit more than the target keeps tells which side of the midpoint an input is on.
int telling_bits(const Conversion& conversion) {
  const int random_bits = detail::is_stochastic(conversion.round) ? conversion.random.bits : 0;
  return conversion.to.mantissa_bits + 1 + random_bits;
}

}  // namespace

Rounder::Rounder(const Conversion& conversion, const Fault* fault)
    : conversion_(conversion),
      fault_(fault),
      model_(conversion, fault == nullptr ? std::vector<const Fault*>{} : std::vector{fault}),
      production_(conversion),
      is_seeded_(detail::is_stochastic(conversion.round) && conversion.random.seeded),
      results_(conversion.from, telling_bits(conversion),
               8 * static_cast<int>(conversion.to.element_size()),
               [this](std::uint64_t bits) { return ask(bits, 0).result.bits; }),
      open_cases_(conversion.from, 1, 8, [this](std::uint64_t bits) {
        return static_cast<std::uint64_t>(oracle::convert(conversion_, bits).open_case);
      }) {}

oracle::Answer Rounder::ask(std::uint64_t bits, std::uint64_t index) const {
  if (fault_ == nullptr) return oracle::convert(conversion_, bits, index);
  return model_.predict({bits, index});
}

Numbers::Numbers(const Format& format)
    : widen_({format, f64}, nullptr),
      narrow_({f64, format}, nullptr),
      size_(format.element_size()),
      is_f32_(format == f32),
      is_f64_(format == f64) {
  for (std::uint64_t bits = 0; size_ == 1 && bits < 256; ++bits)
    small_values_.push_back(std::bit_cast<double>(widen_(bits)));
  max_ = value_of(detail::max_code(format) << format.padding_bits);
}

Rounder& Answers::rounder(const Conversion& conversion, const Fault* fault) {
  for (Rounder& known : rounders_) {
    if (known.conversion() == conversion && known.fault() == fault) return known;
  }
  return rounders_.emplace_back(conversion, fault);
}

Numbers& Answers::numbers(const Format& format) {
  for (Numbers& known : numbers_) {
    if (known.format() == format) return known;
  }
  return numbers_.emplace_back(format);
}

Memo& Answers::mx_scales(const BlockFormat& format, ScaleRule rule) {
  const Quantization wanted{.from = f64, .format = format, .scale = rule};
  for (auto& [quantization, memo] : mx_scales_) {
    if (quantization == wanted) return memo;
  }
  Memo memo(f64, format.element.mantissa_bits + 1, 8, [wanted](std::uint64_t largest) {
    return oracle::block_scale(wanted, {&largest, 1}, 0);
  });
  return mx_scales_.emplace_back(wanted, std::move(memo)).second;
}

}  // namespace halfulp::tensors
