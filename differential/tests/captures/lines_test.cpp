// The forms that hold one case to a line: pairs, TestFloat and decimal vectors.

#include <zlib.h>

#include "replaying.hpp"

using namespace halfulp;
using namespace halfulp::testing;

namespace {

const std::string key_lines = "# from: f32\n# to: f8e4m3fn\n";
const std::string rows = "input,output\n3f880001,39\n3f880000,39\n";

std::string every_line(const std::string& text, char from, std::string_view to) {
  std::string changed;
  for (const char c : text) changed.append(c == from ? to : std::string_view(&c, 1));
  return changed;
}

}  // namespace

TEST_CASE("a pairs mismatch shows its place and its bits and values") {
  CHECK_CONTAINS(printed(replay_text(key_lines + rows)),
                 "/a:5: mismatch (from=f32 to=f8e4m3fn)\n"
                 "    input    0x3f880000  1.0625\n"
                 "    observed 0x39        1.125\n"
                 "    expected 0x38        1\n");
}

TEST_CASE("pairs are read however they were saved") {
  const std::string clean = key_lines + rows;
  const std::vector<std::string> forms = {
      every_line(clean, '\n', "\r\n"),
      every_line(clean, '\n', "\r"),
      every_line(clean, '\n', ",,\n,\n\n"),
      every_line(clean, ',', "\t"),
      every_line(clean, ',', " ; "),
      every_line(clean, ',', "   "),
      "\xef\xbb\xbf" + clean,
      as_utf16(clean),
      "Results of the input and output run\nsep=,\n" + clean,
      std::string("\"# FROM: F32\",\"\"\n#to=float8_e4m3fn\n\"Output\",\"note\",\"Input\"\n") +
          "\"0X39\",\"a, \"\"b\"\"\nc\",3F880001\n39,,0x3f880000",
      "12 25 26\n25 Dec 2026\n1024 2048\n" + clean,
      "{\"level\": \"info\"}\n{\"level\": \"info\"}\n" + clean,
      "Dec 25, 2026\nf32, f16\nRun 12, 2026\n25/12/2026,10:00\n" + clean,
      every_line(clean, ' ', "\xc2\xa0"),
      "\"#\xc2\xa0to:\xc2\xa0 f8e4m3fn\"\n# from: f32\n" + rows,
      key_lines + "#,input,output\n1,3f880001,39\n2,3f880000,39\n",
      "```csv\n" + clean + "```\n\x1a",
      every_line(clean, ',', "\xc2\xa0, \xc2\xa0"),
      key_lines + "'input','output'\n=\"3f880001\",'39\n\"=\"\"3f880000\"\"\",'39'\n",
      key_lines + "input    output\n-----    ------\n3f880001 39\n3f880000 39\n",
      key_lines + "| input | output |\n|---|--:|\n| 3f880001 | 39 |\n| 3f880000 | 39 |\n",
      key_lines + "input_value;output_value\n1,0625001;1,125\n1,0625;1,1\n",
      key_lines + "schema,input,output\n1,3f880001,39\npublic,3f880000,39\n",
      key_lines + "# input,output\n3f880001,39\n3f880000,39\n",
      "to,from,input,output\nf8e4m3fn,f32,3f880001,39\n\"custom:e=4,m=3\",f32,3f880000,39\n",
      key_lines + "input_value,output_value\n1.0625001,1.125\n1.0625,1.1\n"};
  for (const std::string& form : forms) {
    CAPTURE(form);
    CHECK(tally(replay_text(form)) == "1 match, 1 mismatch");
  }

  Scratch folder;
  const std::string path = folder.write("a.gz", "");
  gzFile gzip = gzopen(path.c_str(), "wb");
  gzputs(gzip, clean.c_str());
  gzclose(gzip);
  CHECK(tally(replay_path(path)) == "1 match, 1 mismatch");
  CHECK_CONTAINS(printed(replay_text(read_file(path).substr(0, 40))), "damaged or cut short");
}

