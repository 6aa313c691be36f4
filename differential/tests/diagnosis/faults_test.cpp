// Each rule of the fault library, against outputs that were worked out from its sentence.

#include <random>
#include <set>

#include "format/keys.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/fault_model.hpp"
#include "oracle/steps.hpp"
#include "testing/catch.hpp"

using namespace halfulp;

namespace {

/// The first input that brings back an output which the model had left, within one step of the
/// declared conversion. Every input of the source is tried.
std::optional<std::uint64_t> first_return(const Conversion& declared, const FaultModel& model) {
  const std::uint64_t limit = detail::ones(declared.from.width());
  oracle::StepFinder steps(declared);
  for (std::uint64_t input = 0; input <= limit;) {
    std::vector<std::uint64_t> outputs;
    for (const std::uint64_t last = steps.from(input, limit).last; input <= last; ++input) {
      const std::uint64_t output = model.predict({input}).result.bits;
      if (!outputs.empty() && outputs.back() == output) continue;
      if (std::ranges::count(outputs, output) != 0) return input;
      outputs.push_back(output);
    }
  }
  return std::nullopt;
}

std::vector<const Fault*> faults_named(std::string_view ids) {
  std::vector<const Fault*> faults;
  for (const std::string_view id : split(ids)) faults.push_back(&find_fault(id));
  return faults;
}

}  // namespace

