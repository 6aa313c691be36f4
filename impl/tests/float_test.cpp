#include "halfulp/float.hpp"

#include <cfloat>

#include "halfulp/text.hpp"
#include "testing/catch.hpp"

using namespace halfulp;

namespace {

using E4M3 = Float<f8e4m3fn>;

template <typename T>
concept MadeFromBits = requires(T value) { E4M3::from_bits(value); };

template <typename T>
concept TakenAsBits = requires(T value) { convert({f32, f16}, value); } || requires(T value) {
  shortest_text(f16, value);
} || requires(T value) { exact_text(f16, value); };

static_assert(TakenAsBits<int> && !TakenAsBits<float> && !TakenAsBits<double>);
static_assert(convert({f32, f8e4m3fn}, 0x3f880001) == Result{0x39, {.inexact = true}});
static_assert(std::is_trivial_v<E4M3> && sizeof(E4M3) == 1 && sizeof(Float<tf32>) == 4);
static_assert(!std::is_constructible_v<E4M3, int> && !std::is_constructible_v<E4M3, float>);
static_assert(!std::is_convertible_v<E4M3, float> && MadeFromBits<int> && !MadeFromBits<float>);
static_assert(E4M3::from_value(464.0F).bits() == 0x7e && E4M3::from_value(465.0).is_nan());

template <Format F, typename Native>
void check_limits_against() {
  using Ours = std::numeric_limits<Float<F>>;
  using Theirs = std::numeric_limits<Native>;
  CHECK(std::vector{Ours::digits, Ours::digits10, Ours::max_digits10, Ours::min_exponent,
                    Ours::max_exponent, Ours::min_exponent10, Ours::max_exponent10} ==
        std::vector{Theirs::digits, Theirs::digits10, Theirs::max_digits10, Theirs::min_exponent,
                    Theirs::max_exponent, Theirs::min_exponent10, Theirs::max_exponent10});
  CHECK(std::vector{Native(Ours::min()), Native(Ours::max()), Native(Ours::lowest()),
                    Native(Ours::epsilon()), Native(Ours::denorm_min()), Native(Ours::infinity()),
                    Native(Ours::round_error())} ==
        std::vector{Theirs::min(), Theirs::max(), Theirs::lowest(), Theirs::epsilon(),
                    Theirs::denorm_min(), Theirs::infinity(), Theirs::round_error()});
}

}  // namespace

TEST_CASE("Float keeps bits and numbers apart") {
  CHECK(Float<f16>::from_bits(0x3c00).to<float>() == 1.0F);
  CHECK(Float<f16>::from_value(0x3c00).bits() == 0x7380);
  CHECK(Float<f4e2m1fn>::from_bits(0xf7).bits() == 0x07);
  CHECK(Float<bf16>::from_value(std::int64_t{0x01010001}).bits() == 0x4b81);
  CHECK(E4M3::from_value(1e9, Rounding::rne, satfinite).bits() == 0x7e);
  CHECK(E4M3::from_value(Float<f16>::from_bits(0x3c41)).bits() == 0x39);
  CHECK(E4M3::from_value(-2.5F).to<int>() == -2);
  CHECK(E4M3::from_value(-2.5F).to<std::int8_t>(Rounding::rdn) == -3);
  CHECK(E4M3::from_value(448).to<std::uint8_t>() == 255);
}

TEST_CASE("Float draws R for each position") {
  // A quarter of a step past 1 goes up only for R = 3, and this seed's draws are 1, 0, 2, 0 and 3.
  const Random random = Random::from_seed(2, 1234567);
  CHECK(E4M3::from_value(1.03125, Rounding::sra, nosat, random, 2).bits() == 0x38);
  CHECK(E4M3::from_value(1.03125, Rounding::sra, nosat, random, 4).bits() == 0x39);
  CHECK(E4M3::from_value(1.03125, Rounding::sra, nosat, Random::fixed(2, 3)).bits() == 0x39);
}

TEST_CASE("Float compares by value") {
  CHECK(E4M3::from_bits(0x00) == E4M3::from_bits(0x80));
  CHECK(E4M3::from_bits(0x7f) != E4M3::from_bits(0x7f));
  CHECK((E4M3::from_bits(0x82) < E4M3::from_bits(0x81)));
  CHECK((E4M3::from_bits(0x81) < E4M3::from_bits(0x00)));
  CHECK_FALSE((E4M3::from_bits(0x7f) > E4M3::from_bits(0x00)));
}

TEST_CASE("numeric_limits agrees with the compiler and with OCP") {
  check_limits_against<f32, float>();
  check_limits_against<f64, double>();
  using Fp8 = std::numeric_limits<E4M3>;
  CHECK((float(Fp8::max()) == 448 && float(Fp8::min()) == 0x1p-6F &&
         float(Fp8::epsilon()) == 0.125F));
  CHECK((!Fp8::has_infinity && Fp8::has_quiet_NaN && !Fp8::has_signaling_NaN &&
         Fp8::max_exponent == 9));
  using Scale = std::numeric_limits<Float<f8e8m0fnu>>;
  CHECK((double(Scale::lowest()) == 0x1p-127 && double(Scale::max()) == 0x1p127 &&
         !Scale::is_signed));
  CHECK(std::numeric_limits<Float<f16>>::signaling_NaN().bits() == 0x7c01);
}

TEST_CASE("values print exactly and at their shortest") {
  CHECK(exact_text(f32, 0x3dcccccd) == "0.100000001490116119384765625");
  CHECK(exact_text(f16, 0x0001) == "5.9604644775390625e-8");
  CHECK(exact_text(f8e8m0fnu, 0xfe) == "1.70141183460469231731687303715884105728e+38");
  CHECK(exact_text(i64, 0x8000000000000000) == "-9223372036854775808");
  CHECK(shortest_text(f32, 0x3dcccccd) == "0.1");
  CHECK(shortest_text(f16, 0x0001) == "6e-8");
  CHECK(shortest_text(f16, 0x7bff) == "65504");
  CHECK(shortest_text(bf16, 0x5015) == "1e+10");
  CHECK(shortest_text(bf16, 0x447a) == "1000");
  CHECK(shortest_text(f64, 1) == "5e-324");
  CHECK(shortest_text(f64, 0x44b52d02c7e14af6) == "1e+23");
  CHECK(shortest_text(f8e4m3fn, 0x39) == "1.1");
  CHECK(shortest_text(f8e4m3fn, 0x80) == "-0");
  CHECK(shortest_text(f8e4m3fnuz, 0x80) == "nan");
  CHECK(shortest_text(f16, 0xfc00) == "-inf");
}
