#include "checks/edge_operands.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "checks/dots/inputs.hpp"
#include "halfulp/arithmetic.hpp"
#include "model/cases.hpp"

namespace halfulp {
namespace {

using OperandBits = std::array<std::uint64_t, 3>;

/// The code nearest to `x`, which may be far out of range.
std::uint64_t nearest_code(const Format& format, const detail::Unpacked& x) {
  return detail::pack({format, format, Rounding::rne, satfinite}, 0, x).bits;
}

std::vector<std::uint64_t> special_operands(const Format& format, bool are_few) {
  const std::uint64_t one =
      detail::code_of(format, nearest_code(format, detail::normalise(false, 1, 0)));
  const std::uint64_t largest_subnormal = detail::ones(format.mantissa_bits);
  std::vector<std::uint64_t> codes = {
      0, 1, one, detail::max_code(format), detail::top_code(format), detail::code_mask(format)};
  if (!are_few)
    codes.insert(codes.end(), {largest_subnormal, largest_subnormal + 1, one - 1, one + 1,
                               one - largest_subnormal - 1, detail::top_code(format) + 1});
  std::set<std::uint64_t> all;
  for (const std::uint64_t code : codes) {
    const std::uint64_t bits = (code & detail::code_mask(format)) << format.padding_bits;
    all.insert({bits, bits | detail::sign_bit(format)});
  }
  return {all.begin(), all.end()};
}

/// Chooses a boundary of the result, and solves for operands that come near to it.
class OperandDraws {
 public:
  OperandDraws(const Operation& operation, std::uint64_t seed)
      : op_(operation.op),
        from_(operation.conversion.from),
        to_(operation.conversion.to),
        generator_(seed) {}

  OperandBits draw() {
    OperandBits operands = below(8) == 0 ? noise() : aimed();
    const auto count = static_cast<std::size_t>(operand_count(op_));
    if (below(4) == 0) nudge(operands.at(generator_() % count));
    std::fill(operands.begin() + operand_count(op_), operands.end(), 0);
    return operands;
  }

 private:
  using Real = detail::Unpacked;

  static int precision_of(const Format& format) {
    return format.mantissa_bits + (detail::is_float(format) ? 1 : 0);
  }
  static int highest_binade(const Format& format) {
    return detail::is_float(format) ? detail::max_exponent(format) : format.mantissa_bits - 1;
  }
  static int least_normal_binade(const Format& format) {
    return detail::is_float(format) ? detail::min_exponent(format) : format.mantissa_bits;
  }
  static int lowest_binade(const Format& format) {
    return least_normal_binade(format) - format.mantissa_bits;
  }
  static Real with_binade(Real x, int binade) {
    x.exponent = binade;
    return x;
  }

  int below(int limit) {
    return static_cast<int>(generator_() % static_cast<unsigned>(std::max(limit, 1)));
  }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool is_heads() { return below(2) == 0; }

  [[nodiscard]] std::uint64_t code(const Real& x) const { return nearest_code(from_, x); }
  [[nodiscard]] Real value(std::uint64_t bits) const { return detail::unpack(from_, bits, {}); }

  /// To 64 bits, which is near enough to aim by.
  static Real rough(Op op, const Real& x, const Real& y, const Real& z = {}) {
    if (detail::is_nan(x) || detail::is_nan(y) || detail::is_nan(z)) return {};
    Real result = detail::unrounded({op, {f64, u64}}, x, y, z);
    result.significand = {result.significand.whole};
    return detail::is_nan(result) ? Real{} : result;
  }

  void nudge(std::uint64_t& bits) {
    const std::uint64_t step = std::uint64_t{1} << (from_.padding_bits + below(2));
    bits = (is_heads() ? bits + step : bits - step) & detail::used_bits(from_);
  }

  /// Of exactly `bits` bits: random, or a little above or below a power of two.
  std::uint64_t significand(int bits) {
    bits = std::clamp(bits, 1, 64);
    std::uint64_t digits = generator_();
    if (below(3) == 0) digits &= detail::ones(below(5));
    if (is_heads()) digits = ~digits;
    return (digits & detail::ones(bits)) | std::uint64_t{1} << (bits - 1);
  }
  Real number(std::uint64_t digits, int binade) {
    return with_binade(detail::normalise(from_.is_signed && is_heads(), digits, 0), binade);
  }
  /// Half of them have a short significand.
  Real any_at(int binade) {
    const int bits = precision_of(from_);
    return value(code(number(significand(is_heads() ? bits : between(1, bits)), binade)));
  }

