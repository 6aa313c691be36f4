// The gate must fail, and say how, when a converter is wrong.

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "checks/edges.hpp"
#include "checks/judge.hpp"
#include "fitter.hpp"
#include "format/strings.hpp"
#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "halfulp/scalar.hpp"
#include "laws/agreement.hpp"
#include "model/fault_model.hpp"
#include "model/values.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

/// What is wrong with a converter: faults of the library, and keys that it uses unasked.
struct Planting {
  std::vector<const Fault*> faults;
  Keys keys = {};

  static Planting parse(std::string_view words) {
    Planting planting;
    for (const std::string_view word : split(words)) {
      if (contains(word, "=")) {
        planting.keys = Keys::parse(word);
      } else {
        planting.faults.push_back(&find_fault(word));
      }
    }
    return planting;
  }

  /// A wrong mode stands in for one right mode, and leaves the others alone.
  [[nodiscard]] FaultModel in(const Keys& declared, std::string_view meant_mode = "rne") const {
    const bool is_hit = !keys.has("round") || declared.with_defaults().get("round") == meant_mode;
    return {(is_hit ? declared.overridden_by(keys) : declared).resolve(), faults};
  }
};

std::string hunt(const Planting& planting, const Format& from, const Format& to,
                 std::string_view meant_mode = "rne") {
  return falsify(50'000, [&] {
    const Case drawn = draw_case(from, to);
    const FaultModel model = planting.in(drawn.keys, meant_mode);
    const auto run = [&](const Operand& operand) { return model.predict(operand).result; };
    require_agreement(drawn, {.name = "scalar", .run = run, .gives_flags = false});
  });
}

/// A conversion on which the fault can show.
Keys habitat_of(const Fault& fault) {
  static const std::map<std::string, std::string_view, std::less<>> habitats = {
      {"ieee-top-exponent", "to=f8e4m3fn"},
      {"specials-read-as-numbers", "from=f8e4m3fn to=f32"},
      {"default-bias", "from=custom:e=4,m=3,bias=4 to=f32"},
      {"flush-input", "to=bf16"},
      {"max-read-as-infinity", "from=f8e5m2 to=f32"},
      {"sign-leaks-into-exponent", "from=f4e2m1fn to=f32"},
      {"least-code-read-as-zero", "from=f8e8m0fnu to=f32"},
      {"subnormals-not-normalised", "from=f16 to=f32"},
      {"subnormals-read-as-normal", "from=f16 to=f32"},
      {"subnormals-halved", "from=f16 to=f32"},
      {"via-f64", "from=i64 to=bf16"},
      {"via-f32", "from=f64"},
      {"one-sided-round-to-odd", "from=f64"},
      {"subnormal-rounding:rne", "round=rtz"},
      {"lowest-binade-rounds-up", "to=f8e8m0fnu"},
      {"overflow-ignores-mode", "round=rtz"},
      {"saturates-to-nan", "to=f8e4m3fn round=rtz overflow=satfinite"},
      {"ieee-infinity-pattern", "to=f8e4m3fnuz"},
      {"negative-zero-is-nan", "to=f8e4m3fnuz"},
      {"swapped-bytes", "to=bf16"}};
  auto found = habitats.find(fault.id());
  if (found == habitats.end()) found = habitats.find(fault.name);
  std::string_view keys = found == habitats.end() ? "" : found->second;
  // A target with no mantissa leaves every bit of the source to be lost.
  if (fault.name == "lost-sticky-bits" && fault.parameter > 20) keys = "from=f64 to=f8e8m0fnu";
  return Keys::parse("from=f32 to=f8e5m2").overridden_by(Keys::parse(keys));
}

/// Every form of every fault, or in a reduced run every seventh.
std::vector<const Fault*> faults_to_plant() {
  if (is_reduced_run()) WARN("reduced run: a seventh of the faults");
  std::vector<const Fault*> faults;
  for (std::size_t i = 0; i < all_faults().size(); i += is_reduced_run() ? 7 : 1)
    faults.push_back(&all_faults()[i]);
  return faults;
}

/// Passes the inputs through the faulty converter as one buffer, until `take` returns false.
template <typename Take>
void run_planted(const Fault& fault, const std::vector<std::uint64_t>& inputs, Take take) {
  const Conversion conversion = habitat_of(fault).resolve();
  const FaultModel model(conversion, {&fault}, Arithmetic::quick);
  History history;
  for (const std::uint64_t input : inputs) {
    if (!take(Observation{.input = input, .output = model.predict({input}, history).result.bits}))
      return;
    history.add(conversion, {input});
  }
}

}  // namespace

TEST_CASE("the agreement property catches every planted fault") {
  for (const Fault* fault : faults_to_plant()) {
    CAPTURE(fault->id());
    const Conversion habitat = habitat_of(*fault).resolve();
    CHECK_CONTAINS(hunt({{fault}}, habitat.from, habitat.to), "but the oracle gives");
  }
}

