// The catalogue's rows are shared by the oracle and impl, so they are pinned here with literals.

#include <bit>
#include <cmath>

#include "format/registry.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/convert.hpp"
#include "oracle/text.hpp"
#include "testing/catch.hpp"

using namespace halfulp;
using oracle::Precision;

namespace {

double value_of(const Format& format, std::uint64_t bits) {
  return std::bit_cast<double>(oracle::convert({format, f64}, bits).result.bits);
}

struct Row {
  Format format;
  std::uint64_t max_bits;
  double max;
  double least;
  std::uint64_t infinity;  // 0 where there is none, as for the next two.
  std::uint64_t first_nan;
  std::uint64_t negative_zero;
};

const std::vector<Row> rows = {
    {f64, 0x7fefffffffffffff, 1.7976931348623157e308, 5e-324, 0x7ff0000000000000,
     0x7ff0000000000001, 0x8000000000000000},
    {f32, 0x7f7fffff, 0x1.fffffep127, 0x1p-149, 0x7f800000, 0x7f800001, 0x80000000},
    {tf32, 0x7f7fe000, 0x1.ffcp127, 0x1p-136, 0x7f800000, 0x7f802000, 0x80000000},
    {f16, 0x7bff, 65504, 0x1p-24, 0x7c00, 0x7c01, 0x8000},
    {bf16, 0x7f7f, 0x1.fep127, 0x1p-133, 0x7f80, 0x7f81, 0x8000},
    {f8e5m2, 0x7b, 57344, 0x1p-16, 0x7c, 0x7d, 0x80},
    {f8e4m3fn, 0x7e, 448, 0x1p-9, 0, 0x7f, 0x80},
    {f8e4m3, 0x77, 240, 0x1p-9, 0x78, 0x79, 0x80},
    {f8e3m4, 0x6f, 15.5, 0x1p-6, 0x70, 0x71, 0x80},
    {f8e4m3fnuz, 0x7f, 240, 0x1p-10, 0, 0x80, 0},
    {f8e5m2fnuz, 0x7f, 57344, 0x1p-17, 0, 0x80, 0},
    {f8e4m3b11fnuz, 0x7f, 30, 0x1p-13, 0, 0x80, 0},
    {f6e3m2fn, 0x1f, 28, 0x1p-4, 0, 0, 0x20},
    {f6e2m3fn, 0x1f, 7.5, 0x1p-3, 0, 0, 0x20},
    {f4e2m1fn, 0x7, 6, 0.5, 0, 0, 0x8},
    {f8e8m0fnu, 0xfe, 0x1p127, 0x1p-127, 0, 0xff, 0},
    {ue4m3, 0x7e, 448, 0x1p-9, 0, 0x7f, 0},
    {f6e3m2ieee, 0x1b, 14, 0x1p-4, 0x1c, 0x1d, 0x20},
    {f6e2m3ieee, 0x17, 3.75, 0x1p-3, 0x18, 0x19, 0x20},
    {f4e2m1ieee, 0x5, 3, 0.5, 0x6, 0x7, 0x8}};

bool prints(const Format& format, std::uint64_t bits, const char* text,
            Precision precision = {.count = 6}) {
  return oracle::prints_as(format, bits, require_numeral(text), precision);
}

}  // namespace

TEST_CASE("every catalogue float has its published limits and codes") {
  for (std::size_t i = 0; detail::is_float(named_formats()[i].format); ++i) {
    CAPTURE(named_formats()[i].name);
    const Row& row = rows.at(i);
    const Format& format = row.format;
    REQUIRE(format == named_formats()[i].format);
    const auto rounded = [&](const char* text, Rounding round) {
      return oracle::convert_text({decimal, format, round}, text).result.bits;
    };
    CHECK(value_of(format, row.max_bits) == row.max);
    CHECK(rounded("1e999", Rounding::rtz) == row.max_bits);
    CHECK(value_of(format, rounded("1e-999", Rounding::rup)) == row.least);
    CHECK(rounded("-0", Rounding::rne) == row.negative_zero);
    CHECK(std::isinf(value_of(format, rounded("inf", Rounding::rne))) == (row.infinity != 0));
    CHECK(std::isinf(value_of(format, row.infinity)) == (row.infinity != 0));
    CHECK(std::isnan(value_of(format, rounded("nan", Rounding::rne))) == (row.first_nan != 0));
    CHECK(std::isnan(value_of(format, row.first_nan)) == (row.first_nan != 0));
  }
}

TEST_CASE("the cases that vendors differ on are marked") {
  using oracle::OpenCase;
  const auto open_case = [](const Format& to, const char* text) {
    return oracle::convert_text({decimal, to}, text).open_case;
  };
  CHECK(open_case(f4e2m1fn, "nan") == OpenCase::nan);
  CHECK(open_case(i8, "nan") == OpenCase::nan);
  CHECK(open_case(f8e8m0fnu, "-0") == OpenCase::zero);
  CHECK(open_case(f8e8m0fnu, "-inf") == OpenCase::negative);
  CHECK(open_case(u8, "255.5") == OpenCase::out_of_range);
  CHECK(open_case(u8, "-0.5") == OpenCase::none);
  CHECK(open_case(f8e8m0fnu, "1e-60") == OpenCase::none);
  CHECK(open_case(f4e2m1fn, "inf") == OpenCase::none);
}

TEST_CASE("a printed decimal matches only what rounds to it") {
  // 0.001953125 is a tie at six digits, which printf and Windows round differently.
  CHECK(prints(f8e4m3fn, 0x01, "0.00195312"));
  CHECK(prints(f8e4m3fn, 0x01, "0.00195313"));
  CHECK_FALSE(prints(f8e4m3fn, 0x01, "0.00195311"));
  CHECK_FALSE(prints(f8e4m3fn, 0x01, "0.002"));
  CHECK(prints(f8e4m3fn, 0x01, "0.002", {Precision::Unit::decimal_places, 3}));
  CHECK(prints(f8e4m3fn, 0x81, "-0.00", {Precision::Unit::decimal_places, 2}));
  CHECK_FALSE(prints(f8e4m3fn, 0x01, "0"));
  CHECK_FALSE(prints(f8e4m3fn, 0x80, "0"));
  CHECK_FALSE(prints(f8e4m3fn, 0x01, "0.00195312", {.count = 3}));
  // Just below a power of ten, the sixth digit is worth a tenth of what it is just above.
  CHECK(prints(f32, 0x3f7ffff8, "1"));
  CHECK_FALSE(prints(f32, 0x3f7ffff7, "1"));
  CHECK(prints(f32, 0x3f800029, "1"));
  CHECK_FALSE(prints(f32, 0x3f80002a, "1"));
  CHECK(prints(f16, 0x3e00, "0x1.8p+0"));
  CHECK_FALSE(prints(f32, 0x3fc00001, "0x1.8p+0"));
  CHECK_FALSE(prints(f16, 0x7c00, "-inf"));
  CHECK_FALSE(prints(f16, 0x3c00, "1e999999999"));
}