TEST_CASE("gzip may be joined or padded, and is refused wherever it was cut") {
  // It ends with a buffer that is just full, where a cut is easiest to miss.
  std::string text = key_lines + "input,output\n3f880001,39\n";
  text.resize(1 << 16, '\n');
  Scratch folder;
  const std::string path = folder.write("a.gz", "");
  gzFile gzip = gzopen(path.c_str(), "wb");
  gzputs(gzip, text.c_str());
  gzclose(gzip);
  const std::string whole = read_file(path);
  CHECK(tally(replay_text(whole + whole)) == "2 match");
  CHECK(tally(replay_text(whole + std::string(9, '\0'))) == "1 match");
  CHECK(tally(replay_text(whole + "\r\n")) == "1 match");
  CHECK(tally(replay_text(whole + std::string(1 << 17, '\0') + whole)) == "2 match");
  for (const std::string& tail : {std::string("0,1\n"), std::string("\0\0x", 3), whole.substr(1)})
    CHECK_CONTAINS(printed(replay_text(whole + tail)), "other data follows the end of its gzip");
  for (std::size_t cut = 1; cut <= 12; ++cut) {
    CAPTURE(cut);
    const std::string start = whole.substr(0, whole.size() - cut);
    CHECK_CONTAINS(printed(replay_text(start)), "damaged or cut short");
    CHECK_CONTAINS(printed(replay_text(whole + start)), "damaged or cut short");
  }
}

TEST_CASE("a date or a log may stand above vectors") {
  for (const std::string title :
       {"25 12 2026\n", "12 34 56\n", "2026 12 25\n", "{\"level\": \"info\"}\n"}) {
    CAPTURE(title);
    CHECK(tally(replay_text(title + "3F801001 3C01 01\n", with_flags("from=f32 to=f16"))) ==
          "1 match");
    CHECK(tally(replay_text(title + "f32_to_f16\n3F801001 3C01 01\n")) == "1 match");
    CHECK(tally(replay_text(title + "2E66 3DCCCCCD 3FB999999999999A 0.1\n")) == "3 match");
  }
  CHECK(tally(replay_text("4000 40 00\n", with_flags("from=f16 to=f8e5m2"))) == "1 match");
}

TEST_CASE("a column beats the header and a flag beats both and says so") {
  const std::string file =
      key_lines + "# round: rtz\nround,input,output\n,3f880001,38\nrup,3f800001,39\n";
  CHECK(tally(replay_text(file)) == "2 match");
  const Report overridden = replay_text(file, with_flags("round=rne"));
  CHECK(tally(overridden) == "2 mismatch");
  CHECK_CONTAINS(printed(overridden), "--round rne overrides the file's round: rtz");
}

TEST_CASE("joined pairs files keep their own keys") {
  const std::string saturating = key_lines + "# overflow: satfinite\ninput,output\n7f800000,7e\n";
  CHECK(tally(replay_text(saturating + key_lines + "output,input\n7f,7f800000\n")) == "2 match");
  CHECK(tally(replay_text(saturating + "# overflow: nosat\n7f800000,7f\n")) == "2 match");
}

TEST_CASE("an output_value must be how its code prints") {
  const auto verdict = [](const std::string& row) {
    return tally(replay_text(key_lines + "input_value,output_value\n" + row));
  };
  CHECK(verdict("448,450") == "1 match");
  CHECK(verdict("1000,nan") == "1 match");
  CHECK(verdict("0x3fa00000,0x3a") == "1 match");
  CHECK(verdict("1.25,1.27") == "1 mismatch");
  CHECK(verdict("1.125,1") == "1 mismatch");
  CHECK(verdict("1000,1000") == "1 mismatch");
  CHECK(verdict("-0,0") == "1 mismatch");
  CHECK(tally(replay_text("from,to,input,output\ndecimal,f16,1.00048828125000000000001,3c01")) ==
        "1 match");
}

TEST_CASE("stochastic rows take R from a column or from a seed") {
  const std::string stochastic = key_lines + "# round: sra\n# random-bits: 2\n";
  CHECK(tally(replay_text(stochastic + "input,random,output\n3f840000,2,38\n3f840000,0x3,39\n")) ==
        "2 match");
  CHECK_CONTAINS(printed(replay_text(stochastic + "input,random,output\n3f840000,4,38\n")),
                 "a:6: error: random=4 does not fit");
  // Half a step goes up for R of 2 and 3. SplitMix64's first top bits for this seed are 1, 0 and 2.
  CHECK(
      tally(replay_text(
          stochastic + "# seed: 1234567\ninput,output\n3f880000,38\n3f880000,38\n3f880000,39\n")) ==
      "3 match");
}

