// No result may depend on the host's floating-point state, or on how the caller was compiled.

#include <bit>
#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "laws/agreement.hpp"
#include "laws/arithmetic.hpp"
#include "laws/blocks.hpp"
#include "tests/check_holds.hpp"
#include "tests/fast_math_caller.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

class HostState {
 public:
  HostState(int rounding, bool flush) {
    std::fegetenv(&saved_);
    std::fesetround(rounding);
    if (!flush) return;
#if defined(__x86_64__)
    constexpr unsigned flush_to_zero_and_denormals_are_zero = 0x8040;
    _mm_setcsr(_mm_getcsr() | flush_to_zero_and_denormals_are_zero);
#elif defined(__aarch64__)
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    asm volatile("msr fpcr, %0" : : "r"(control | (1U << 24)));
#endif
  }
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;
  ~HostState() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

constexpr std::array host_roundings = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

}  // namespace

TEST_CASE("the host state that these tests set does change float arithmetic") {
  const volatile float least = 0x1p-149F;
  const auto sum_under = [&](int rounding, bool flush) {
    const HostState state(rounding, flush);
    const volatile float sum = 1 + least;
    return float{sum};
  };
  CHECK(sum_under(FE_UPWARD, false) > 1);
  CHECK(sum_under(FE_UPWARD, true) == 1);
}

TEST_CASE("results do not change with the host's rounding mode or FTZ and DAZ") {
  check_holds(10'000, [] {
    const int kind = draw_between(0, 3);
    const Format from = kind == 3 ? decimal : draw_format();
    const Case drawn = draw_case(kind == 0 ? f32 : from, kind == 1 ? f32 : draw_format());
    const Conversion conversion = drawn.keys.resolve();
    const Result expected = ask_oracle(conversion, drawn.request()).result;
    const HostState state(draw_among(host_roundings), draw_between(0, 1) == 1);
    require(ask_oracle(conversion, drawn.request()).result == expected, drawn,
            "the oracle follows the host's state");
    for (const Engine& engine : production_engines(conversion)) require_agreement(drawn, engine);
  });
}

TEST_CASE("the paths that could use the float unit ignore the host's state on every target") {
  std::vector<std::uint64_t> floats;
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 0x7f000) floats.push_back(bits);
  for (const int rounding : host_roundings) {
    const HostState state(rounding, rounding != FE_UPWARD);
    std::string differences = find_disagreement_on_every_code(f16, f32, {""}) +
                              find_disagreement_on_every_code(f8e4m3fn, f64, {""});
    for (const char* keys : {"to=f16", "to=f16 round=rup", "to=f16 round=rdn", "to=f16 round=rtz",
                             "to=f16 round=raz", "to=f16 round=rto", "to=bf16", "to=f64"}) {
      differences +=
          find_disagreement(Keys::parse(keys).overridden_by(Keys::parse("from=f32")), floats);
    }
    INFO(differences);
    CHECK(differences.empty());
  }
}

TEST_CASE("arithmetic neither follows nor changes the host's floating-point state") {
  check_holds(1'000, [] {
    const Format format = draw_among(std::array{bf16, f16, f8e5m2, f32});
    const Keys keys =
        draw_between(0, 1) == 0 ? keys_between(format, format) : draw_keys(format, format);
    const Op op = draw_op();
    const std::vector<Operands> buffer = draw_operand_buffer({op, keys.resolve()});
    const int rounding = draw_among(host_roundings);
    const HostState state(rounding, draw_between(0, 1) == 1);
    std::feclearexcept(FE_ALL_EXCEPT);
    const std::string difference = find_arithmetic_disagreement(op, keys, buffer);
    if (!difference.empty()) fail(difference);
    if (std::fetestexcept(FE_ALL_EXCEPT) != 0) fail("a flag of the host was raised");
  });
}

TEST_CASE("blocks do not change with the host's rounding mode or FTZ and DAZ") {
  check_holds(500, [] {
    const BlockCase drawn = draw_block_case(12);
    const Quantization& quantization = drawn.request.quantization;
    const Blocks blocks = draw_blocks(quantization);
    const HostState state(draw_among(host_roundings), true);
    require_block_agreement(drawn);
    require_value_agreement(quantization, blocks,
                            blocks.scales.size() * quantization.format.block_size);
  });
}

TEST_CASE("results do not change when the caller compiles with -ffast-math") {
  check_holds(10'000, [] {
    const Format from = draw_format();
    const Case drawn = draw_case(from, draw_format());
    const std::uint64_t bits = draw_input(f32, bf16);
    // Linking with -ffast-math also turns flushing on.
    const HostState state(FE_TONEAREST, true);
    require(convert_under_fast_math(drawn.keys.resolve(), drawn.bits) ==
                ask_oracle(drawn.keys.resolve(), drawn.request()).result,
            drawn, "-ffast-math changed it");
    const std::uint16_t narrow =
        float_to_bf16_under_fast_math(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    const auto wide = std::bit_cast<std::uint32_t>(bf16_to_float_under_fast_math(narrow));
    require(narrow == oracle::convert({f32, bf16}, bits).result.bits &&
                wide == std::uint32_t{narrow} << 16,
            {keys_between(f32, bf16), bits}, "-ffast-math changed Float");
  });
}
