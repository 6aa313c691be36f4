// Laws of captures and sweeps, from the file that is written to the verdict.

#include <nlohmann/json.hpp>

#include <array>
#include <memory>

#include "api/files.hpp"
#include "api/sweeps.hpp"
#include "format/strings.hpp"
#include "generators/draw.hpp"
#include "halfulp/names.hpp"
#include "impl/elements.hpp"
#include "model/comparison.hpp"
#include "model/fault_model.hpp"
#include "readers/capture_file.hpp"
#include "reports/vectors.hpp"
#include "reports/writers.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

struct DrawnCapture {
  Setting setting;
  Conversion conversion;
  std::vector<TestVector> rows;

  [[nodiscard]] std::string text() const { return write_vectors(setting, rows); }
};

DrawnCapture draw_capture() {
  const Format from = draw_format();
  const Format to = draw_format();
  DrawnCapture capture;
  capture.setting = {draw_case(from, to).keys,
                     {{"device", std::string(draw_word({"a", "RX \"9070\", XT", "x: y=z"}))}}};
  capture.conversion = capture.setting.keys.resolve();
  for (std::uint64_t index = 0, count = static_cast<std::uint64_t>(draw_between(1, 8));
       index < count; ++index) {
    const std::uint64_t input = draw_input(from, to);
    capture.rows.push_back(
        {input, oracle::convert(capture.conversion, input, index).result, index});
  }
  return capture;
}

/// Keeps what a reader gives it.
class RecordingSink : public Sink {
 public:
  Setting setting;
  std::vector<Observation> observations;

  std::unique_ptr<Series> open(const Setting& opened) override {
    return std::make_unique<Rows>(*this, setting = opened);
  }
  void contradiction(const Place& /*place*/, const std::string& cause) override { fail(cause); }
  void unchecked(const Place& /*place*/, std::uint64_t /*count*/, const Message& reason) override {
    fail(reason.text());
  }
  void error(const InputError& error) override { fail(error.what()); }
  void note(const Message& text) override { fail(text.text()); }

 private:
  struct Rows : Series {
    Rows(RecordingSink& owner, const Setting& stated)
        : sink(owner), resolved(stated.keys.resolve()) {}
    [[nodiscard]] const Conversion& conversion() const override { return resolved; }
    void observe(const Observation& observation) override {
      sink.observations.push_back(observation);
    }

    RecordingSink& sink;
    Conversion resolved;
  };
};

Report replay_capture(const DrawnCapture& capture) {
  return api::replay({{testing::Scratch().write("a.csv", capture.text())}}, {testing::corpus()});
}

}  // namespace

TEST_CASE("a written capture reads back, and passes") {
  check_holds(400, [] {
    const DrawnCapture capture = draw_capture();
    testing::Scratch folder;
    const std::string path = folder.write("a.csv", capture.text());
    RecordingSink read;
    CaptureFile(path).read({}, read);
    bool is_same = read.setting.provenance == capture.setting.provenance &&
                   read.observations.size() == capture.rows.size();
    // A seed is written as each row's own R.
    for (const std::string_view key : Keys::names)
      is_same =
          is_same && (key == "seed" || (key == "random" && capture.conversion.random.seeded) ||
                      read.setting.keys.get(key) == capture.setting.keys.get(key));
    for (std::size_t i = 0; is_same && i < capture.rows.size(); ++i) {
      is_same = std::get<std::uint64_t>(read.observations[i].input) == capture.rows[i].input &&
                std::get<std::uint64_t>(read.observations[i].output) == capture.rows[i].result.bits;
    }
    if (!is_same) fail("it reads back as something else:\n" + capture.text());
    if (api::replay({{path}}, {testing::corpus()}).totals() != Counts{.match = capture.rows.size()})
      fail("it does not pass:\n" + capture.text());
  });
}

