#include "checks/dots/inputs.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "halfulp/detail/pack.hpp"

namespace halfulp {
namespace {

class DotDraws {
 public:
  DotDraws(const Conversion& conversion, const DotInputOptions& options)
      : from_(conversion.from), to_(conversion.to), options_(options), generator_(options.seed) {}

  Terms draw(std::size_t index) {
    terms_ = {Op::dot, {}, Codes(options_.length), Codes(options_.length)};
    switch (index % (options_.has_specials ? 8 : 7)) {
      case 0: fill(2, 1 + below(12), false); break;
      case 1: fill(0, 1, true); break;
      case 2: small_beside_large(false); break;
      case 7: with_specials(); break;
      default: small_beside_large(true);
    }
    return terms_;
  }

 private:
  using Codes = std::vector<std::uint64_t>;

  int below(int limit) { return static_cast<int>(generator_() % static_cast<unsigned>(limit)); }
  std::size_t any_place() { return generator_() % options_.length; }

  /// A normal value with random bits, as near to that binade as the format allows.
  std::uint64_t value_at(const Format& format, int binade, bool negative) {
    if (detail::is_float(format))
      binade = std::clamp(binade, detail::min_exponent(format), detail::max_exponent(format));
    std::uint64_t significand = generator_() | std::uint64_t{1} << 63U;
    if (below(4) == 0) significand &= ~detail::ones(62);
    return detail::pack(
               {format, format, Rounding::rtz, satfinite}, 0,
               {detail::Category::finite, negative && format.is_signed, binade, {significand}})
        .bits;
  }

  void set_product(std::size_t place, int binade, bool negative) {
    terms_.a[place] = value_at(from_, binade / 2, negative);
    terms_.b[place] = value_at(from_, binade - binade / 2, false);
  }

  /// Every product is within `spread` binades below `top`.
  void fill(int top, int spread, bool has_one_sign) {
    const bool sign = below(2) == 0;
    for (std::size_t i = 0; i < options_.length; ++i)
      set_product(i, top - below(spread), has_one_sign ? sign : below(2) == 0);
    if (below(4) != 0) terms_.operands.c = value_at(to_, top - below(spread), below(2) == 0);
  }

  /// If the large ones cancel, even a narrow result shows what was kept of the small ones.
  void small_beside_large(bool cancels) {
    const int highest =
        std::min({2 * detail::max_exponent(from_) - 2, 24,
                  detail::max_exponent(to_) + (cancels && below(2) == 0 ? 12 : -3)});
    const int top = highest - below(4);
    const int lowest = std::max(2 * detail::min_exponent(from_), detail::min_exponent(to_) + 2);
    const int small = top - below(std::clamp(top - lowest, 1, 44));
    const std::size_t large = any_place();
    const auto near_large = [&] {
      const std::size_t reach = std::size_t{2} << below(8);
      return (large + options_.length * reach + generator_() % reach - reach / 2) % options_.length;
    };
    for (int count = 1 << below(5); count > 0; --count)
      set_product(near_large(), std::max(small - below(3), lowest), below(4) == 0);
    if (below(4) == 0) terms_.operands.c = value_at(to_, small, below(2) == 0);
    if (!cancels && below(2) == 0) {
      terms_.operands.c = value_at(to_, top, below(2) == 0);
      return;
    }
    set_product(large, top, below(2) == 0);
    const std::size_t other = near_large();
    if (!cancels || other == large) return;
    terms_.a[other] = terms_.a[large] ^ detail::sign_bit(from_);
    terms_.b[other] = terms_.b[large];
  }

  std::uint64_t special(const Format& format) {
    const std::array codes = {std::uint64_t{0},
                              std::uint64_t{1},
                              generator_() & detail::ones(format.mantissa_bits),
                              detail::max_code(format),
                              detail::top_code(format),
                              detail::code_mask(format)};
    return codes.at(generator_() % codes.size()) << format.padding_bits |
           (below(2) == 0 ? detail::sign_bit(format) : 0);
  }

  void with_specials() {
    if (below(2) == 0) fill(0, 8, false);
    for (int count = 1 + below(3); count > 0; --count) {
      const std::size_t place = any_place();
      terms_.a[place] = special(from_);
      terms_.b[place] = below(2) == 0 ? special(from_) : value_at(from_, 0, false);
    }
    if (below(2) == 0) terms_.operands.c = special(to_);
  }

  Format from_;
  Format to_;
  const DotInputOptions& options_;
  std::mt19937_64 generator_;
  Terms terms_;
};

}  // namespace

std::vector<Terms> dot_inputs(const Conversion& conversion, const DotInputOptions& options) {
  DotDraws draws(conversion, options);
  std::vector<Terms> all;
  all.reserve(options.count);
  for (std::size_t index = 0; index < options.count; ++index) all.push_back(draws.draw(index));
  return all;
}

}  // namespace halfulp