TEST_CASE("each fault does what its sentence says") {
  // The fault, an input, its output, and the keys that differ from f32 to f16.
  const char* examples = R"(
ieee-top-exponent 78 7f800000 from=f8e4m3fn to=f32
specials-read-as-numbers 7f 43f00000 from=f8e4m3fn to=f32
default-bias 3f800000 38 to=custom:e=4,m=3,bias=4,inf=no,nan=all-ones
default-bias 40 3f800000 from=f8e4m3b11fnuz to=f32
max-read-as-infinity fb ff800000 from=f8e5m2 to=f32
max-read-as-infinity 7c 47800000 from=f8e5m2 to=f32
max-read-as-infinity 7e 43e00000 from=f8e4m3fn to=f32
subnormals-read-as-normal:first-binade 0100 05 from=f16 to=f8e5m2
flush-input 00008001 0000 to=bf16
sign-leaks-into-exponent 09 c0400000 from=f4e2m1fn to=f32
least-code-read-as-zero 00 00000000 from=f8e8m0fnu to=f32
subnormals-not-normalised 0002 00004000 from=f16 to=f32
subnormals-read-as-normal 0001 38002000 from=f16 to=f32
subnormals-read-as-normal:zero 0000 38000000 from=f16 to=f32
subnormals-halved 0001 33000000 from=f16 to=f32
bits-used-as-value:input 3c00 46700000 from=f16 to=f32
lost-sticky-bits 3ff0020080000000 3c00 from=f64
lost-sticky-bits 3ff0020100000000 3c01 from=f64
lost-sticky-bits:guard-2 3f801400 3c00
lost-sticky-bits:guard-2 3f801800 3c01
lost-sticky-bits:3 3f801007 3c00
lost-sticky-bits:3 3f801008 3c01
lost-sticky-bits:13 3f801fff 3c01
via-f64 1000001000000001 5d800000 from=i64 to=f32
via-f32 3810100000000001 0080 from=f64 to=bf16
via-f32:rtz 3ff0100018000000 3f80 from=f64 to=bf16
via-f16 3f881000 38 to=f8e4m3fn
via-f16:rna 3f881000 39 to=f8e4m3fn
via-bf16 3f888000 38 to=f8e4m3fn
one-sided-round-to-odd 3ff0100000000001 3f80 from=f64 to=bf16
one-sided-round-to-odd 3ff0100018000000 3f81 from=f64 to=bf16
shift-wraps 16800001 01 to=f8e5m2fnuz
shift-wraps:32 28800000 0400
shift-wraps:whole-32 23800000 0001
shift-wraps:whole-64 13800000 0001
lost-subnormal-sticky 33000001 0000
lost-subnormal-sticky 33000800 0001
ties-round-up 3f801000 3c01
ties-round-up bf803000 bc01
subnormal-rounding 33c00000 0001
subnormal-rounding:rne 33c00000 0002 round=rtz
subnormal-rounding:rna 33000000 0001
subnormal-rounding:raz 00000001 0001
subnormals-round-twice 33001000 0000
lowest-binade-rounds-up 00400001 01 to=f8e8m0fnu
no-round-up-to-inf 477ff000 7bff
no-round-up-to-inf 47800000 7c00
lost-subnormal-carry 3f700000 04 to=f6e2m3fn
stale-subnormal-flag 33c00000 0001
lost-carry bf4fffeb074a771d 9000 from=f64
lost-carry:or 3fffffff 3c00
lost-carry:or 407fffff 4400
lost-carry:truncated 3fffffff 3fff
flush-output 387fe000 0000
flush-output:rounded 387fe000 0400
flush-output:rounded 387fc000 0000
underflow-check-before-rounding 33400000 0000
overflow-ignores-mode 48000000 7c00 round=rtz
saturates-to-nan c4000000 ff to=f8e4m3fn overflow=satfinite
saturates-to-nan 48000000 7b to=f8e5m2 overflow=satfinite
range-check-before-rounding 477fe001 7c00
exponent-wraps 48000000 8000 round=rtz
exponent-wraps 7f800000 fc00
exponent-wraps:finite 7f800000 7c00
exponent-wraps:masked 48000000 0000
exponent-wraps:masked 37800000 7c00
exponent-wraps:high 37800000 0100
exponent-wraps:high-masked 48800000 0400
exponent-clamps 48c00000 7e00
exponent-clamps:low 30c00000 0200
ieee-infinity-pattern 43780000 78 to=f8e4m3fnuz
ieee-infinity-pattern:infinity 7f800000 78 to=f8e4m3fnuz
nan-to-inf 7f800001 7f80 to=bf16
nan-to-inf:rounded 7fffffff 8000 to=bf16
nan-to-inf:all 7fc00000 7f80 to=bf16
nan-saturates ffc00000 fbff
nan-saturates:positive ffc00000 7bff
nan-saturates:negative 7fc00000 fbff
nan-to-zero ffc00000 0000
nan-to-zero:signed ffc00000 8000
infinity-to-nan 7f800000 7e00
infinity-saturates 7f800000 7bff
negative-zero-is-nan b3d6bf95 80 to=f8e4m3fnuz
negative-zero-is-nan:underflow 80000000 00 to=f8e4m3fnuz
negative-zero-is-nan:input 80000000 80 to=f8e4m3fnuz
lost-zero-sign 80000000 0000
lost-zero-sign:underflow 80000001 0000
lost-zero-sign:input 80000001 8000
lost-sign bf800000 3c00
bits-used-as-value 3f800000 7380
bits-used-as-value:specials 08 7800 from=f4e2m1fn
bits-used-as-value:specials 7f 7800 from=f8e4m3fn
bits-used-as-value:specials 7f800000 77c0
bits-used-as-value:specials 80000001 8000
swapped-bytes 3f800000 003c)";
  std::set<std::string_view> untested;
  for (const Fault& fault : all_faults()) untested.insert(fault.name);
  for (const std::string_view line : split(examples, "\n")) {
    CAPTURE(std::string(line));
    const auto words = split(line);
    const Keys keys = Keys::parse(join(std::span(words).subspan(3), " "));
    const Fault& fault = find_fault(words[0]);
    const FaultModel model(Keys::parse("from=f32 to=f16").overridden_by(keys).resolve(), {&fault});
    CHECK(model.predict({parse_unsigned(words[1], 16).value_or(0)}).result.bits ==
          parse_unsigned(words[2], 16).value_or(1));
    untested.erase(fault.name);
  }
  CHECK(join(untested).empty());
}

