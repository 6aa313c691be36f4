#include "checks/dots/quick_unit.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "halfulp/arithmetic.hpp"
#include "halfulp/catalogue.hpp"
#include "model/comparison.hpp"

namespace halfulp {
namespace {

using Factor = Factors::Factor;

constexpr std::int32_t exponent_of_zero = -(1 << 28);
constexpr int most_mantissa_bits = 29;
/// A product has two bits above its exponent, and 1,025 terms need 11 more.
constexpr int most_kept_bits = 49;

/// `stored` is the format whose exponent and mantissa it is given in.
std::optional<Factor> factor_of(const detail::Unpacked& x, const Format& stored) {
  if (x.category == detail::Category::zero) return Factor{0, exponent_of_zero};
  if (x.category != detail::Category::finite || stored.mantissa_bits > most_mantissa_bits)
    return std::nullopt;
  const int exponent = std::max(x.exponent, detail::min_exponent(stored));
  const auto size = static_cast<std::int32_t>(x.significand.whole >>
                                              (63 - stored.mantissa_bits + exponent - x.exponent));
  return Factor{x.negative ? -size : size, exponent};
}

/// Terms in whole multiples of one bit.
struct AlignedSum {
  int last_bit;
  std::int64_t sum = 0;
  bool is_exact = true;

  void add(std::int64_t term, int its_last_bit) {
    const std::int64_t size = std::abs(term);
    const int down = std::clamp(last_bit - its_last_bit, 0, 63);
    const std::int64_t kept = size >> down << std::clamp(its_last_bit - last_bit, 0, 63);
    is_exact = is_exact && (size >> down << down) == size;
    sum += term < 0 ? -kept : kept;
  }
};

/// `is_member` says which of the products are in the group.
template <typename Filter>
std::optional<std::uint64_t> add_group(const MatrixUnit& unit, const Conversion& rounding,
                                       std::span<const Factor> a, std::span<const Factor> b,
                                       int product_bits, std::uint64_t c_bits, Filter is_member) {
  const auto c = factor_of(detail::unpack(rounding.to, c_bits, rounding.policy), rounding.to);
  if (!c) return std::nullopt;
  int largest = c->exponent;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (is_member(i)) largest = std::max(largest, a[i].exponent + b[i].exponent);
  }
  AlignedSum total{largest - unit.kept_bits.value_or(most_kept_bits)};
  total.add(c->significand, c->exponent - rounding.to.mantissa_bits);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (is_member(i))
      total.add(std::int64_t{a[i].significand} * b[i].significand,
                a[i].exponent + b[i].exponent - product_bits);
  }
  if (!unit.kept_bits && !total.is_exact) return std::nullopt;
  auto size = static_cast<std::uint64_t>(std::abs(total.sum));
  const int excess = static_cast<int>(std::bit_width(size)) - 1 - unit.sum_bits.value_or(64);
  if (excess > 0) size = size >> excess << excess;
  return detail::pack(rounding, 0, detail::normalise(total.sum < 0, size, total.last_bit)).bits;
}

}  // namespace

Factors::Factors(const Conversion& conversion, const MatrixUnit& unit,
                 std::span<const std::uint64_t> bits) {
  const Format& stored = unit.widens_to_f16 ? f16 : conversion.from;
  mantissa_bits = stored.mantissa_bits;
  each.reserve(bits.size());
  for (const std::uint64_t code : bits) {
    const auto factor = factor_of(detail::unpack(conversion.from, code, conversion.policy), stored);
    are_usable = are_usable && factor;
    each.push_back(factor.value_or(Factor{}));
  }
}

std::optional<std::uint64_t> run_quickly(const MatrixUnit& unit, const Conversion& conversion,
                                         const Factors& a, const Factors& b, std::uint64_t c) {
  if (!a.are_usable || !b.are_usable || unit.kept_bits > most_kept_bits) return std::nullopt;
  Conversion rounding = conversion;
  rounding.round = unit.round;
  const std::size_t length = static_cast<std::size_t>(unit.group) * (unit.is_interleaved ? 2 : 1);
  std::optional<std::uint64_t> result = c;
  for (std::size_t first = 0; result && first < a.each.size(); first += length) {
    const std::size_t count = std::min(length, a.each.size() - first);
    const auto add = [&](std::uint64_t addend, auto is_member) {
      return add_group(unit, rounding, std::span(a.each).subspan(first, count),
                       std::span(b.each).subspan(first, count), 2 * a.mantissa_bits, addend,
                       is_member);
    };
    if (!unit.is_interleaved) {
      result = add(*result, [](std::size_t /*i*/) { return true; });
      continue;
    }
    std::optional<std::uint64_t> sum = 0;
    for (std::size_t half = 0; sum && half < 2; ++half)
      sum = add(*sum, [half](std::size_t i) { return i % 4 / 2 == half; });
    if (!sum) return std::nullopt;
    result = compute({Op::add, {rounding.to, rounding.to, Rounding::rne, rounding.policy}},
                     {*sum, *result})
                 .bits;
  }
  return result;
}

bool are_equal_sums(const Format& format, std::uint64_t x, std::uint64_t y) {
  return bits_match(format, x, y) || steps_between(format, x, y) == 0U;
}

}  // namespace halfulp
