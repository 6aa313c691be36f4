// The part that the GPU and OpenCL captures share, around a converter that needs no vendor.

#include "../commands.hpp"

#include <set>
#include <sstream>

#include "testing/catch.hpp"

using namespace halfulp::capture;

namespace {

/// Truncating f32 to bf16 keeps the top two bytes.
Bytes truncate_pairs(const Bytes& in) {
  if (in.size() % 8 != 0) throw std::logic_error("half a pair");
  Bytes out;
  for (std::size_t i = 0; i < in.size(); i += 4) out.insert(out.end(), {in[i + 2], in[i + 3]});
  return out;
}

Producer open_example() {
  return {{{"producer", "example"}, {"device", "Bob's GPU"}},
          {{"truncate2", {f32, bf16, "rtz"}, 2, truncate_pairs}}};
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
        "--cmd './capture filter truncate2/f32/bf16/rtz/nosat'\n");
  CHECK_CONTAINS(run({"my capture", "sweeps"}).out, "--cmd ''\\''my capture'\\'' filter ");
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

TEST_CASE("a capture program writes nothing after bad usage or without its device") {
  const auto no_device = []() -> Producer { throw std::runtime_error("cannot find a GPU"); };
  const std::vector<std::pair<Outcome, std::string>> cases = {
      {run({"capture"}), "usage: capture"},
      {run({"capture", "filter"}), "usage: capture"},
      {run({"capture", "filter", "nope"}), "there is no function 'nope'"},
      {run({"capture", "filter", id}, "12345"), "ends inside an element of 4 bytes"},
      {run({"capture", "pairs"}, "", no_device), "capture: cannot find a GPU"}};
  for (const auto& [outcome, message] : cases) {
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.errors, message);
  }
}
