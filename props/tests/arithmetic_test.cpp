#include "laws/arithmetic.hpp"

#include <array>

#include "format/registry.hpp"
#include "generators/draw.hpp"
#include "halfulp/arithmetic.hpp"
#include "halfulp/catalogue.hpp"
#include "oracle/compute.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

void require_arithmetic_agreement(Op op, const Keys& keys, const std::vector<Operands>& buffer) {
  const std::string difference = find_arithmetic_disagreement(op, keys, buffer);
  if (!difference.empty()) fail(difference);
}

void require_kernel_agreement(const Keys& keys) {
  const Op op = draw_op();
  require_arithmetic_agreement(op, keys, draw_operand_buffer({op, keys.resolve()}));
}

void check_every_operand(Op op, const Format& format, const char* variation) {
  const Keys keys = keys_between(format, format).overridden_by(Keys::parse(variation));
  const std::string difference = find_arithmetic_disagreement(op, keys, every_operand(op, format));
  INFO(difference);
  REQUIRE(difference.empty());
}

/// An operation with aimed operands, for a law of the scalar code.
struct DrawnOperation {
  DrawnOperation(Op chosen, const Keys& stated)
      : op(chosen), keys(stated), operands(draw_operands({op, conversion})) {}

  [[nodiscard]] Result result(Op other, const Operands& others) const {
    return compute({other, conversion}, others);
  }

  [[nodiscard]] bool is_nan(std::uint64_t operand) const {
    return detail::is_nan(conversion.from, operand);
  }

  void require_same(const Result& other, const std::string& law) const {
    if (result(op, operands) != other) fail(law + ": " + show_operation(op, keys, operands));
  }

  Op op;
  Keys keys;
  Conversion conversion = keys.resolve();
  Operands operands;
};

Format draw_plain_float() { return draw_among(std::array{f16, bf16, f8e5m2, f8e4m3fn, f32, f64}); }

}  // namespace

TEST_CASE("arithmetic agrees with the oracle on any formats and policy") {
  check_holds(15'000, [] {
    const Format from = draw_format();
    const Keys keys = draw_keys(from, draw_between(0, 1) == 0 ? from : draw_format());
    const Op op = draw_op();
    require_arithmetic_agreement(op, keys, {draw_operands({op, keys.resolve()})});
  });
}

TEST_CASE("the arithmetic kernels agree with the oracle on every target") {
  check_holds(2'000, [] {
    const Format from = draw_among(std::array{f16, bf16, f8e4m3fn, f8e5m2fnuz, f8e8m0fnu, f32, i8});
    require_kernel_agreement(draw_keys(from, draw_between(0, 2) < 2 ? from : draw_format()));
  });
  check_holds(2'000, [] {
    const Format format = draw_between(0, 1) == 0 ? f16 : bf16;
    require_kernel_agreement(keys_between(format, format));
  });
}

TEST_CASE("arithmetic agrees with the oracle on all pairs of 8 bits or fewer") {
  constexpr std::array variations = {"",
                                     "round=rdn",
                                     "round=rto flush=both",
                                     "round=rna overflow=satfinite",
                                     "round=rup tininess=before flush=output",
                                     "round=src random-bits=3 seed=5",
                                     "round=rtz negative=abs"};
  if (is_reduced_run()) WARN("reduced run: only formats of fewer than 8 bits");
  std::size_t turn = 0;
  for (const NamedFormat& row : named_formats()) {
    const int width = row.format.width();
    if (row.format == decimal || width > (is_reduced_run() ? 7 : 8)) continue;
    for (const Op op : {Op::add, Op::sub, Op::mul, Op::div, Op::sqrt, Op::fma}) {
      if (width * operand_count(op) > 16) continue;
      check_every_operand(op, row.format, variations.at(turn++ % variations.size()));
    }
  }
}

TEST_CASE("square roots agree with the oracle on every f16 and bf16") {
  check_every_operand(Op::sqrt, f16, "");
  check_every_operand(Op::sqrt, bf16, "");
}

TEST_CASE("sums and products do not depend on the order of their operands") {
  check_holds(2'000, [] {
    const Format from = draw_format();
    const Op op = draw_among(std::array{Op::add, Op::mul, Op::fma});
    const DrawnOperation drawn(op, draw_keys(from, draw_format()));
    const auto [a, b, c] = drawn.operands;
    if (drawn.is_nan(a) && drawn.is_nan(b)) return;
    drawn.require_same(drawn.result(op, {b, a, c}), "swapping changed it");
  });
}

TEST_CASE("operations that are the same in exact arithmetic give the same result") {
  check_holds(2'000, [] {
    const Format from = draw_plain_float();
    const Keys keys = draw_keys(from, draw_format());
    const std::uint64_t one = oracle::convert({i8, from}, 1).result.bits;
    const std::uint64_t sign = detail::sign_bit(from);

    const DrawnOperation sum(Op::add, keys);
    const auto [a, b, unused] = sum.operands;
    sum.require_same(sum.result(Op::fma, {a, one, b}), "a + b is not a * 1 + b");
    if (!sum.is_nan(b)) sum.require_same(sum.result(Op::sub, {a, b ^ sign}), "a + b is not a - -b");

    const DrawnOperation product(Op::mul, keys);
    const std::uint64_t neutral = product.conversion.round == Rounding::rdn ? 0 : sign;
    product.require_same(product.result(Op::fma, {product.operands.a, product.operands.b, neutral}),
                         "a * b is not a * b + 0");

    DrawnOperation conversion(Op::convert, keys);
    conversion.operands = {draw_input(from, conversion.conversion.to), one};
    conversion.require_same(conversion.result(Op::mul, conversion.operands), "a is not a * 1");
    conversion.require_same(conversion.result(Op::div, conversion.operands), "a is not a / 1");
  });
}

TEST_CASE("division and square roots undo an exact product") {
  check_holds(2'000, [] {
    const Format narrow = draw_among(std::array{f16, bf16, f8e4m3fn, f32});
    const Keys keys = draw_keys(f64, narrow);
    const auto draw_positive = [&] {
      const std::uint64_t code = draw_input(narrow, narrow) % detail::max_code(narrow) + 1;
      return convert({narrow, f64}, code).bits;
    };
    const std::uint64_t a = draw_positive();
    const std::uint64_t b = draw_positive();
    const auto times = [&](std::uint64_t x) { return compute({Op::mul, {f64, f64}}, {a, x}).bits; };
    DrawnOperation drawn(Op::convert, keys);
    drawn.operands = {a, b};
    drawn.require_same(drawn.result(Op::div, {times(b), b}), "a * b / b is not a");
    drawn.require_same(drawn.result(Op::sqrt, {times(a)}), "the root of a * a is not a");
  });
}
