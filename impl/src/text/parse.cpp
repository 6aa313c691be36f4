#include <algorithm>
#include <array>

#include "format/numeral.hpp"
#include "format/strings.hpp"
#include "format/validity.hpp"
#include "halfulp/detail/pack.hpp"
#include "halfulp/text.hpp"
#include "limbs.hpp"

namespace halfulp {
namespace {

using detail::Category;
using detail::Limbs;
using detail::Unpacked;

/// Past the range of every format, with room for any number of random bits.
constexpr std::int64_t far_exponent = 1 << 18;

/// Keeps the leading 192 bits of a binary fraction that arrives from the top down.
class LeadingBits {
 public:
  /// The first bit to arrive is worth 2^(exponent - 1).
  explicit LeadingBits(std::int64_t exponent) : exponent_(exponent - 1) {}

  [[nodiscard]] bool is_full() const { return count_ == 192; }

  void append(std::uint64_t bits, int width) {
    while (width-- > 0) {
      const std::uint64_t bit = (bits >> width) & 1;
      if (is_full()) {
        words_[2] |= bit;
      } else if (count_ == 0 && bit == 0) {
        --exponent_;
      } else {
        words_[count_ / 64] |= bit << (63 - count_ % 64);
        ++count_;
      }
    }
  }

  [[nodiscard]] Unpacked unpacked(bool negative) const {
    return {Category::finite,
            negative,
            static_cast<int>(std::clamp(exponent_, -far_exponent, far_exponent)),
            {words_[0], words_[1], words_[2]}};
  }

 private:
  std::int64_t exponent_;
  std::size_t count_ = 0;
  std::array<std::uint64_t, 3> words_ = {};
};

Unpacked unpack_hex(const Numeral& numeral) {
  LeadingBits bits(numeral.exponent + 4 * std::ssize(numeral.digits));
  for (const char digit : numeral.digits) bits.append(static_cast<unsigned>(hex_digit(digit)), 4);
  return bits.unpacked(numeral.negative);
}

Unpacked unpack_decimal(const Numeral& numeral, const Format& to) {
  // The value lies in [10^(decades-1), 10^decades), and 10 > 2^3. Far from the target's range
  // the digits cannot matter, which is what makes 85E47664 quick.
  const std::int64_t decades = numeral.exponent + std::ssize(numeral.digits);
  if (decades > 0 && 3 * (decades - 1) > std::max(detail::max_exponent(to) + 1, 64)) {
    return detail::normalise(numeral.negative, 1, far_exponent);
  }
  if (decades < 0 && 3 * decades < detail::min_exponent(to) - 192) {
    return detail::normalise(numeral.negative, 1, -far_exponent);
  }

  // Pad with zeros until the point falls between two limbs, at or above the lowest.
  constexpr auto limb_digits = static_cast<std::int64_t>(Limbs::digits_per_limb);
  const std::int64_t fraction_limbs =
      (std::max<std::int64_t>(-numeral.exponent, 0) + limb_digits - 1) / limb_digits;
  const auto zeros = static_cast<std::size_t>(numeral.exponent + fraction_limbs * limb_digits);
  Limbs number(numeral.digits + std::string(zeros, '0'));

  // Divide by 2^9, which is 5^9 over one limb, until only a fraction is left.
  auto point = static_cast<std::size_t>(fraction_limbs);
  std::int64_t exponent = 0;
  for (; number.size() > point; ++point, exponent += limb_digits) number.multiply(1'953'125);
  number.widen_to(point);

  LeadingBits bits(exponent);
  while (!bits.is_full() && !number.is_zero()) {
    bits.append(number.multiply_in_place(std::uint64_t{1} << 32), 32);
  }
  bits.append(number.is_zero() ? 0 : 1, 1);
  return bits.unpacked(numeral.negative);
}

Unpacked unpack_numeral(const Numeral& numeral, const Format& to) {
  if (numeral.kind == Numeral::Kind::nan) return {Category::quiet_nan, numeral.negative};
  if (numeral.kind == Numeral::Kind::infinity) return {Category::infinite, numeral.negative};
  if (numeral.digits.empty()) return {Category::zero, numeral.negative};
  return numeral.kind == Numeral::Kind::base_16 ? unpack_hex(numeral) : unpack_decimal(numeral, to);
}

}  // namespace

Result convert_text(const Conversion& conversion, std::string_view text, std::uint64_t index) {
  Conversion from_text = conversion;
  from_text.from = {.kind = FormatKind::text};
  require_valid(from_text);
  return detail::pack(from_text, index, unpack_numeral(require_numeral(text), conversion.to));
}

}  // namespace halfulp
