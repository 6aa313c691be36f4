#include <set>

#include "format/keys.hpp"
#include "format/numeral.hpp"
#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "testing/catch.hpp"

using namespace halfulp;
using testing::error_of;

TEST_CASE("vendors' spellings name the right format") {
  const std::vector<std::pair<const char*, Format>> spellings = {
      {"np.float16", f16},
      {"torch.half", f16},
      {"FLOAT", f32},
      {"torch.bfloat16", bf16},
      {"ml_dtypes.float8_e4m3", f8e4m3},
      {"torch.float8_e4m3fn", f8e4m3fn},
      {"F8_E4M3", f8e4m3fn},
      {"np.float", f64},
      {"torch.float", f32},
      {"H5T_NATIVE_INT", i32},
      {"Float4E2M1FN", f4e2m1fn},
      {"onnx.TensorProto.FLOAT8E5M2FNUZ", f8e5m2fnuz},
      {"FLOAT4E2M1", f4e2m1fn},
      {"FLOAT8E8M0", f8e8m0fnu},
      {"__nv_fp8_e4m3", f8e4m3fn},
      {"__NV_E2M3", f6e2m3fn},
      {"CUDA_R_16BF", bf16},
      {"__HIP_E4M3_FNUZ", f8e4m3fnuz},
      {"__hip_fp8_e5m2", f8e5m2},
      {"H5T_FLOAT_F8E4M3", f8e4m3fn},
      {"H5T_IEEE_F16BE", f16},
      {"uint4", u4},
      {"torch.int64", i64},
      {"e8m0", f8e8m0fnu},
      {" F32 ", f32}};
  for (const auto& [name, format] : spellings) {
    CAPTURE(name);
    CHECK(parse_format(name) == format);
  }
}

TEST_CASE("no two formats share a name or an alias") {
  std::set<std::string_view> seen;
  for (const NamedFormat& row : named_formats()) {
    CAPTURE(row.name);
    CHECK(seen.insert(row.name).second);
    CHECK(format_name(row.format) == row.name);
    for (const std::string_view alias : split(row.aliases)) {
      CHECK(seen.insert(alias).second);
      CHECK(parse_format(alias) == row.format);
    }
  }
}

TEST_CASE("P3109 formats have the draft's bias and special codes") {
  const Format signed_extended = parse_format("Binary8p3se");
  CHECK(signed_extended.bias == 16);
  CHECK(detail::is_nan(signed_extended, 0x80));
  CHECK(detail::is_infinite(signed_extended, 0x7f));
  CHECK(detail::is_infinite(signed_extended, 0xff));
  const Format unsigned_extended = parse_format("binary8p3ue");
  CHECK(unsigned_extended.bias == 32);
  CHECK(detail::is_nan(unsigned_extended, 0xff));
  CHECK(detail::is_infinite(unsigned_extended, 0xfe));
  CHECK(detail::max_code(parse_format("binary4p4uf")) == 0xe);
  CHECK(parse_format("binary8p4sf") == f8e4m3fnuz);
  CHECK(format_name(signed_extended) == "binary8p3se");
}

TEST_CASE("custom formats default to IEEE and can spell the catalogue") {
  CHECK(parse_format("custom:e=5,m=10") == f16);
  CHECK(parse_format("CUSTOM:m=3,e=4,inf=no,nan=all-ones") == f8e4m3fn);
  CHECK(parse_format("custom:e=8,m=0,inf=no,nan=all-ones,signed=no,zero=no") == f8e8m0fnu);
  CHECK(format_name(parse_format("custom:e=5,m=3,bias=-2,inf=yes,nan=none")) ==
        "custom:e=5,m=3,bias=-2,nan=none");
}