TEST_CASE("the inputs of --cover edges catch every planted fault") {
  std::map<std::string, std::vector<std::uint64_t>> edges;
  for (const Fault* fault : faults_to_plant()) {
    CAPTURE(fault->id());
    const Keys keys = habitat_of(*fault);
    std::vector<std::uint64_t>& inputs = edges[keys.text()];
    if (inputs.empty()) {
      // Shuffled, so that the first catch comes early.
      inputs = edge_inputs(keys.resolve());
      std::shuffle(inputs.begin(), inputs.end(), std::mt19937_64(inputs.size()));
    }
    DeviationsSeen evidence;
    // With no production converter in the judge, only the planted one can mismatch.
    Judge judge({keys}, nullptr, {.production = [](auto&) { return std::vector<Engine>{}; }},
                evidence);
    bool is_caught = false;
    run_planted(*fault, inputs, [&](const Observation& observation) {
      // The judge is slow, so it sees only what the fault has changed.
      const std::uint64_t right =
          convert(judge.conversion(), std::get<std::uint64_t>(observation.input)).bits;
      is_caught = std::get<std::uint64_t>(observation.output) != right &&
                  judge.judge(observation).verdict == Verdict::mismatch;
      return !is_caught;
    });
    CHECK(is_caught);
  }
}

TEST_CASE("diagnosis lists every planted fault among the models that fit") {
  std::map<std::string, std::vector<std::uint64_t>> edges;
  for (const Fault* fault : faults_to_plant()) {
    CAPTURE(fault->id());
    const Keys keys = habitat_of(*fault);
    std::vector<std::uint64_t>& inputs = edges[keys.text()];
    if (inputs.empty()) {
      const Conversion conversion = keys.resolve();
      inputs = edge_inputs(conversion, {.boundaries = 128, .sticky_boundaries = 0, .noise = 256});
      // Most binades of a double are far from any narrow format, and only take time.
      std::erase_if(inputs, [&](std::uint64_t bits) {
        const std::uint64_t field = (bits >> 52) & 0x7ff;
        return conversion.from == f64 && (field < 1023 - 140 || field > 1023 + 140) &&
               field % 64 != 63;
      });
    }
    diagnosis::Sample sample("", {keys}, u64);
    run_planted(*fault, inputs, [&](const Observation& observation) {
      sample.add(observation);
      return true;
    });
    diagnosis::Fitter fitter(sample);
    const diagnosis::Fit fit = fitter.fit();
    CHECK(fit.is_complete);
    CHECK(std::ranges::any_of(fit.candidates, [&](const diagnosis::Fit::Candidate& candidate) {
      const auto& faults = candidate.hypothesis.faults;
      return faults.size() == 1 && faults[0]->name == fault->name;
    }));
  }
}

TEST_CASE("a search's quick arithmetic predicts what the oracle's does, with any faults") {
  check_holds(3'000, [] {
    const Format from = draw_between(0, 7) == 0 ? decimal : draw_format();
    const Case drawn = draw_case(from, draw_format());
    std::vector<const Fault*> faults(static_cast<std::size_t>(draw_between(0, 6)));
    for (const Fault*& fault : faults) {
      const int last = static_cast<int>(all_faults().size()) - 1;
      fault = &all_faults()[static_cast<std::size_t>(draw_between(0, last))];
    }
    const auto predict = [&](Arithmetic arithmetic) {
      const auto answer =
          FaultModel(drawn.keys.resolve(), faults, arithmetic).predict(drawn.request());
      return std::pair(answer.result, answer.open_case);
    };
    require(predict(Arithmetic::quick) == predict(Arithmetic::oracle), drawn, "both agree");
  });
}

TEST_CASE("the library expresses each field report, and the agreement property catches it") {
  const std::map<std::string_view, std::string_view> causes = {
      {"double-rounding", "via-f32 via-f16"},
      {"int-double-rounding", "via-f32"},
      {"lost-sticky-bits", "lost-sticky-bits"},
      {"subnormal-sticky", "lost-subnormal-sticky"},
      {"ties-away", "round=rna"},
      {"truncation", "round=rtz"},
      {"e8m0-round-up", "round=rne"},
      {"carry-lost", "lost-carry"},
      {"overflow-threshold", "range-check-before-rounding"},
      {"overflow-policy", "overflow=nosat"},
      {"nan-to-inf", "nan-to-inf"},
      {"fnuz-negative-zero", "negative-zero-is-nan"},
      {"fnuz-nan-decode", "specials-read-as-numbers"},
      {"nan-decoded-finite", "specials-read-as-numbers"},
      {"sign-in-decode", "sign-leaks-into-exponent"},
      {"oversized-shift", "shift-wraps"},
      {"ftz-daz", "flush-input"},
      {"host-fp-environment", "flush-output"},
      {"e8m0-decode", "least-code-read-as-zero specials-read-as-numbers"},
      {"bits-used-as-value", "bits-used-as-value"}};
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
    const Planting planting = Planting::parse(causes.at(cells[0]));
    const Operand request{parse_bits(conversion.from, cells[5])};
    CHECK(planting.in(keys, cells[3]).predict(request).result.bits ==
          parse_bits(conversion.to, cells[7]));
    CHECK_CONTAINS(hunt(planting, conversion.from, conversion.to, cells[3]),
                   "but the oracle gives");
    ++count;
  }
  CHECK(count >= 24);
}

TEST_CASE("a failure shrinks and prints its seed and a command") {
  const std::string report = hunt(Planting::parse("round=rna"), f32, f4e2m1fn);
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
