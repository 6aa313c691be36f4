#include <array>
#include <fstream>
#include <map>
#include <string>

#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "oracle/compute.hpp"
#include "testing/catch.hpp"

using namespace halfulp;

namespace {

/// In the order of TestFloat's bits.
std::uint64_t flag_bits(const Flags& flags) {
  return (flags.inexact ? 1U : 0U) | (flags.underflow ? 2U : 0U) | (flags.overflow ? 4U : 0U) |
         (flags.division_by_zero ? 8U : 0U) | (flags.invalid ? 16U : 0U);
}

/// From a name such as f16_mulAdd.rminMag.
Operation testfloat_operation(const std::string& name) {
  const std::map<std::string, Op> ops = {{"add", Op::add}, {"sub", Op::sub},   {"mul", Op::mul},
                                         {"div", Op::div}, {"sqrt", Op::sqrt}, {"mulAdd", Op::fma}};
  const std::map<std::string, Rounding> modes = {
      {"rnear_even", Rounding::rne}, {"rnear_maxMag", Rounding::rna}, {"rminMag", Rounding::rtz},
      {"rmin", Rounding::rdn},       {"rmax", Rounding::rup},         {"rodd", Rounding::rto}};
  const std::size_t bar = name.find('_');
  const std::size_t dot = name.find('.');
  const Format format = parse_format(name.substr(0, bar));
  return {ops.at(name.substr(bar + 1, dot - bar - 1)),
          {format, format, modes.at(name.substr(dot + 1))}};
}

/// Returns the number of lines.
int check_testfloat_file(const std::filesystem::path& path) {
  const Operation operation = testfloat_operation(path.stem().string());
  const Format& format = operation.conversion.to;
  const int count = operand_count(operation.op);
  std::ifstream file(path);
  int line = 0;
  for (Operands operands; file >> std::hex >> operands.a;) {
    if (count > 1) file >> operands.b;
    if (count > 2) file >> operands.c;
    std::uint64_t bits = 0;
    std::uint64_t flags = 0;
    file >> bits >> flags;
    ++line;
    const Result result = oracle::compute(operation, operands).result;
    const bool both_nan = detail::is_nan(format, bits) && detail::is_nan(format, result.bits);
    if (!file || (result.bits != bits && !both_nan) || flag_bits(result.flags) != flags) {
      FAIL(path.string() << ':' << line << " differs");
    }
  }
  CHECK(file.eof());
  return line;
}

}  // namespace

TEST_CASE("arithmetic gives results that were worked out by hand") {
  struct Example {
    const char* keys;
    Op op;
    Operands operands;
    std::uint64_t bits;
    std::uint64_t flags;
  };
  const char* const half = "from=f16 to=f16";
  const auto examples = std::to_array<Example>({
      // This is 0.50005 of a step over 0x3000. Rounding to f32 first would make it a tie.
      {half, Op::fma, {0x520b, 0x00e9, 0x2ff6}, 0x3001, 0x01},
      {half, Op::div, {0x3c00, 0x4200}, 0x3555, 0x01},
      {half, Op::mul, {0x0001, 0x3800}, 0x0000, 0x03},
      {half, Op::add, {0x7bff, 0x4c00}, 0x7c00, 0x05},
      {"from=f16 to=f32", Op::mul, {0x3c01, 0x3c01}, 0x3f804008, 0},
      {"from=f64 to=f64", Op::sqrt, {0x4000000000000000}, 0x3ff6a09e667f3bcd, 0x01},
      // The sign of zero.
      {half, Op::sub, {0x3c00, 0x3c00}, 0x0000, 0},
      {half, Op::add, {0x8000, 0x8000}, 0x8000, 0},
      {half, Op::sqrt, {0x8000}, 0x8000, 0},
      {"from=f16 to=f16 round=rdn", Op::sub, {0x3c00, 0x3c00}, 0x8000, 0},
      {"from=f8e4m3fnuz to=f8e4m3fnuz round=rdn", Op::sub, {0x40, 0x40}, 0x00, 0},
      // NaN.
      {half, Op::sub, {0x7c00, 0x7c00}, 0x7e00, 0x10},
      {half, Op::sqrt, {0xbc00}, 0x7e00, 0x10},
      {half, Op::div, {0x0000, 0x8000}, 0x7e00, 0x10},
      {half, Op::sub, {0x3c00, 0xfe05}, 0xfe05, 0},
      {half, Op::mul, {0x7e01, 0xfc02}, 0x7e01, 0x10},
      {half, Op::add, {0xfc02, 0x7e01}, 0xfe02, 0x10},
      {half, Op::fma, {0x0000, 0x7c00, 0x7e03}, 0x7e03, 0x10},
      {half, Op::add, {0x3c00, 0x3c00, 0x7c01}, 0x4000, 0},
      // Division by zero gives an infinity, which follows the policy.
      {half, Op::div, {0x3c00, 0x8000}, 0xfc00, 0x08},
      {half, Op::div, {0x7c00, 0x0000}, 0x7c00, 0},
      {"from=f16 to=f16 overflow=satfinite", Op::div, {0x3c00, 0x0000}, 0x7bff, 0x09},
      {"from=f8e4m3fn to=f8e4m3fn", Op::div, {0x38, 0x00}, 0x7f, 0x18},
      {"from=f16 to=f16 flush=input", Op::div, {0x3c00, 0x0001}, 0x7c00, 0x08},
      // Just under the least normal, and rounded up to it.
      {half, Op::mul, {0x03ff, 0x3c01}, 0x0400, 0x01},
      {"from=f16 to=f16 tininess=before", Op::mul, {0x03ff, 0x3c01}, 0x0400, 0x03},
      // Integers are rounded by the mode, and clamped.
      {"from=i8 to=i8", Op::div, {7, 2}, 4, 0x01},
      {"from=u8 to=u8", Op::sub, {1, 2}, 0, 0x10},
      {"from=u64 to=u64 round=rtz", Op::sqrt, {~std::uint64_t{0}}, 0xffffffff, 0x01},
      // The terms are 65,000 binades apart.
      {"from=custom:e=16,m=3 to=custom:e=16,m=3 round=rtz", Op::sub, {0x7fff0, 1}, 0x7ffef, 0x01},
      // The root of 2 is 1.6a09e667f3bcc908b2fb... in hex, so R decides at its 64th bit.
      {"from=i8 to=i8 round=sra random-bits=64 random=0x95f619980c4336f7", Op::sqrt, {2}, 1, 0x01},
      {"from=i8 to=i8 round=sra random-bits=64 random=0x95f619980c4336f8", Op::sqrt, {2}, 2, 0x01},
  });
  for (const Example& example : examples) {
    CAPTURE(example.keys, example.op, example.operands.a, example.operands.b);
    const Result result =
        oracle::compute({example.op, parse_conversion(example.keys)}, example.operands).result;
    CHECK(result.bits == example.bits);
    CHECK(flag_bits(result.flags) == example.flags);
  }
}

TEST_CASE("a dot product is refused where there are only single operands") {
  CHECK_CONTAINS(testing::error_of([] { oracle::compute({Op::dot, {f16, f32}}, {}); }), "lists");
}

TEST_CASE("arithmetic matches every line of TestFloat's, flags included") {
  const auto data = testing::extra_data();
  if (!data) return;
  int lines = 0;
  for (const auto& entry : std::filesystem::directory_iterator(*data / "testfloat-arithmetic")) {
    if (entry.path().stem().has_extension()) lines += check_testfloat_file(entry.path());
  }
  CHECK(lines > 30'000);
}
