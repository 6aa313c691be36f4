#pragma once

// A value type for any float format: halfulp::Float<halfulp::f8e4m3fn>.

#include <compare>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "halfulp/scalar.hpp"

namespace halfulp {

template <Format F>
class Float;

namespace detail {

template <std::size_t size>
using Unsigned = std::conditional_t<
    size == 1, std::uint8_t,
    std::conditional_t<size == 2, std::uint16_t,
                       std::conditional_t<size == 4, std::uint32_t, std::uint64_t>>>;

/// The format of a C++ type. It is left undefined for those that halfulp cannot convert exactly.
template <typename T>
struct FormatOf;
template <>
struct FormatOf<float> {
  static constexpr Format value = f32;
};
template <>
struct FormatOf<double> {
  static constexpr Format value = f64;
};
template <typename T>
  requires(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8)
struct FormatOf<T> {
  static constexpr Format value =
      std::is_signed_v<T> ? signed_integer(8 * sizeof(T)) : unsigned_integer(8 * sizeof(T));
};
template <Format F>
struct FormatOf<Float<F>> {
  static constexpr Format value = F;
};

template <typename T>
concept Number = requires { FormatOf<T>::value; };

template <Number To, Number From>
HALFULP_INLINE To convert_number(From value, Rounding round, Policy policy, Random random,
                                 std::uint64_t index) {
  // Local copies, because device code cannot refer to the host's constants.
  constexpr Format from = FormatOf<From>::value;
  constexpr Format to = FormatOf<To>::value;
  const auto bits = __builtin_bit_cast(Unsigned<sizeof(From)>, value);
  const Result result = convert({from, to, round, policy, random}, bits, index);
  return __builtin_bit_cast(To, static_cast<Unsigned<sizeof(To)>>(result.bits));
}

/// floor(log10(significand * 2^exponent)), for a significand in [1, 2).
constexpr int floor_log10(int exponent, long double significand = 1) {
  int decades = 0;
  for (; exponent > 0; --exponent) {
    significand *= 2;
    if (significand >= 10) significand /= 10, ++decades;
  }
  for (; exponent < 0; ++exponent) {
    significand /= 2;
    if (significand < 1) significand *= 10, --decades;
  }
  return decades;
}

}  // namespace detail

/// A number in format F, laid out as one buffer element. It has no converting constructor: a bit
/// pattern and a number go in by different names, so neither can be taken for the other.
template <Format F>
class Float {
  static_assert(F.kind == FormatKind::floating, "Float needs a floating-point format");

 public:
  using Bits = detail::Unsigned<F.element_size()>;
  static constexpr Format format = F;

  /// Leaves the value uninitialised, as float does; `Float{}` has every bit clear.
  Float() = default;

  /// Takes only integers, so that a number cannot be cut to a bit pattern on the way in.
  template <typename Integer>
    requires(std::is_integral_v<Integer>)
  [[nodiscard]] static HALFULP_INLINE Float from_bits(Integer bits) {
    constexpr std::uint64_t used = detail::used_bits(F);
    Float made{};
    made.bits_ = static_cast<Bits>(static_cast<std::uint64_t>(bits) & used);
    return made;
  }

  /// Rounds a float, a double, an integer or another Float, once. A stochastic mode needs `random`,
  /// and a seed draws R for the position `index`.
  template <detail::Number T>
  [[nodiscard]] static HALFULP_INLINE Float from_value(T value, Rounding round = Rounding::rne,
                                                       Policy policy = {}, Random random = {},
                                                       std::uint64_t index = 0) {
    return detail::convert_number<Float>(value, round, policy, random, index);
  }

  [[nodiscard]] HALFULP_INLINE Bits bits() const { return bits_; }

  /// Rounds to a float, a double, an integer or another Float, once. Unlike a cast, it takes
  /// integers to the nearest too, unless `round` is rtz.
  template <detail::Number T>
  [[nodiscard]] HALFULP_INLINE T to(Rounding round = Rounding::rne, Policy policy = {},
                                    Random random = {}, std::uint64_t index = 0) const {
    return detail::convert_number<T>(*this, round, policy, random, index);
  }

  HALFULP_INLINE explicit operator float() const { return to<float>(); }
  HALFULP_INLINE explicit operator double() const { return to<double>(); }

  [[nodiscard]] HALFULP_INLINE bool is_nan() const {
    constexpr Format local = F;
    return detail::is_nan(local, bits_);
  }

  [[nodiscard]] HALFULP_INLINE bool is_infinite() const {
    constexpr Format local = F;
    return detail::is_infinite(local, bits_);
  }

  /// By value, as in IEEE 754: -0 equals +0, and a NaN equals nothing.
  friend HALFULP_INLINE bool operator==(Float a, Float b) {
    return !a.is_nan() && !b.is_nan() && a.rank() == b.rank();
  }