TEST_CASE("a bad format name is told what is allowed") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"e4m3", "ambiguous; use one of f8e4m3fn, f8e4m3, f8e4m3fnuz, f8e4m3b11fnuz"},
      {"fp8", "ambiguous; use one of f8e5m2, f8e4m3fn"},
      {"f17", "use one of f64, f32"},
      {"", "use one of f64, f32"},
      {"binary17p4se", "K from 3 to 16"},
      {"binary8p8se", "P from 1 to K-1"},
      {"binary8p4", "binary<K>p<P><s|u><e|f>"},
      {"binarypse", "binary<K>p<P><s|u><e|f>"},
      {"custom:e=17,m=3", "e must be from 1 to 16"},
      {"custom:e=0,m=3", "e must be from 1 to 16"},
      {"custom:e=11,m=53", "at most 64 bits"},
      {"custom:e=5,m=99999999999999999999999", "m from 0 to 63"},
      {"custom:e=5,m=2,bias=65537", "bias must be from -65536 to 65536"},
      {"custom:e=5,m=0", "nan=ieee needs m of 1 or more"},
      {"custom:e=5,m=2,nan=neg-zero,signed=no", "needs signed=yes"},
      {"custom:e=1,m=0,nan=none", "no code is left"},
      {"custom:e=5", "e and m are both needed"},
      {"custom:e=5,m=2,e=4", "given twice"},
      {"custom:e=5,m=2,nan=some", "ieee, all-ones, neg-zero, none"},
      {"custom:e=5,m=2,x=1", "[,bias=B]"}};
  for (const auto& each : cases)
    CHECK_CONTAINS(error_of([&] { parse_format(each.first); }), each.second);
}

TEST_CASE("a bad conversion is told what is allowed") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"from=f32", "'to' is missing"},
      {"from=f32 to=f16 round=nearest", "use one of rne, rna, rnz, rtz"},
      {"from=f32 to=f16 rounding=rne", "use from, to, round"},
      {"from=f32 to=f16 rtz", "KEY=VALUE"},
      {"from=f32 to=f16 to=bf16", "given twice"},
      {"from=f32 to=decimal", "only be a source"},
      {"from=f32 to=f16 preset=onnx", "onnx-19, onnx-24"},
      {"from=f32 to=f16 round=sra", "needs random-bits"},
      {"from=f32 to=f16 round=sra random-bits=4", "either random or seed"},
      {"from=f32 to=f16 round=sra random-bits=65 seed=1", "from 1 to 64"},
      {"from=f32 to=f16 round=sra random-bits=4 random=16", "from 0 to 15"},
      {"from=f32 to=f16 round=sra random-bits=4 random=1 seed=1", "keep one"}};
  for (const auto& each : cases)
    CHECK_CONTAINS(error_of([&] { parse_conversion(each.first); }), each.second);
}

TEST_CASE("keys are read in any spelling and an explicit one wins over a preset") {
  CHECK(parse_conversion(" FROM=float32\tto=Half round=Toward-Zero ") ==
        Conversion{f32, f16, Rounding::rtz});
  CHECK(Keys::parse("Random_Bits=8 seed=0x10").text() == "random-bits=8 seed=16");
  CHECK(parse_conversion("from=f32 to=f8e8m0fnu preset=cuda").round == Rounding::rup);
  CHECK(
      parse_conversion("from=f32 to=f8e8m0fnu round=rtz preset=cuda overflow=nosat negative=nan") ==
      Conversion{f32, f8e8m0fnu, Rounding::rtz});
  CHECK(Keys::parse("random=1").overridden_by(Keys::parse("seed=2")).text() == "seed=2");
}

TEST_CASE("numerals are cut into digits and an exponent") {
  const Numeral plain = require_numeral("-012.3400E+2");
  CHECK((plain.negative && plain.digits == "1234" && plain.exponent == 0 &&
         plain.fraction_digits == 4));
  const Numeral hex = require_numeral("0X1.80p3");
  CHECK((hex.kind == Numeral::Kind::base_16 && hex.digits == "18" && hex.exponent == -1));
  CHECK(require_numeral("-NAN(ind)").kind == Numeral::Kind::nan);
  CHECK(require_numeral("+Infinity").kind == Numeral::Kind::infinity);
  for (const char* bad :
       {"", ".", "-", "1e", "e5", "1.2.3", "0x", "0x1p", "1,5", "--1", "nan(", "1 2", "1f"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_numeral(bad));
  }
}
