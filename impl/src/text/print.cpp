#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "format/validity.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/unpack.hpp"
#include "halfulp/text.hpp"
#include "limbs.hpp"

namespace halfulp {
namespace {

using detail::Category;
using detail::Unpacked;

/// The value 0.digits * 10^decades.
struct Decimal {
  bool negative = false;
  std::string digits;
  int decades = 0;

  void drop_trailing_zeros() { digits.erase(digits.find_last_not_of('0') + 1); }
};

Decimal exact_decimal(const Unpacked& x) {
  detail::Limbs number(std::to_string(x.significand.whole));
  const int scale = x.exponent - 63;
  for (int left = std::abs(scale); left > 0;) {
    std::uint64_t factor = 1;
    for (int step = 0; step < 13 && left > 0; ++step, --left) factor *= scale < 0 ? 5 : 2;
    number.multiply(factor);
  }
  Decimal value{x.negative, number.digits()};
  value.decades = static_cast<int>(value.digits.size()) + std::min(scale, 0);
  value.drop_trailing_zeros();
  return value;
}

/// Plain from 0.0001 up to 10^21, unless the end would need more than `most_zeros` zeros.
std::string lay_out(const Decimal& value, int most_zeros = 21) {
  std::string text = value.digits;
  const int count = static_cast<int>(text.size());
  if (value.decades < -3 || value.decades > 21 || value.decades - count > most_zeros) {
    if (count > 1) text.insert(1, 1, '.');
    text.append(value.decades > 0 ? "e+" : "e").append(std::to_string(value.decades - 1));
  } else if (value.decades <= 0) {
    text.insert(0, static_cast<std::size_t>(1 - value.decades), '0').insert(1, 1, '.');
  } else if (value.decades < count) {
    text.insert(static_cast<std::size_t>(value.decades), 1, '.');
  } else {
    text.append(static_cast<std::size_t>(value.decades - count), '0');
  }
  return value.negative ? '-' + text : text;
}

/// The two decimals of `count` digits that enclose `value`, the nearer first.
std::array<Decimal, 2> neighbours(const Decimal& value, std::size_t count) {
  Decimal lower{value.negative, value.digits.substr(0, count), value.decades};
  Decimal upper = lower;
  upper.digits.erase(upper.digits.find_last_not_of('9') + 1);
  if (upper.digits.empty()) {
    upper.digits.push_back('1');
    ++upper.decades;
  } else {
    ++upper.digits.back();
  }
  const std::string dropped = value.digits.substr(count);
  const bool up = dropped == "5" ? (lower.digits.back() - '0') % 2 == 1 : dropped > "5";
  lower.drop_trailing_zeros();
  return up ? std::array{upper, lower} : std::array{lower, upper};
}

std::optional<std::string> special_text(const Unpacked& x) {
  if (x.category == Category::finite) return std::nullopt;
  std::string text = x.negative ? "-" : "";
  if (x.category == Category::zero) return text.append("0");
  return text.append(x.category == Category::infinite ? "inf" : "nan");
}

Unpacked checked_unpack(const Format& format, std::uint64_t bits) {
  require_valid(Conversion{decimal, format});
  return detail::unpack(format, bits, {});
}

}  // namespace

std::string exact_text(const Format& format, std::uint64_t bits) {
  const Unpacked x = checked_unpack(format, bits);
  if (auto text = special_text(x)) return *text;
  return lay_out(exact_decimal(x));
}

std::string shortest_text(const Format& format, std::uint64_t bits) {
  const Unpacked x = checked_unpack(format, bits);
  if (auto text = special_text(x)) return *text;
  const Decimal value = exact_decimal(x);
  // "e+9" and a point take as much room as this many zeros.
  constexpr int most_zeros = 4;
  std::string exact = lay_out(value, most_zeros);
  const auto reading_back = [&](std::size_t count) -> std::optional<std::string> {
    for (const Decimal& candidate : neighbours(value, count)) {
      std::string text = lay_out(candidate, most_zeros);
      const Result back = convert_text({decimal, format}, text);
      const bool is_same = back.bits == (bits & detail::used_bits(format));
      if (is_same && !back.flags.overflow && !back.flags.invalid) return text;
    }
    return std::nullopt;
  };
  // More digits only come nearer, so the fewest can be found by bisection.
  constexpr std::size_t enough_for_64_bits = 22;
  std::string shortest = exact;
  for (std::size_t low = 1, high = std::min(value.digits.size(), enough_for_64_bits); low < high;) {
    const std::size_t count = (low + high) / 2;
    if (const auto text = reading_back(count)) {
      shortest = *text;
      high = count;
    } else {
      low = count + 1;
    }
  }
  // 450 reads back as f8e4m3fn's 448, but is no shorter.
  return shortest.size() < exact.size() ? shortest : exact;
}

}  // namespace halfulp
