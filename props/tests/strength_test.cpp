// The properties must fail, and say how, when a converter is wrong.

#include <set>

#include "format/strings.hpp"
#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "laws/agreement.hpp"
#include "laws/field_faults.hpp"
#include "observations/values.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

std::string hunt(std::string_view fault, const Format& from, const Format& to) {
  return falsify(10'000, [&] {
    const Case drawn = draw_case(from, to);
    require_agreement(drawn, engine_with_fault(fault, drawn.keys.resolve()));
  });
}

}  // namespace

TEST_CASE("the agreement property catches each kind of field report with no hint") {
  const std::string reports =
      testing::read_file(testing::corpus() / "regressions/field-reports.csv");
  int count = 0;
  for (const std::string_view line : split(reports, "\n")) {
    if (line.starts_with('#') || line.starts_with("fault,")) continue;
    CAPTURE(std::string(line));
    const auto cells = split(line, ",");
    Keys keys = keys_between(parse_format(cells[1]), parse_format(cells[2]));
    keys.set("round", cells[3]);
    keys.set("overflow", cells[4]);
    const Conversion conversion = keys.resolve();
    const Result planted =
        engine_with_fault(cells[0], conversion).run({parse_bits(conversion.from, cells[5])});
    CHECK(planted.bits == parse_bits(conversion.to, cells[7]));
    CHECK_CONTAINS(hunt(cells[0], conversion.from, conversion.to), "but the oracle gives");
    ++count;
  }
  CHECK(count >= 24);
}

TEST_CASE("a failure shrinks and prints its seed and a command") {
  const std::string report = hunt("ties-away", f32, f4e2m1fn);
  CHECK_CONTAINS(report, "HALFULP_SEED=");
  CHECK_CONTAINS(report, "scalar gives 0x01 [inexact, underflow], but the oracle gives 0x00");
  // The least tie, 0.25, with every other key shrunk away.
  CHECK_CONTAINS(report,
                 "verify convert --engine scalar --from f32 --to f4e2m1fn --round rne 0x3e800000");
}

TEST_CASE("the generators reach ties and edges and every source binade") {
  std::set<std::uint64_t> inputs;
  std::set<std::uint64_t> binades;
  CHECK(falsify(40'000, [&] {
          const std::uint64_t magnitude = draw_input(f32, f8e4m3fn) & 0x7fffffff;
          inputs.insert(magnitude);
          binades.insert(magnitude >> 23);
        }).empty());
  CHECK(binades.size() == 256);
  // 464, half the least subnormal, and the tie under the least normal.
  for (const std::uint64_t tie : {0x43e80000U, 0x3a800000U, 0x3c700000U}) {
    CHECK((inputs.contains(tie - 1) && inputs.contains(tie) && inputs.contains(tie + 1)));
  }
}
