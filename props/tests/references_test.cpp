// The oracle, checked against references that share nothing with it.

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "laws/arithmetic.hpp"
#include "oracle/compute.hpp"
#include "tests/check_holds.hpp"
#include "tests/real.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

Format draw_ieee_format() {
  Format format = draw_float_format();
  format = {.exponent_bits = std::max(format.exponent_bits, 2),
            .mantissa_bits = std::clamp(format.mantissa_bits, 1, 47),
            .bias = format.bias};
  return draw_between(0, 4) == 4 ? f64 : format;
}

/// Takes a number that MPFR has rounded to the format's precision into its range, as MPFR's manual
/// says to. Returns whether the whole was inexact.
bool fit_range(Real& x, int direction, const Format& to, mpfr_rnd_t mode) {
  const mpfr_exp_t emin = mpfr_get_emin();
  const mpfr_exp_t emax = mpfr_get_emax();
  mpfr_set_emin(2 - to.bias - to.mantissa_bits);
  mpfr_set_emax((1 << to.exponent_bits) - 1 - to.bias);
  direction = mpfr_subnormalize(x.get(), mpfr_check_range(x.get(), direction, mode), mode);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  return direction != 0;
}

std::pair<const char*, mpfr_rnd_t> draw_mpfr_mode() {
  const std::array<std::pair<const char*, mpfr_rnd_t>, 5> modes = {{{"rne", MPFR_RNDN},
                                                                    {"rtz", MPFR_RNDZ},
                                                                    {"raz", MPFR_RNDA},
                                                                    {"rup", MPFR_RNDU},
                                                                    {"rdn", MPFR_RNDD}}};
  return draw_among(modes);
}

/// `theirs` has been rounded to the precision of `to`, with no limits on its exponent. Returns ""
/// or how `result` differs from it, leaving out the flags that rounding does not raise.
std::string difference_from_mpfr(const Result& result, Real& theirs, int direction,
                                 const Format& to, mpfr_rnd_t mode) {
  const bool tiny = mpfr_underflow_p() != 0 ||
                    (mpfr_regular_p(theirs.get()) && mpfr_get_exp(theirs.get()) < 2 - to.bias);
  const bool inexact = fit_range(theirs, direction, to, mode);
  const Flags flags = {inexact, tiny && inexact, mpfr_overflow_p() != 0, result.flags.invalid,
                       result.flags.division_by_zero};
  Real ours(64);
  ours.set_bits(to, result.bits);
  if (!ours.is_same_as(theirs)) return "MPFR gives another value";
  return result.flags == flags ? "" : "MPFR raises other flags";
}

void require_mpfr_agrees(const Format& from) {
  const auto [name, mode] = draw_mpfr_mode();
  const Format to = draw_ieee_format();
  Case drawn{keys_between(from, to)};
  drawn.keys.set("round", name);

  Real theirs(to.mantissa_bits + 1);
  int direction = 0;
  mpfr_clear_flags();
  if (from == decimal) {
    drawn.text = draw_text(to);
    direction = mpfr_strtofr(theirs.get(), drawn.text.c_str(), nullptr, 0, mode);
  } else if (drawn.bits = draw_input(from, to); from == i64) {
    direction = mpfr_set_sj(theirs.get(), std::bit_cast<std::int64_t>(drawn.bits), mode);
  } else {
    Real input(64);
    input.set_bits(from, drawn.bits);
    direction = mpfr_set(theirs.get(), input.get(), mode);
  }
  const Result result = ask_oracle(drawn.keys.resolve(), drawn.request()).result;
  const std::string difference = difference_from_mpfr(result, theirs, direction, to, mode);
  if (!difference.empty()) fail(drawn, "oracle", difference);
}

int compute_by_mpfr(Op op, mpfr_ptr out, mpfr_ptr a, mpfr_ptr b, mpfr_ptr c, mpfr_rnd_t mode) {
  switch (op) {
    case Op::add: return mpfr_add(out, a, b, mode);
    case Op::sub: return mpfr_sub(out, a, b, mode);
    case Op::mul: return mpfr_mul(out, a, b, mode);
    case Op::div: return mpfr_div(out, a, b, mode);
    case Op::sqrt: return mpfr_sqrt(out, a, mode);
    default: return mpfr_fma(out, a, b, c, mode);
  }
}