TEST_CASE("a changed output never passes, NaNs and unspecified cases aside") {
  int changed = 0;
  check_holds(400, [&] {
    DrawnCapture capture = draw_capture();
    const Format& to = capture.conversion.to;
    TestVector& row = capture.rows[static_cast<std::size_t>(
        draw_between(0, static_cast<int>(capture.rows.size()) - 1))];
    const oracle::Answer right = oracle::convert(capture.conversion, row.input, row.index);
    row.result.bits ^= std::uint64_t{1}
                       << draw_between(0, 8 * static_cast<int>(to.element_size()) - 1);
    const bool is_code_of_to = (row.result.bits & ~detail::used_bits(to)) == 0;
    if (is_code_of_to &&
        (right.open_case != oracle::OpenCase::none ||
         (detail::is_nan(to, right.result.bits) && detail::is_nan(to, row.result.bits))))
      return;
    ++changed;
    const Report report = replay_capture(capture);
    if (report.status() != Status::failed || report.totals().mismatch != 1)
      fail("one output is wrong, and was not found alone:\n" + capture.text());
  });
  CHECK(changed > (is_reduced_run() ? 20 : 200));
}

TEST_CASE("any sharding, merged in any order, gives the report of the whole", "[full]") {
  int failing = 0;
  // Each case makes several sweeps, and each of those runs every probe.
  check_holds(12, [&] {
    api::SweepRequest request{Keys::parse(
        draw_word({"from=f8e5m2", "from=i8", "from=custom:e=5,m=5", "from=custom:e=4,m=7"}))};
    request.keys.set("to", draw_word({"f8e4m3fn", "f4e2m1fn", "f8e8m0fnu", "f6e3m2fn", "i4"}));
    request.keys.set("round", draw_word({"rne", "rtz", "rup", "rto"}));
    request.cover = draw_between(0, 3) == 0 ? Cover::edges : Cover::all;
    if (draw_between(0, 3) == 0) request.tolerance = 1;
    const Conversion claimed = request.keys.resolve();
    Conversion real = claimed;
    real.round = draw_among(std::array{claimed.round, Rounding::rna, Rounding::rdn});
    const FaultModel model(
        real, {&find_fault(draw_word({"lost-sign", "flush-output", "lost-carry", "nan-to-zero"}))},
        Arithmetic::quick);
    // A table, since the probes of each sweep ask for millions of values.
    std::vector<std::uint8_t> table(std::size_t{1} << real.from.width());
    for (std::uint64_t input = 0; input < table.size(); ++input)
      table[input] = static_cast<std::uint8_t>(model.predict({input}).result.bits);
    request.converter.function = [answers = table.data(), size = real.from.element_size()](
                                     const void* in, void* out, std::size_t count,
                                     std::uint64_t /*first_index*/) {
      const auto* bytes = static_cast<const std::uint8_t*>(in);
      auto* results = static_cast<std::uint8_t*>(out);
      for (std::size_t i = 0; i < count; ++i, bytes += size)
        results[i] = answers[size == 1 ? bytes[0] : bytes[0] | bytes[1] << 8];
    };
    const auto sweep = [&] { return api::sweep(request, {testing::corpus()}).report; };
    const auto without_shards = [](const Report& report) {
      nlohmann::json document = nlohmann::json::parse(json_report(report, plain_spelling));
      for (const char* key : {"shards", "shard_count"}) document["sweep"].erase(key);
      return document;
    };
    const Report whole = sweep();
    failing += whole.totals().mismatch > 0 ? 1 : 0;

    testing::Scratch folder;
    std::vector<std::string> paths;
    request.shard.count = static_cast<std::uint64_t>(draw_between(2, 5));
    for (request.shard.index = 1; request.shard.index <= request.shard.count;
         ++request.shard.index) {
      const std::string path =
          folder.write(std::to_string(request.shard.index), json_report(sweep(), plain_spelling));
      paths.insert(paths.begin() + draw_between(0, static_cast<int>(paths.size())), path);
    }
    if (const auto difference =
            nlohmann::json::diff(without_shards(whole), without_shards(api::merge(paths)));
        !difference.empty())
      fail(request.keys.text() + " in " + std::to_string(paths.size()) +
           " shards: " + difference.dump());
    paths.pop_back();
    if (api::merge(paths).status() != Status::unusable) fail("a missing shard is no error");
  });
  CHECK(failing > 0);
}