  int result_binade() {
    // What the operands can reach.
    const int reach = op_ == Op::add || op_ == Op::sub ? 1 : 2;
    const int low = std::max(lowest_binade(to_) - 2, reach * lowest_binade(from_) - 2);
    const int high = std::min(highest_binade(to_), reach * highest_binade(from_) + 1);
    if (op_ == Op::sqrt) return between(lowest_binade(from_) / 2, highest_binade(from_) / 2);
    switch (below(8)) {
      case 0: return high;
      case 1: return between(low, std::min(high, least_normal_binade(to_)));
      case 2: return std::max(low, std::min(high, least_normal_binade(to_) - below(2)));
      case 3: return between(std::max(low, -4), std::min(high, 8));
      default: return between(low, high);
    }
  }
  /// How many bits a tie of the result has there.
  [[nodiscard]] int tie_bits(int binade) const {
    return std::clamp(binade - lowest_binade(to_) + 1, 0, std::min(precision_of(to_), 62)) + 1;
  }
  /// A tie of the result, or less often one of its values.
  Real boundary() {
    const int binade = result_binade();
    const std::uint64_t tie = significand(tie_bits(binade)) | 1U;
    return number(below(4) == 0 && tie > 1 ? tie - 1 : tie, binade);
  }

  /// For the first of two factors, so that the second is in range too.
  int factor_binade(int of_product) {
    const int low = below(4) == 0 ? lowest_binade(from_) : std::min(least_normal_binade(from_), 0);
    const int high = highest_binade(from_);
    return between(std::max(low, of_product - high), std::min(high, of_product - low));
  }
  /// The product of these significands, moved to `binade`.
  OperandBits factors(std::uint64_t x, std::uint64_t y, int binade) {
    const Real a = number(x, factor_binade(binade));
    Real b = number(y, 0);
    b.exponent = binade - rough(Op::mul, a, b).exponent;
    return {code(a), code(b)};
  }
  /// Odd significands whose product has about as many bits as a tie.
  OperandBits factors_of_tie(int binade) {
    const int most = precision_of(from_);
    const int bits = std::min(tie_bits(binade) + below(2), 2 * most);
    const int first = between(std::max(1, bits - most), std::min(most, bits));
    return factors(significand(first) | 1U, significand(bits - first) | 1U, binade);
  }
  /// A y with x * y = `wanted` in the low `bits` bits. x is odd.
  static std::uint64_t cofactor(std::uint64_t x, std::uint64_t wanted, int bits) {
    std::uint64_t inverse = x;
    for (int round = 0; round < 5; ++round) inverse *= 2 - x * inverse;
    return wanted * inverse & detail::ones(bits);
  }
  std::uint64_t small_remainder() {
    const std::uint64_t size = 1 + generator_() % 4;
    return is_heads() ? size : 0 - size;
  }

  OperandBits sum() {
    const Real target = boundary();
    const int spread = precision_of(from_) + 2;
    const auto rest = [&](const Real& x) { return value(code(rough(Op::sub, target, x))); };
    Real a = any_at(target.exponent + between(-spread, spread / 2));
    Real b = rest(a);
    switch (below(5)) {
      case 0: b = value(code(rough(Op::sub, {}, a))); break;
      case 1: b = any_at(between(lowest_binade(from_), a.exponent)); break;
      case 2:
        a = value(code(target));
        b = rest(a);
        if (b.category == detail::Category::zero) b = any_at(a.exponent - below(4 * spread));
        break;
      default: a = rest(b);
    }
    if (is_heads()) std::swap(a, b);
    if (op_ == Op::sub) b.negative = !b.negative;
    return {code(a), code(b)};
  }

  OperandBits product() {
    const Real target = boundary();
    const int bits = precision_of(from_);
    if (below(3) == 0) return factors_of_tie(target.exponent);
    // The bits that rounding drops are all but a half, or all but none.
    const int dropped = 2 * bits - below(2) - tie_bits(target.exponent);
    if (dropped > 2 && dropped < bits && is_heads()) {
      const std::uint64_t x = significand(bits) | 1U;
      const std::uint64_t high = significand(bits) & ~detail::ones(dropped);
      return factors(x, high | cofactor(x, small_remainder(), dropped), target.exponent);
    }
    const Real a = any_at(factor_binade(target.exponent));
    return {code(a), code(rough(Op::div, target, a))};
  }

