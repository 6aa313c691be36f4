// What a sweep must not take on trust: its probes, its shards and its profile.

#include "running.hpp"

using namespace halfulp::testing;

namespace {

std::string sweep_of(const std::string& symbol) {
  return "sweep --from f32 --to bf16 --lib '" HALFULP_SAMPLE_LIBRARY "' --symbol " + symbol + " ";
}

std::string profile_with(const std::string& entries) {
  return R"({"schema": 2, "entries": [)" + entries + "]}";
}

}  // namespace

TEST_CASE("an answer that only the probes get is judged, though they all get the same") {
  Scratch folder;
  const Run run =
      run_verify(folder, sweep_of("truncate_if_sorted") + "--round rtz --shard 128/512 --json");
  CHECK(run.status == 1);
  CHECK(run.json()["summary"]["mismatch"] == 0);
  CHECK_CONTAINS(run.out, "and should give 0x3f");
}

TEST_CASE("answers to an unspecified input may differ from call to call") {
  Scratch folder;
  const std::string sweep =
      "sweep --from f32 --to u8 --round rtz --cover edges --lib '" HALFULP_SAMPLE_LIBRARY
      "' --symbol to_byte_or_anything";
  CHECK(run_verify(folder, sweep).status == 0);
  folder.write("p.json", R"({"entries": [],
    "conventions": [{"source": "a test", "fixes": ["out-of-range"]}]})");
  CHECK(run_verify(folder, sweep + " --profile p.json").status == 1);
}

TEST_CASE("shards of two builds do not merge") {
  Scratch folder;
  const auto shard = [&](const std::string& number) {
    folder.write(number + ".json",
                 run_verify(folder, "sweep --from u8 --to u8 --cmd 'sh copy.sh' --json --shard " +
                                        number + "/2")
                     .out);
  };
  folder.write("copy.sh", "cat\n");
  shard("1");
  shard("2");
  CHECK(run_verify(folder, "merge 1.json 2.json").status == 0);
  folder.write("copy.sh", "cat -\n");
  shard("2");
  const Run merged = run_verify(folder, "merge 1.json 2.json");
  CHECK(merged.status == 2);
  CHECK_CONTAINS(merged.err, "converter's build");
}

TEST_CASE("builds are told apart by their answers, and profiles by their contents") {
  Scratch folder;
  const auto shard = [&](const std::string& number, const std::string& edit,
                         const std::string& round) {
    folder.write("edit.txt", edit);
    folder.write(
        "p.json",
        profile_with(R"({"id": "p", "kind": "policy", "source": "a test", "model": {"round": ")" +
                     round + "\"}}"));
    folder.write(number + ".json", run_verify(folder,
                                              "sweep --from u8 --to u8 --text-cmd 'sed -f "
                                              "edit.txt' --profile p.json --json --shard " +
                                                  number + "/2")
                                       .out);
  };
  shard("1", "", "rtz");
  shard("2", "s/^01$/00/", "rtz");
  CHECK_CONTAINS(run_verify(folder, "merge 1.json 2.json").err, "converter's build");
  shard("2", "", "rup");
  CHECK_CONTAINS(run_verify(folder, "merge 1.json 2.json").err, "profile's checksum");
  shard("2", "", "rtz");
  CHECK(run_verify(folder, "merge 1.json 2.json --complete").status == 0);
}

TEST_CASE("a complete sweep is an exhaustive one") {
  Scratch folder;
  const std::string sweep = "--complete sweep --from f16 --to f8e5m2 ";
  CHECK(run_verify(folder, sweep).status == 0);
  CHECK(run_verify(folder, sweep + "--shard 1/2").status == 1);
  folder.write("edges.json", run_verify(folder, sweep + "--cover edges --json").out);
  CHECK(run_verify(folder, "merge edges.json").status == 0);
  CHECK(run_verify(folder, "merge edges.json --complete").status == 1);
}