void require_mpfr_computes_alike() {
  const auto [name, mode] = draw_mpfr_mode();
  const Format from = draw_ieee_format();
  const Format to = draw_between(0, 1) == 0 ? from : draw_ieee_format();
  Keys keys = keys_between(from, to);
  keys.set("round", name);
  const Operation operation = {draw_op(), keys.resolve()};
  const Operands operands = draw_operands(operation);

  Real a(64);
  Real b(64);
  Real c(64);
  a.set_bits(from, operands.a);
  b.set_bits(from, operands.b);
  c.set_bits(from, operands.c);
  const int count = operand_count(operation.op);
  const bool takes_nan = mpfr_nan_p(a.get()) != 0 || (count > 1 && mpfr_nan_p(b.get()) != 0) ||
                         (count > 2 && mpfr_nan_p(c.get()) != 0);
  Real theirs(to.mantissa_bits + 1);
  mpfr_clear_flags();
  const int direction =
      compute_by_mpfr(operation.op, theirs.get(), a.get(), b.get(), c.get(), mode);

  const Result result = oracle::compute(operation, operands).result;
  // MPFR has no signalling NaNs, and raises its NaN flag for quiet ones.
  const bool raises_alike = result.flags.division_by_zero == (mpfr_divby0_p() != 0) &&
                            (takes_nan || result.flags.invalid == (mpfr_nanflag_p() != 0));
  const std::string difference = raises_alike
                                     ? difference_from_mpfr(result, theirs, direction, to, mode)
                                     : "MPFR differs on invalid or on division by zero";
  if (!difference.empty())
    fail(difference + " for " + show_operation(operation.op, keys, operands));
}

#if defined(__x86_64__)
__attribute__((target("f16c"))) std::array<std::uint16_t, 4> narrow_by_f16c(std::uint32_t bits) {
  const auto x = std::bit_cast<float>(bits);
  return {_cvtss_sh(x, _MM_FROUND_TO_NEAREST_INT), _cvtss_sh(x, _MM_FROUND_TO_ZERO),
          _cvtss_sh(x, _MM_FROUND_TO_POS_INF), _cvtss_sh(x, _MM_FROUND_TO_NEG_INF)};
}

__attribute__((target("f16c"))) std::uint32_t widen_by_f16c(std::uint16_t bits) {
  return std::bit_cast<std::uint32_t>(_cvtsh_ss(bits));
}

/// Each f16 code both ways, with the f32 values at and beside it and the tie above it.
std::string find_f16c_difference() {
  constexpr std::array modes = {Rounding::rne, Rounding::rtz, Rounding::rup, Rounding::rdn};
  for (std::uint32_t code = 0; code <= 0xffff; code += is_reduced_run() ? 7U : 1U) {
    const std::uint32_t wide = widen_by_f16c(static_cast<std::uint16_t>(code));
    if (oracle::convert({f16, f32}, code).result.bits != wide)
      return fmt::format("f16 {:#x}", code);
    const auto next = std::bit_cast<float>(widen_by_f16c(static_cast<std::uint16_t>(code + 1)));
    const std::uint32_t tie =
        (code & 0x7c00) == 0 ? std::bit_cast<std::uint32_t>((std::bit_cast<float>(wide) + next) / 2)
                             : wide + 0x1000;
    for (const std::uint32_t input :
         {wide - 1, wide, wide + 1, tie - 1, tie, tie + 1, code << 16}) {
      const auto theirs = narrow_by_f16c(input);
      for (std::size_t i = 0; i < modes.size(); ++i) {
        if (oracle::convert({f32, f16, modes.at(i)}, input).result.bits != theirs.at(i))
          return fmt::format("f32 {:#x} in mode {}", input, i);
      }
    }
  }
  return "";
}
#endif

}  // namespace

TEST_CASE("the oracle agrees with MPFR between random IEEE formats") {
  check_holds(40'000,
              [] { require_mpfr_agrees(draw_between(0, 9) == 9 ? i64 : draw_ieee_format()); });
}

TEST_CASE("the oracle's arithmetic agrees with MPFR in random IEEE formats") {
  check_holds(20'000, require_mpfr_computes_alike);
}

TEST_CASE("the oracle reads text as MPFR does") {
  check_holds(6'000, [] { require_mpfr_agrees(decimal); });
}

TEST_CASE("the oracle agrees with F16C down to NaN payloads") {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) {
    const std::string difference = find_f16c_difference();
    INFO(difference);
    CHECK(difference.empty());
    return;
  }
#endif
  testing::skip("this CPU has no F16C");
}