  OperandBits quotient() {
    Real target = boundary();
    Real b = any_at(factor_binade(0) / 2 - target.exponent / 2);
    if (is_heads()) {
      // The remainder is all but nothing.
      const std::uint64_t divisor = significand(precision_of(from_)) | 1U;
      const int bits = tie_bits(target.exponent);
      b = value(code(number(divisor, b.exponent)));
      target = number(cofactor(divisor, small_remainder(), bits) | std::uint64_t{1} << (bits - 1),
                      target.exponent);
    }
    return {code(rough(Op::mul, target, b)), code(b)};
  }

  OperandBits root() {
    Real target = boundary();
    if (below(4) == 0) target = number(significand(precision_of(from_) / 2), target.exponent);
    return {code(rough(Op::mul, target, target))};
  }

  OperandBits fused() {
    const Real target = boundary();
    const int kind = below(6);
    if (kind < 2) {
      // A tie, which an addend of any smallness tips.
      OperandBits operands = factors_of_tie(target.exponent);
      const int highest = target.exponent - precision_of(to_);
      const int lowest = kind == 0 ? highest - 3 * precision_of(from_) - 16 : lowest_binade(from_);
      operands[2] = code(any_at(between(std::max(lowest, lowest_binade(from_)), highest)));
      return operands;
    }
    if (kind < 4) {
      // The product is all but what the addend lacks of the boundary.
      const Real c = kind == 2 ? value(code(target)) : any_at(target.exponent + between(-4, 2));
      const Real lack = rough(Op::sub, target, c);
      const Real a = any_at(factor_binade(lack.exponent));
      return {code(a), code(rough(Op::div, lack, a)), code(c)};
    }
    // The addend cancels the product's high bits, or makes up the boundary.
    const int bits = precision_of(from_);
    OperandBits operands =
        factors(significand(bits), significand(bits),
                kind == 4 ? target.exponent : target.exponent + between(-bits, 2));
    Real negated = value(operands[0]);
    negated.negative = !negated.negative;
    operands[2] = code(rough(Op::fma, negated, value(operands[1]), kind == 4 ? Real{} : target));
    return operands;
  }

  OperandBits aimed() {
    switch (op_) {
      case Op::mul: return product();
      case Op::div: return quotient();
      case Op::sqrt: return root();
      case Op::fma: return fused();
      default: return sum();
    }
  }

  OperandBits noise() {
    const bool is_ordinary = is_heads();
    OperandBits operands = {};
    for (std::uint64_t& bits : operands)
      bits = is_ordinary ? code(any_at(between(-4, 4))) : generator_() & detail::used_bits(from_);
    return operands;
  }

  Op op_;
  Format from_;
  Format to_;
  std::mt19937_64 generator_;
};

}  // namespace

std::vector<Terms> edge_operands(const Operation& operation, const OperandOptions& options) {
  const auto& [op, conversion] = operation;
  if (op == Op::dot) {
    constexpr std::size_t fewest = 256;
    const std::size_t count = options.count / std::max<std::size_t>(options.length, 64);
    return dot_inputs(conversion, {options.length, std::max(count, fewest), options.seed});
  }
  const int count = operand_count(op);
  const auto specials = special_operands(conversion.from, count == 3 && options.count < 1 << 14);
  const std::vector<std::uint64_t> unused = {0};
  std::vector<OperandBits> all;
  for (const std::uint64_t a : specials) {
    for (const std::uint64_t b : count > 1 ? specials : unused) {
      for (const std::uint64_t c : count > 2 ? specials : unused) all.push_back({a, b, c});
    }
  }
  OperandDraws draws(operation, options.seed);
  for (std::size_t i = 0; i < options.count; ++i) all.push_back(draws.draw());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  std::vector<Terms> cases;
  cases.reserve(all.size());
  for (const auto& [a, b, c] : all) cases.push_back({op, {a, b, c}});
  return cases;
}

std::vector<Terms> all_operands(const Operation& operation) {
  std::vector<Terms> cases(std::size_t{1} << operand_bits(operation));
  for (std::size_t number = 0; number < cases.size(); ++number)
    cases[number] = case_at(operation, number);
  return cases;
}

}  // namespace halfulp