TEST_CASE("a simulator's x is one wrong value") {
  Scratch folder;
  const Run run = run_verify(folder, "sweep --from u8 --to u8 --text-cmd 'sed s/^2a$/xx/' --json");
  CHECK(run.status == 1);
  CHECK((run.json()["summary"]["match"] == 255 && run.json()["summary"]["mismatch"] == 1));
  CHECK((run.json()["failures"][0]["input"] == "0x2a" &&
         run.json()["failures"][0]["observed"] == "x"));

  const std::string widen = "sweep --from u8 --to u16 --text-cmd 'sed \"s/^/00/;s/^002a/0x2a/\"' ";
  CHECK(run_verify(folder, widen + "--save a.csv").status == 1);
  CHECK(run_verify(folder, "a.csv --json").json()["summary"]["mismatch"] == 1);
}

TEST_CASE("among 2^32 inputs, a profile is exhaustive unless its faults may not be monotonic") {
  Scratch folder;
  const auto report = [&](const std::string& model) {
    folder.write("p.json",
                 profile_with(R"({"id": "p", "kind": "fault", "source": "a test", "model": )" +
                              model + "}"));
    return run_verify(folder, sweep_of("truncate_right") + "--profile p.json --json").json();
  };
  const auto by_keys = report(R"({"round": "rtz"})");
  CHECK((by_keys["summary"]["mismatch"] == 0 && by_keys["coverage"] == "exhaustive"));
  const auto by_monotonic = report(R"({"round": "rtz", "faults": ["lost-sticky-bits:1"]})");
  CHECK(
      (by_monotonic["summary"] == by_keys["summary"] && by_monotonic["coverage"] == "exhaustive"));
  const auto by_fault = report(R"({"round": "rtz", "faults": ["lost-carry"]})");
  CHECK(by_fault["coverage"] == "sampled");
  CHECK(by_fault["sweep"]["known_by_sample"] > 0);
}

TEST_CASE("a sweep passes over an exception's range, and not one input beyond it") {
  // Truncation gives 0x3f80 where rounding gives 0x3f81: from just past the tie to 0x3f80ffff.
  Scratch folder;
  const auto summary = [&](const std::string& first, const std::string& last) {
    folder.write("p.json",
                 profile_with(R"({"id": "p", "kind": "exception", "source": "a test",
      "when": {"from": "f32", "to": "bf16"}, "exceptions": [{"input": ")" +
                              first + R"(", "last": ")" + last + R"(", "output": "3f80"}]})"));
    const auto counts = run_verify(folder, sweep_of("truncate_right") +
                                               "--shard 16257/65536 --profile p.json --json")
                            .json()["summary"];
    return std::pair<int, int>(counts["known"], counts["mismatch"]);
  };
  CHECK(summary("3f808001", "3f80ffff") == std::pair(0x7fff, 0));
  CHECK(summary("3f808002", "3f80fffe") == std::pair(0x7ffd, 2));
  CHECK(summary("3f80a123", "3f80a123") == std::pair(1, 0x7ffe));
}

TEST_CASE("one version must explain all the shards of a sweep") {
  Scratch folder;
  const auto entry = [](const std::string& versions, const std::string& input) {
    return R"({"kind": "exception", "source": "a test", "when": {"from": "u8", "to": "u8"}, "id": ")" +
           input + R"(", "versions": )" + versions +
           R"(, "exceptions": [{"output": "00", "input": ")" + input + "\"}]}";
  };
  folder.write("p.json", profile_with(entry(R"({"before": "2"})", "01") + "," +
                                      entry(R"({"from": "2"})", "ff")));
  const std::string sweep =
      "sweep --from u8 --to u8 --text-cmd 'sed -E \"s/^(01|ff)$/00/\"' --profile p.json --json ";
  CHECK(run_verify(folder, sweep).status == 1);
  folder.write("1.json", run_verify(folder, sweep + "--shard 1/2").out);
  folder.write("2.json", run_verify(folder, sweep + "--shard 2/2").out);
  CHECK(run_verify(folder, "merge 1.json 2.json").status == 1);
}