TEST_CASE("bad pairs get their line and cause") {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {key_lines + rows + "3f80000g,38\n", "a:6: error: '3f80000g' is not a hex bit pattern"},
      {key_lines + rows + "3.00E+05,38\n", "a spreadsheet may have turned the hex into a number"},
      {key_lines + rows + "3f800000,300000\n", "a spreadsheet may have turned the hex"},
      {key_lines + rows + "40000000.0,40.0\n", "a spreadsheet may have turned the hex"},
      {key_lines + rows + "\"40,000,000\",40\n", "a spreadsheet may have turned the hex"},
      {key_lines + rows + "1-Dec,0\n", "a spreadsheet may have turned the hex"},
      {key_lines + rows + "1.5,3c\n", "numbers belong in input_value"},
      {key_lines + rows + "3f800000,138\n", "a:6: error: '138' does not fit in the 8 bits"},
      {key_lines + rows + "3f800000\n", "a:6: error: the row has 1 cell, but the header has 2"},
      {key_lines + rows + "3f800000,38,1\n", "a:6: error: the row has 3 cells"},
      {key_lines + rows + "#N/A,38\n", "a:6: error: '#N/A' is not a hex bit pattern"},
      {key_lines + rows + "3f800000,\n", "a:6: error: the row has no output"},
      {key_lines + rows + "\"3f800000,38\n", "a:6: error: a quote opens"},
      {"# from: f32\n" + rows, "a:3: error: 'to' is missing"},
      {key_lines + "# round: nearest\n" + rows, "a:3: error: round cannot be 'nearest'"},
      {key_lines + "# to: f16\n" + rows, "a:3: error: to is given twice"},
      {key_lines + "# origin: gpu\n" + rows, "a:3: error: origin cannot be 'gpu'"},
      {"# schema: 3\nin,out\n1,2\n", "a:1: error: schema 3 is from a newer halfulp"},
      {"# schema: 3\n" + key_lines + rows, "a:1: error: schema 3 is from a newer halfulp"},
      {key_lines + "input,output,schema\n0,0,3\n", "a:4: error: schema 3 is from a newer halfulp"},
      {key_lines + "3f800000,38\n" + rows, "a:3: error: this row comes before any header row"},
      {key_lines + "input,result\n", "a:3: error: no header row"},
      {key_lines + "input,output,input\n", "a:3: error: two columns are named 'input'"},
      {key_lines + "input,output\n", "nothing was checked"},
      {key_lines + rows + "---,---\n", "a:6: error: '---' is not a hex bit pattern"},
      {key_lines + "input_value,output\n\"1,125\",39\n", "a:4: error: '1,125' has a comma"},
      {key_lines + "input_value;output\n1.000,5;39\n", "a:4: error: '1.000,5' has a comma"},
      {"{\n\"input\",\n", "a:2: error: not valid JSON"},
      {std::string("PK\3\4\0\0", 6), "a:1: error: this is a workbook or a zip archive"},
      {"\3757zXZ", "a:1: error: this is compressed"},
      {"version https://git-lfs.github.com/spec/v1\n", "a:1: error: this is a Git LFS pointer"},
      {key_lines + as_utf16(rows), "only partly UTF-16"},
      {"", "a:1: error: the file is empty"},
      {"log" + std::string(100'000, '\n') + rows,
       "a header must be within the first 100,000 lines"},
      {"hello\n", "a:1: error: this is not a capture"}};
  for (const auto& [file, message] : cases) {
    const Report report = replay_text(file);
    CHECK_CONTAINS(printed(report), message);
    CHECK(report.status() == Status::unusable);
  }
  CHECK(tally(replay_text(key_lines + "input,output\nzz,38\n3f800000,38\n")) ==
        "1 match, 1 errors");
}

