#include "halfulp/arithmetic.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "halfulp/calculator.hpp"
#include "halfulp/names.hpp"
#include "impl/elements.hpp"
#include "testing/catch.hpp"

using namespace halfulp;

namespace {

template <Format F = f16>
constexpr Float<F> of(double value) {
  return Float<F>::from_value(value);
}

static_assert(compute({Op::fma, {f16, f16}}, {0x520b, 0x00e9, 0x2ff6}) ==
              Result{0x3001, {.inexact = true}});
static_assert(compute({Op::div, {f16, f32}}, {0xbc00, 0}) ==
              Result{0xff800000, {.division_by_zero = true}});
static_assert(compute({Op::convert, {f32, f8e4m3fn}}, {0x3f880001}).bits == 0x39);
static_assert(compute({Op::mul, {u64, u64}}, {0xffff'ffff, 0x1'0000'0001}).bits == ~0ULL);

static_assert(of(2048) + of(1) == of(2048) && of(2048) + of(3) == of(2052));
static_assert(of(1) - of(3) * of(2) == of(-5));
static_assert((of(1) / of(3)).bits() == 0x3555);
static_assert(sqrt(of<f64>(2)).bits() == 0x3ff6a09e667f3bcd);
static_assert(fma(of(1025), of(1023), of(-65504)).is_infinite());
static_assert(fma(of(47), of(47), -(of(47) * of(47))) == of(1));
static_assert((of<f8e4m3fn>(448) + of<f8e4m3fn>(32)).is_nan());
static_assert([] {
  Float<f16> x = of(1);
  (((x += of(5)) -= of(2)) *= of(3)) /= of(8);
  return x;
}() == of(1.5));

static_assert((-of(0)).bits() == 0x8000 && (-Float<f16>::from_bits(0x7c01)).bits() == 0xfc01);
static_assert((-of<f8e4m3fnuz>(0)).bits() == 0 && (-Float<f8e4m3fnuz>::from_bits(0x80)).is_nan());
static_assert(-of<f8e4m3fnuz>(2) == of<f8e4m3fnuz>(-2) && -of<tf32>(2) == of<tf32>(-2));

template <typename A, typename B>
concept Multiplies = requires(A a, B b) { (a * b); };
template <typename A>
concept Negates = requires(A a) { -a; };
static_assert(Multiplies<Float<f16>, Float<f16>> && !Multiplies<Float<f16>, float> &&
              !Multiplies<Float<f16>, Float<bf16>>);
static_assert(Negates<Float<f16>> && !Negates<Float<f8e8m0fnu>>);

/// Computes in pieces of an odd length, from odd addresses, into a buffer of its own or over `a`.
void check_pieces(const Operation& operation, bool in_place) {
  constexpr std::size_t count = 2500;
  constexpr std::size_t piece = 1111;
  const std::size_t in_size = operation.conversion.from.element_size();
  const std::size_t out_size = operation.conversion.to.element_size();
  std::mt19937 generator;
  std::vector<std::uint8_t> noise(3 * count * in_size + 1);
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(generator());
  const auto operand = [&](int which, std::size_t i) -> const std::uint8_t* {
    if (which >= operand_count(operation.op)) return nullptr;
    return noise.data() + 1 + (static_cast<std::size_t>(which) * count + i) * in_size;
  };
  const auto bits = [&](int which, std::size_t i) {
    return operand(which, i) == nullptr ? 0 : load_element(operand(which, i), in_size, 0);
  };
  const Calculator calculator(operation);
  std::size_t wrong = 0;
  for (std::size_t first = 0; first < count; first += piece) {
    const std::size_t n = std::min(piece, count - first);
    std::vector<std::uint8_t> a(operand(0, first), operand(0, first + n));
    std::vector<std::uint8_t> apart(n * out_size + 2, 0xa5);
    std::uint8_t* const out = in_place ? a.data() : apart.data() + 1;
    calculator.compute(a.data(), operand(1, first), operand(2, first), out, n, first);
    for (std::size_t i = first; i < first + n; ++i) {
      const Result expected = compute(operation, {bits(0, i), bits(1, i), bits(2, i)}, i);
      if (load_element(out, out_size, i - first) != expected.bits) ++wrong;
    }
    CHECK((apart.front() == 0xa5 && apart.back() == 0xa5));
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("a calculator takes any length and alignment, in pieces and in place") {
  for (const char* keys : {"from=f16 to=f16", "from=bf16 to=bf16", "from=f16 to=f8e5m2",
                           "from=f8e4m3fn to=f8e4m3fn round=src random-bits=5 seed=1",
                           "from=f32 to=bf16 round=sra random-bits=9 seed=2",
                           "from=f64 to=f64 round=srb random-bits=3 seed=3"}) {
    for (const Op op : {Op::convert, Op::add, Op::div, Op::sqrt, Op::fma}) {
      CAPTURE(keys, op);
      check_pieces({op, parse_conversion(keys)}, false);
      check_pieces({op, parse_conversion(keys)}, true);
    }
  }
  Calculator({Op::fma, {f16, f16}}).compute(nullptr, nullptr, nullptr, nullptr, 0);
}

TEST_CASE("a calculator refuses what it cannot do") {
  const auto error_for = [](const Operation& operation) {
    return testing::error_of([&] { static_cast<void>(Calculator(operation)); });
  };
  CHECK_CONTAINS(error_for({Op::dot, {f16, f32}}), "op=dot");
  CHECK_CONTAINS(error_for({Op::add, {decimal, f32}}), "from=decimal");
  CHECK_CONTAINS(error_for({Op::add, {f16, f16, Rounding::sra}}), "random-bits");
}
