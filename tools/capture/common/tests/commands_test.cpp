// The commands of the capture programs and the code of their kernels, around converters that need
// no vendor.

#include "../commands.hpp"

#include <array>
#include <set>
#include <sstream>

#include "../../gpu/function_list.hpp"
#include "testing/catch.hpp"

using namespace halfulp::capture;

namespace {

/// Truncating f32 to bf16 keeps the top two bytes.
struct TruncatePair {
  static constexpr const char* name = "truncate2";
  std::uint32_t operator()(const std::array<std::uint32_t, 2>& in) const {
    return (in[0] >> 16) | (in[1] & 0xffff'0000);
  }
};

Producer open_example() {
  Producer producer{{{"producer", "example"}, {"device", "Bob's GPU"}}, {}};
  add<TruncatePair, std::array<std::uint32_t, 2>, 2>(producer.functions, {f32, bf16, "rtz"});
  return producer;
}

using Rule = std::function<std::uint32_t(std::uint32_t)>;

struct FollowRule {
  static constexpr const char* name = "rule";
  std::uint32_t operator()(std::uint32_t in, const Rule* rule) const { return (*rule)(in); }
};

using Rows = std::vector<std::array<std::uint32_t, 3>>;

Rows found_runs(const Rule& rule, const Range& range, const ScanLimits& limits) {
  Functions functions;
  add<FollowRule, std::uint32_t>(functions, {f32, f32}, &rule);
  Rows rows;
  const auto keep = [&](const Run& run) {
    rows.push_back({run.first, run.last, run.output});
    return true;
  };
  CHECK(find_runs(functions.at(0).scan, range, keep, limits));
  return rows;
}

Rows runs_one_by_one(const Rule& rule, const Range& range) {
  Rows rows;
  for (std::uint64_t wide = range.first; wide <= range.last; ++wide) {
    const auto input = static_cast<std::uint32_t>(wide);
    if (rows.empty() || rows.back()[2] != rule(input)) rows.push_back({input, 0, rule(input)});
    rows.back()[1] = input;
  }
  return rows;
}

std::string batch(std::uint64_t count, const std::string& elements) {
  Bytes prefix;
  append_element(prefix, f64, count);
  return std::string(prefix.begin(), prefix.end()) + elements;
}

struct Outcome {
  int status;
  std::string out;
  std::string errors;
};

Outcome run(const std::vector<std::string>& words, const std::string& input = "",
            const std::function<Producer()>& open_producer = open_example) {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream errors;
  const int status = run_command(words, open_producer, {in, out, errors});
  return {status, out.str(), errors.str()};
}

constexpr const char* id = "truncate2/f32/bf16/rtz/nosat";
constexpr const char* lane_1 = "truncate2:lane=1/f32/bf16/rtz/nosat";

}  // namespace

TEST_CASE("a capture's inputs hold ties and their neighbours and the specials") {
  const auto chosen = [](const Layout& from, const Layout& to) {
    const auto inputs = choose_inputs(from, to);
    return std::set<std::uint64_t>(inputs.begin(), inputs.end());
  };
  const auto to_f16 = chosen(f32, f16);
  for (const std::uint64_t input : {0x33000000U, 0x33000001U, 0x477fefffU, 0x477ff000U, 0xc77ff000U,
                                    0x80000000U, 0x7f800000U, 0x7f800001U, 0xffc00000U}) {
    CHECK(to_f16.count(input) == 1);
  }
  CHECK(chosen(f64, bf16).count(0x3ff0100000000001) == 1);
  CHECK(chosen(f16, f8e4m3fn).count(0x5f40) == 1);  // 464
  CHECK(chosen(f32, f8e8m0fnu).count(0x00400001) == 1);
  CHECK(chosen(f6e2m3fn, f16).size() == 64);
}

TEST_CASE("every input of a packed function goes through every lane beside another value") {
  const auto inputs = choose_inputs(f4e2m1fn, f16);
  for (const std::size_t lanes : {2U, 4U}) {
    const auto spread = spread_over_lanes(inputs, lanes);
    std::set<std::pair<std::uint64_t, std::size_t>> seen;
    for (std::size_t row = 0; row < spread.size(); ++row) {
      seen.emplace(spread[row], row % lanes);
      if (row % lanes > 0) CHECK(spread[row] % 8 != spread[row - 1] % 8);
    }
    CHECK(seen.size() == 16 * lanes);
  }
}

TEST_CASE("pairs state the provenance and the conversion and the lane") {
  const Outcome outcome = run({"capture", "pairs"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out.starts_with(
      "# producer: example\n# device: Bob's GPU\n# function: truncate2\n# from: f32\n# to: bf16\n"
      "# round: rtz\n# overflow: nosat\ninput,output,lane\n00000000,0000,0\n"));
  CHECK_CONTAINS(outcome.out, "\n3f808001,3f80,1\n");
}

TEST_CASE("sweeps are quoted for a shell") {
  CHECK(run({"./capture", "sweeps"}).out ==
        "--from f32 --to bf16 --round rtz --overflow nosat --provenance producer='example' "
        "--provenance device='Bob'\\''s GPU' --provenance function='truncate2' "
        "--serve-cmd './capture serve truncate2/f32/bf16/rtz/nosat'\n");
  CHECK_CONTAINS(run({"my capture", "sweeps"}).out, "--serve-cmd ''\\''my capture'\\'' serve ");
}

TEST_CASE("the filter answers any number of whole elements") {
  CHECK(run({"capture", "filter", id}, "..ab..cd..ef").out == "abcdef");
  CHECK(run({"capture", "filter", id}).status == 0);
  const std::size_t beyond_one_read = (std::size_t{1} << 20) + 1;
  const std::string out =
      run({"capture", "filter", id}, std::string(4 * beyond_one_read - 2, '.') + "yz").out;
  CHECK(out.size() == 2 * beyond_one_read);
  CHECK(out.ends_with("..yz"));
}

TEST_CASE("the server answers each batch whatever its length") {
  const Outcome outcome =
      run({"capture", "serve", id}, batch(3, "..ab..cd..ef") + batch(0, "") + batch(1, "..gh"));
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "abcdefgh");
  CHECK(run({"capture", "serve", lane_1}, batch(2, "..ab..cd")).out == "abcd");
}

TEST_CASE("runs are those of one value at a time however little room they have") {
  const std::vector<Rule> rules = {
      [](std::uint32_t) { return 0U; },
      [](std::uint32_t x) { return x; },
      [](std::uint32_t x) { return x / 1024; },
      [](std::uint32_t x) { return x / 37; },
      [](std::uint32_t x) { return (x * 2654435761U) >> 31; },
      [](std::uint32_t x) { return x % 4096 > 3000 ? x : 0xffff'ffff; }};
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    for (const Range range : {Range{0, 0}, Range{0, 4096}, Range{0x7fff'f123, 0x8000'0777},
                              Range{0xffff'e001, 0xffff'ffff}}) {
      const Rows expected = runs_one_by_one(rules[rule], range);
      for (const ScanLimits limits : {ScanLimits{}, {1, 1U << 28}, {7, 3000}, {100, 2048}}) {
        CAPTURE(rule, range.first, limits.capacity);
        CHECK((found_runs(rules[rule], range, limits) == expected));
      }
    }
  }
}

TEST_CASE("one odd output is a run of its own at the edge of any stretch or window") {
  for (const std::uint32_t odd : {1U, 1023U, 1024U, 1025U, 2047U, 2048U, 2049U, 4998U}) {
    const Rule rule = [odd](std::uint32_t x) { return x == odd ? 9U : 5U; };
    CHECK(found_runs(rule, {0, 4999}, {4, 2048}) ==
          Rows{{0, odd - 1, 5}, {odd, odd, 9}, {odd + 1, 4999, 5}});
  }
}

TEST_CASE("findings that no kernel should give are refused") {
  for (const Findings& findings :
       {Findings{1, {{5, 1}}, {0}}, Findings{1, {{10, 1}}, {0}}, Findings{1, {{20, 1}}, {0}},
        Findings{10, {}, {}}, Findings{2, {{12, 1}, {12, 2}}, {0}}}) {
    CHECK_THROWS_AS(find_runs([&](const Window&) { return findings; }, {10, 19},
                              [](const Run&) { return true; }),
                    std::runtime_error);
  }
}

TEST_CASE("lanes of four bits are packed with the first lowest") {
  const Lanes<std::uint32_t, 8> lanes{{1, 2, 3, 4, 5, 6, 7, 0xf8}};
  std::uint32_t packed = 0;
  lanes.pack_into(packed);
  CHECK(packed == 0x8765'4321);
  Lanes<std::uint32_t, 8> unpacked{};
  unpacked.unpack_from(0x8765'4321);
  for (std::size_t lane = 0; lane < 8; ++lane) CHECK(unpacked.codes[lane] == lane + 1);
}

TEST_CASE("a capture of runs has each lane as a function") {
  CHECK(run({"capture", "list"}).out ==
        id + std::string("\ntruncate2:lane=0/f32/bf16/rtz/nosat\n") + lane_1 + '\n');
  const Outcome outcome = run({"capture", "runs", "--range", "0x3f80fff0-3f820000", lane_1});
  CHECK(outcome.status == 0);
  CHECK(outcome.out ==
        "# schema: 2\n# producer: example\n# device: Bob's GPU\n# function: truncate2:lane=1\n"
        "# from: f32\n# to: bf16\n# round: rtz\n# overflow: nosat\ninput,input_last,output\n"
        "3f80fff0,3f80ffff,3f80\n3f810000,3f81ffff,3f81\n3f820000,3f820000,3f82\n");
  CHECK_CONTAINS(outcome.errors, ": 65553 inputs in 3 runs, ");

  const std::string all = run({"capture", "runs", "--range", "0-0"}).out;
  CHECK(all.starts_with(run({"capture", "pairs"}).out));
  CHECK_CONTAINS(all, "truncate2:lane=0\n");
  CHECK_CONTAINS(all, "truncate2:lane=1\n");
}

TEST_CASE("a binade with too many runs is cut short aloud and the rest still runs") {
  CHECK(run({"capture", "runs", "--range", "0-2ffff", "--max-runs", "3"}).status == 0);
  const Outcome outcome = run({"capture", "runs", "--range", "7d0000-82ffff", "--max-runs", "2"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out.ends_with(
      "007d0000,007dffff,007d\n007e0000,007effff,007e\n"
      "# note: too many runs, so the inputs from 007f0000 to 007fffff are left out\n"
      "00800000,0080ffff,0080\n00810000,0081ffff,0081\n"
      "# note: too many runs, so the inputs from 00820000 to 0082ffff are left out\n"));
  CHECK_CONTAINS(outcome.errors,
                 std::string(lane_1) + ": 262144 inputs in 4 runs, 131072 LEFT OUT");
  CHECK_CONTAINS(outcome.errors, "2 of the functions");
  CHECK(run({"capture", "runs", "--range", "fffe0000-ffffffff", "--max-runs", "1"}).status == 1);
}

TEST_CASE("a capture program writes nothing after bad usage or without its device") {
  const auto no_device = []() -> Producer { throw std::runtime_error("cannot find a GPU"); };
  const std::vector<std::pair<Outcome, std::string>> cases = {
      {run({"capture"}), "usage: capture"},
      {run({"capture", "filter"}), "usage: capture"},
      {run({"capture", "filter", "nope"}), "there is no function 'nope'"},
      {run({"capture", "filter", id}, "12345"), "ends inside an element of 4 bytes"},
      {run({"capture", "serve", id}, "1234"), "ends inside a count"},
      {run({"capture", "serve", id}, batch(2, "1234")), "ends inside a batch"},
      {run({"capture", "serve", id}, "12345678"), "over the limit of 16777216"},
      {run({"capture", "runs", lane_1, "nope"}), "there is no function 'nope'"},
      {run({"capture", "runs", "--rnage", "0-1"}), "runs has no option --rnage"},
      {run({"capture", "runs", "--range"}), "--range needs"},
      {run({"capture", "runs", "--range", "2-1"}), "not '2-1'"},
      {run({"capture", "runs", "--range", "0-100000000"}), "--range needs"},
      {run({"capture", "runs", "--range", "0-1g"}), "--range needs"},
      {run({"capture", "runs", "--max-runs", "0"}), "--max-runs needs"},
      {run({"capture", "runs"}, "", no_device), "capture: cannot find a GPU"},
      {run({"capture", "pairs"}, "", no_device), "capture: cannot find a GPU"}};
  for (const auto& [outcome, message] : cases) {
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.errors, message);
  }
}

TEST_CASE("a capture stops before a dot product that is wrong on small integers") {
  const auto dot = [](const char* name, bool swaps_two) {
    const auto compute = [=](const OperandRows& rows) {
      Codes sums;
      for (Operands row : rows) {
        if (swaps_two) std::swap(row.b[0], row.b[3]);
        sums.push_back(signed_code(f16, signed_value(f16, row.c) + sum_of_products(f16, row)));
      }
      return sums;
    };
    return Operation{name, "dot", f16, f16, compute, 4, "volta"};
  };
  const auto open = [&] {
    Producer producer = open_example();
    producer.matrix = [&] { return Operations{dot("right", false), dot("swapped", true)}; };
    return producer;
  };
  const Outcome outcome = run({"capture", "matrix"}, "", open);
  CHECK(outcome.status == 2);
  CHECK_CONTAINS(outcome.errors, "swapped fails the check with small integers");
  CHECK_CONTAINS(outcome.out, "right\n# op: dot\n# from: f16\n# to: f16\n# unit: volta\na,b,c,");
  CHECK(outcome.out.find("swapped") == std::string::npos);
  CHECK(run({"capture", "matrix", "right"}, "", open).status == 0);
  CHECK_CONTAINS(run({"capture", "matrix", "nope"}, "", open).errors, "has: right swapped");
  CHECK_CONTAINS(run({"capture", "arithmetic"}, "", open).errors, "nothing for the arithmetic");
}

TEST_CASE("a capture's fma operands hold sums that f32 rounds onto a tie") {
  for (const Layout& format : {f16, bf16}) {
    int found = 0;
    for (const Operands& row : choose_arithmetic_operands("fma", format)) {
      const double product = sum_of_products(format, row);
      const double c = signed_value(format, row.c);
      const bool f32_loses_c = c != 0 && std::fabs(c) < std::ldexp(std::fabs(product), -25);
      found += f32_loses_c && distance_from_tie(format, product) == 0 ? 1 : 0;
    }
    CHECK(found >= 100);
  }
}
