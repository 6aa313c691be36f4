// Sweeps, shards, saved captures and generated vectors.

#include "running.hpp"

using namespace halfulp::testing;

namespace {

const std::string truncation =
    "sweep --from f32 --to bf16 --lib '" HALFULP_SAMPLE_LIBRARY "' --symbol truncate_right ";

}  // namespace

TEST_CASE("the built-in sweep takes every narrower format, mode and policy") {
  Scratch folder;
  const auto report = run_verify(folder, "sweep --all --shard 32513/65536 --json").json();
  CHECK(report["conversions"].size() == 432);
  CHECK(report["summary"]["match"] == 18 * 8 * 3 * 65536);
  CHECK(report["coverage"] == "sampled");
  CHECK(run_verify(folder, "sweep --all --to f4e2m1fn --overflow nosat --cover edges").status == 0);
  const auto small = run_verify(folder, "sweep --all --from f8e5m2 --round rup --json").json();
  CHECK(small["summary"]["match"] == 7 * 3 * 256);
  CHECK(small["coverage"] == "exhaustive");
}

TEST_CASE("mismatches are counted exactly, whatever the threads") {
  // In the binade of 1, truncation misses each of 128 upper halves, and the 64 ties above odd
  // codes.
  Scratch folder;
  const Run run = run_verify(folder, truncation + "--shard 128/512 --json");
  CHECK(run.status == 1);
  CHECK(run.json()["conversions"][0]["kinds"] ==
        nlohmann::json::parse(
            R"([{"kind": "tie", "count": 64}, {"kind": "rounding", "count": 4194176}])"));
  CHECK(run_verify(folder, truncation + "--shard 9/128 --json --threads 1").out ==
        run_verify(folder, truncation + "--shard 9/128 --json --threads 3").out);
  CHECK(run_verify(folder, truncation + "--shard 128/512 --tolerance 1").status == 0);
}

TEST_CASE("a profile makes a live deviation known, and only as far as it predicts") {
  Scratch folder;
  folder.write(
      "p.json",
      R"({"entries": [{"id": "p/cut", "kind": "policy", "source": "a test", "versions": {"before": "2"}, "model": {"round": "rtz"}}]})");
  const auto summary = [&](const std::string& arguments) {
    return run_verify(folder, arguments + " --profile p.json --json").json()["summary"];
  };
  CHECK(summary(truncation + "--shard 128/512")["known"] == 4194240);
  CHECK(summary(truncation + "--shard 128/512 --provenance version=2.0")["mismatch"] == 4194240);
  CHECK(summary(replaced(truncation, "_right", "_but_one") + "--shard 37/512")["mismatch"] == 1);
}

TEST_CASE("merged shards give the report of the whole") {
  Scratch folder;
  const std::string sweep = "sweep --from bf16 --to f16 --cmd cat --json ";
  const auto whole = run_verify(folder, sweep).json();
  for (const char* shard : {"0", "1", "2"})
    folder.write(
        std::string(shard) + ".json",
        run_verify(folder, std::string(sweep).append("--shard ").append(shard).append("/3")).out);
  const Run merged = run_verify(folder, "merge 2.json 0.json 1.json --json");
  CHECK(merged.status == 1);
  for (const char* key : {"summary", "coverage", "failures", "conversions", "probes", "files"})
    CHECK(merged.json()[key] == whole[key]);

  const Run partial = run_verify(folder, "merge 2.json 1.json");
  CHECK(partial.status == 2);
  CHECK_CONTAINS(partial.err, "missing: 3/3");
  CHECK_CONTAINS(partial.out, "Coverage: sampled; only 2 of 3 shards");
  CHECK_CONTAINS(run_verify(folder, "merge 1.json 1.json").err, "shard 1/3 is given twice");
  folder.write("hip.json", run_verify(folder, sweep + "--shard 2/3 --profile hip").out);
  CHECK_CONTAINS(run_verify(folder, "merge 1.json hip.json").err, "its profile is 'hip'");
  folder.write("other.json", run_verify(folder, sweep + "--shard 2/3 --round rtz").out);
  CHECK_CONTAINS(run_verify(folder, "merge 1.json other.json").err,
                 "other.json: error: it is from another sweep");
}

TEST_CASE("a saved sweep replays with the same verdict") {
  Scratch folder;
  const auto live =
      run_verify(
          folder,
          "sweep --from bf16 --to f16 --cmd cat --save a.csv --provenance origin=device --json")
          .json();
  CHECK(run_verify(folder, "a.csv --json").json()["summary"] == live["summary"]);
  CHECK_CONTAINS(read_file(folder.path() / "a.csv"), "# origin: device\n");
  run_verify(folder, replaced(truncation, "_right", "_but_one") +
                         "--round rtz --shard 37/512 --save b.csv");
  CHECK_CONTAINS(run_verify(folder, "b.csv").out, "input    0x12345678");
  CHECK(run_verify(folder,
                   "sweep --from f16 --to f8e5m2 --round src --random-bits 5 --seed 9 --shard 2/4 "
                   "--save c.csv")
            .status == 0);
  CHECK_CONTAINS(run_verify(folder, "c.csv").out, "PASS: 16,384 values");
  CHECK(run_verify(folder, "sweep --from u8 --to f16 --save absent/d.csv").status == 2);
}

TEST_CASE("generated vectors hold the edges in every form") {
  Scratch folder;
  const std::string gen = "gen --from f32 --to f8e4m3fn ";
  const std::string pairs = run_verify(folder, gen).out;
  CHECK_CONTAINS(pairs, "\n43e80000,7e\n43e80001,7f\n");
  CHECK(run_verify(folder, "-", pairs).status == 0);
  const std::string testfloat = run_verify(folder, gen + "--format testfloat").out;
  CHECK_CONTAINS(testfloat, "\n43E80000 7E 01\n43E80001 7F 05\n");
  CHECK(run_verify(folder, "- --from f32 --to f8e4m3fn", testfloat).status == 0);
  CHECK_CONTAINS(run_verify(folder, gen + "--format readmemh").out,
                 "// to: f8e4m3fn\n00000000_00\n");
  CHECK_CONTAINS(run_verify(folder, gen + "--format raw").out,
                 std::string_view("\x01\x00\xe8\x43\x7f", 5));
  CHECK(run_verify(folder, "gen --from u4 --to i16 --format raw --part outputs").out.substr(0, 6) ==
        std::string_view("\0\0\1\0\2\0", 6));
  CHECK(run_verify(folder, gen + "--part inputs").status == 2);
}