TEST_CASE("a stale flag acts on normal values only after a subnormal") {
  const FaultModel model({f32, f16}, {&find_fault("stale-subnormal-flag")});
  const Operand almost_two{std::uint64_t{0x3ffffcb9}};
  History history;
  history.add({f32, f16}, almost_two);
  CHECK(model.predict(almost_two, history).result.bits == 0x4000);
  history.add({f32, f16}, {std::uint64_t{0x33d6bf95}});
  CHECK(model.predict(almost_two, history).result.bits == 0x3c00);
}

TEST_CASE("HIP's software FP8 gives each output to consecutive inputs, for every code of bf16") {
  const auto faults = faults_named("shift-wraps range-check-before-rounding");
  REQUIRE(are_monotonic(faults));
  for (const Format& to : {f8e4m3fn, f8e5m2fnuz})
    CHECK(!first_return({bf16, to}, FaultModel({bf16, to}, faults, Arithmetic::quick)));
}

TEST_CASE("each planted fault that claims to be monotonic is so, with others and other keys") {
  std::vector<const Fault*> claiming;
  for (const Fault& fault : all_faults()) {
    // The higher counts of lost bits are more than these sources have.
    if (fault.is_monotonic && (fault.name != "lost-sticky-bits" || fault.parameter <= 4))
      claiming.push_back(&fault);
  }
  const auto sources = split("custom:e=7,m=4 custom:e=3,m=8 custom:e=5,m=6,signed=no");
  const auto targets = split("f8e4m3fn f8e5m2 f8e4m3fnuz f4e2m1fn f8e8m0fnu i4");
  const auto modes = split("rne rna rtz rup raz rto");
  const auto policies = split("nosat satfinite satpropagate");
  std::mt19937 random(static_cast<unsigned>(claiming.size()));
  const auto any_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto with_any_target = [&](Keys keys) {
    keys.set("to", any_of(targets));
    keys.set("round", any_of(modes));
    keys.set("overflow", any_of(policies));
    return keys;
  };
  for (std::size_t turn = 0; turn < 12 * claiming.size(); ++turn) {
    std::vector<const Fault*> faults = {claiming[turn % claiming.size()]};
    for (std::size_t tries = turn / claiming.size(); tries > 0; --tries) {
      faults.push_back(any_of(claiming));
      if (!are_monotonic(faults)) faults.pop_back();
    }
    const Keys declared = with_any_target(Keys::parse("from=" + std::string(any_of(sources))));
    const Keys used = random() % 2 == 0 ? declared : with_any_target(declared);
    std::string ids;
    for (const Fault* fault : faults) ids += fault->id() + " ";
    CAPTURE(ids, declared.text(), used.text());
    CHECK(!first_return(declared.resolve(), FaultModel(used.resolve(), faults, Arithmetic::quick)));
  }
}

TEST_CASE("a fault that brings an output back is not called monotonic") {
  // Far below the least value, one step is a whole binade, and the code wraps within it.
  const auto faults = faults_named("shift-wraps:whole-32");
  const Conversion conversion{f16, parse_format("custom:e=3,m=2,bias=-20")};
  CHECK(first_return(conversion, FaultModel(conversion, faults, Arithmetic::quick)));
  CHECK(!are_monotonic(faults));
  CHECK(!are_monotonic(faults_named("via-f32 shift-wraps")));
}

TEST_CASE("an unknown fault or form is refused with the choices") {
  CHECK_CONTAINS(testing::error_of([] { find_fault("sticky"); }), "lost-sticky-bits, via-f64");
  CHECK_CONTAINS(testing::error_of([] { find_fault("via-f32:up"); }), "via-f32, via-f32:rtz");
}

TEST_CASE("the manual names every fault") {
  const std::string page = testing::read_file(testing::corpus() / "../docs/diagnosis.md");
  for (const Fault& fault : all_faults()) CHECK_CONTAINS(page, "`" + std::string(fault.name) + "`");
}