  // Spelt out, because nvcc's device code cannot use std::partial_ordering.
  friend HALFULP_INLINE bool operator<(Float a, Float b) {
    return !a.is_nan() && !b.is_nan() && a.rank() < b.rank();
  }
  friend HALFULP_INLINE bool operator>(Float a, Float b) { return b < a; }
  friend HALFULP_INLINE bool operator<=(Float a, Float b) { return a < b || a == b; }
  friend HALFULP_INLINE bool operator>=(Float a, Float b) { return b <= a; }

  friend constexpr std::partial_ordering operator<=>(Float a, Float b) {
    if (a.is_nan() || b.is_nan()) return std::partial_ordering::unordered;
    return a.rank() <=> b.rank();
  }

 private:
  /// Rises with the value.
  [[nodiscard]] HALFULP_INLINE std::uint64_t rank() const {
    constexpr Format local = F;
    return detail::rank_of(local, bits_);
  }

  Bits bits_;
};

}  // namespace halfulp

/// Where the format lacks a value, its function gives what converting that value would.
template <halfulp::Format F>
class std::numeric_limits<halfulp::Float<F>> {  // NOLINT(bugprone-std-namespace-modification)
  using Float = halfulp::Float<F>;

  /// Bits are worked out at compile time, because device code cannot refer to F.
  template <std::uint64_t bits>
  static HALFULP_CONSTEXPR Float constant() {
    return Float::from_bits(bits);
  }

  static HALFULP_CONSTEXPR std::uint64_t from_code(std::uint64_t code, bool negative = false) {
    constexpr halfulp::Format local = F;
    return halfulp::detail::pack_code(local, negative, code);
  }

  static HALFULP_CONSTEXPR std::uint64_t power_of_two(int exponent) {
    constexpr halfulp::Conversion upward{F, F, halfulp::Rounding::rup, halfulp::satfinite};
    return halfulp::detail::pack(upward, 0, halfulp::detail::normalise(false, 1, exponent)).bits;
  }

  static constexpr std::uint64_t max_code = halfulp::detail::max_code(F);
  static constexpr std::uint64_t least_bits =
      halfulp::detail::pack_code(F, false, F.has_zero ? 1 : 0);
  static constexpr std::uint64_t infinity_bits = halfulp::detail::pack_beyond(F, false);
  static constexpr std::uint64_t quiet_bits = halfulp::detail::pack_nan(F, false);
  static constexpr std::uint64_t signalling_bits =
      halfulp::detail::pack_code(F, false, halfulp::detail::top_code(F) + 1);
  static constexpr halfulp::detail::Unpacked largest =
      halfulp::detail::unpack(F, halfulp::detail::max_code(F) << F.padding_bits, {});

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = F.is_signed;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = F.has_infinity;
  static constexpr bool has_quiet_NaN = halfulp::detail::has_nan(F);
  static constexpr bool has_signaling_NaN =
      F.nan == halfulp::NanEncoding::ieee && F.mantissa_bits > 1;
  static constexpr std::float_denorm_style has_denorm =
      F.has_zero && F.mantissa_bits > 0 ? std::denorm_present : std::denorm_absent;
  static constexpr bool has_denorm_loss = false;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr bool is_iec559 = F == halfulp::f16 || F == halfulp::f32 || F == halfulp::f64;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr int radix = 2;
  static constexpr int digits = F.mantissa_bits + 1;
  static constexpr int digits10 = halfulp::detail::floor_log10(digits - 1);
  static constexpr int max_digits10 = halfulp::detail::floor_log10(digits) + 2;
  static constexpr int min_exponent = halfulp::detail::min_exponent(F) + 1;
  static constexpr int min_exponent10 = -halfulp::detail::floor_log10(1 - min_exponent);
  static constexpr int max_exponent = largest.exponent + 1;
  static constexpr int max_exponent10 = halfulp::detail::floor_log10(
      largest.exponent, static_cast<long double>(largest.significand.whole) / 0x1p63L);
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;

  static HALFULP_CONSTEXPR Float min() noexcept {
    return constant<power_of_two(min_exponent - 1)>();
  }
  static HALFULP_CONSTEXPR Float max() noexcept { return constant<from_code(max_code)>(); }
  static HALFULP_CONSTEXPR Float lowest() noexcept {
    return constant<is_signed ? from_code(max_code, true) : from_code(0)>();
  }
  static HALFULP_CONSTEXPR Float epsilon() noexcept { return constant<power_of_two(1 - digits)>(); }
  static HALFULP_CONSTEXPR Float round_error() noexcept { return constant<power_of_two(-1)>(); }
  static HALFULP_CONSTEXPR Float denorm_min() noexcept { return constant<least_bits>(); }
  static HALFULP_CONSTEXPR Float infinity() noexcept { return constant<infinity_bits>(); }
  static HALFULP_CONSTEXPR Float quiet_NaN() noexcept { return constant<quiet_bits>(); }
  static HALFULP_CONSTEXPR Float signaling_NaN() noexcept {
    return constant<has_signaling_NaN ? signalling_bits : quiet_bits>();
  }
};
