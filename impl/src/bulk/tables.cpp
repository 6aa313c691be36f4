#include "tables.hpp"

#include "halfulp/scalar.hpp"

namespace halfulp::bulk {

std::optional<WidenTables> plan_tables(const Conversion& conversion) {
  const Format& from = conversion.from;
  const Format& to = conversion.to;
  if (from.element_size() != 1 || from.padding_bits != 0 || (to != f32 && to != f16 && to != bf16))
    return std::nullopt;
  const int low_bits = to.width() - 16;
  const int mantissa_bits = to.mantissa_bits - low_bits;
  constexpr std::uint64_t word = 0xffff;
  WidenTables tables{
      .code_mask = detail::code_mask(from),
      .sign_bit = detail::sign_bit(from),
      .factor = (std::uint64_t{1} << mantissa_bits) >> from.mantissa_bits,
      .rebias = (static_cast<std::uint64_t>(to.bias - from.bias) << mantissa_bits) & word};
  for (std::uint64_t code = 0; code <= tables.code_mask; ++code) {
    const Result positive = convert(conversion, code);
    const Result negative = convert(conversion, code | tables.sign_bit);
    const auto correction_to = [&](const Result& result) {
      return ((result.bits >> low_bits) - code * tables.factor - tables.rebias) & word;
    };
    // An inexact result could depend on R.
    if (positive.flags.inexact || negative.flags.inexact ||
        ((positive.bits | negative.bits) & detail::ones(low_bits)) != 0)
      return std::nullopt;
    if (from.is_signed && negative.bits != (positive.bits ^ detail::sign_bit(to))) {
      if (code != 0 || correction_to(negative) == 0) return std::nullopt;
      tables.negative_zero = correction_to(negative);
    }
    const std::uint64_t correction = correction_to(positive);
    if (correction == 0) continue;
    const std::uint64_t place = code < 16 ? code : tables.code_mask - code;
    if (place >= 16) return std::nullopt;
    auto& halves = code < 16 ? tables.least : tables.top;
    halves[0].bytes.at(place) = static_cast<std::uint8_t>(correction);
    halves[1].bytes.at(place) = static_cast<std::uint8_t>(correction >> 8);
  }
  return tables;
}

}  // namespace halfulp::bulk