TEST_CASE("TestFloat lines take their function from the name or a prefix or flags") {
  const std::string lines = "3F801001 3C00 01\n477FF000 7BFF 01\n";
  CHECK(tally(replay_text(lines, {}, "f32_to_f16.rminMag.txt")) == "2 match");
  CHECK(tally(replay_text(lines, {}, "f32_to_f16.txt")) == "2 mismatch");
  CHECK(tally(replay_text("f32_to_f16 minMag\n" + lines)) == "2 match");
  CHECK(tally(replay_text(lines, with_flags("from=f32 to=f16 round=rdn"))) == "2 match");
  CHECK_CONTAINS(printed(replay_text(lines)),
                 "a:1: error: TestFloat's lines do not say what was converted");
  CHECK_CONTAINS(printed(replay_text(lines, {}, "f64_to_f16.txt")), "has 8 digits, but f64 has 16");
  CHECK(tally(replay_text("f32_to_f16 minMag\n3F801001 3C00\n" + lines + "3F80")) ==
        "2 match, 2 errors");
  CHECK(tally(replay_text("3F80100G 3C00 01\n" + lines, {}, "f32_to_f16.rmin")) ==
        "2 match, 1 errors");
}

TEST_CASE("a vector with a remark is checked or refused wherever it stands") {
  const std::string right = "3F800000 3C00 00\n";
  const std::string wrong = "3F800000 3C01 00";
  for (const std::string& above : {std::string(), right, right + "# source: a report\n"}) {
    const auto counts = [&](const std::string& remark) {
      const Report report =
          replay_text(std::string(above).append(wrong).append(remark).append(right),
                      with_flags("from=f32 to=f16"));
      return std::pair(report.totals().mismatch, report.error_count());
    };
    CAPTURE(above);
    CHECK(counts("  # seen in f32_to_f16 on a card\n") ==
          std::pair<std::uint64_t, std::uint64_t>(1, 0));
    CHECK(counts("  (seen in f32_to_f16 on a card)\n") ==
          std::pair<std::uint64_t, std::uint64_t>(0, 1));
  }
  const std::string one = "3C00 3F800000 3FF0000000000000 1\n";
  const std::string not_one = "3C01 3F800000 3FF0000000000000 1";
  CHECK(tally(replay_text(not_one + " # seen in a report\n" + one)) == "5 match, 1 mismatch");
  CHECK(tally(replay_text(not_one + " seen in that old report\n" + one)) == "3 match, 1 errors");
}

TEST_CASE("a key that vectors take or leave by surprise is named") {
  CHECK_CONTAINS(printed(replay_text("3F800001 3C01 01\n", {}, "f32_to_f16_max_values")),
                 "the file's name was read as round: rup");
  CHECK_CONTAINS(printed(replay_text("# round: rtz\n3C00 3F800000 3FF0000000000000 1\n")),
                 "decimal vectors take no keys from comments");
  CHECK_CONTAINS(printed(replay_text("# producer: hip\n# version: trunk\n" + key_lines + rows)),
                 "the version 'trunk' has no number");
}

TEST_CASE("TestFloat flags are checked") {
  CHECK_CONTAINS(printed(replay_text("f32_to_f16\n00000001 0000 01\n")),
                 "[inexact]\n    expected 0x0000      0  [inexact, underflow]");
  CHECK(tally(replay_text("f32_to_f16\n3F800000 3C00 08\n")) == "1 mismatch");
  CHECK(tally(replay_text("f16_to_i32\n3E00 00000002 00\n7C00 80000000 10\n7C00 80000000 00\n")) ==
        "1 match, 1 unspecified, 1 mismatch");
  CHECK(tally(replay_text("f16_to_i32 -exact\n3E00 00000002 01\n")) == "1 match");
}

TEST_CASE("a decimal vector is three observations") {
  const std::string line = "2E66 3DCCCCCD 3FB999999999999A 0.1\n";
  CHECK(tally(replay_text("Vectors of 2026\n" + line)) == "3 match");
  CHECK(tally(replay_text(replaced(line, "2E", "2G") + line)) == "3 match, 1 errors");
  CHECK(tally(replay_text(replaced(line, "CD", "CC"))) == "2 match, 1 mismatch");
  CHECK_CONTAINS(printed(replay_text(line + replaced(line, "0.1", "0.x"))),
                 "a:2: error: '0.x' is not a number");
  CHECK_CONTAINS(printed(replay_text(line + "2E66 3DCC")), "a:2: error:");
}
