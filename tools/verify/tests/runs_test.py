"""Files of runs: each row stands for all the inputs from one bit pattern to another."""

import json
import random
import struct

from scripting import ScratchTest, main, report_of, verify

SIGN = 1 << 31
HEADER = "# schema: 2\n# from: f32\n# to: f8e5m2\ninput,input_last,output\n"


def bits_of(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def e5m2_runs(ties_away=False):
    """All 2^32 inputs, from the midpoints between the format's values."""
    values = [c / 4 * 2.0**-14 if c < 4 else (4 + c % 4) * 2.0 ** (c // 4 - 17) for c in range(125)]
    runs, first = [], 0
    for code in range(124):
        tie = bits_of((values[code] + values[code + 1]) / 2)
        last = tie - (1 if ties_away or code % 2 else 0)
        runs.append((first, last, code))
        first = last + 1
    runs += [(first, 0x7F800000, 0x7C), (0x7F800001, 0x7FFFFFFF, 0x7F)]
    return runs + [(a | SIGN, b | SIGN, code | 0x80) for a, b, code in runs]


def text_of(runs, header=HEADER):
    return header + "".join(f"{a:08x},{b:08x},{code:02x}\n" for a, b, code in runs)


def with_wrong(runs, first, last, output):
    kept = []
    for a, b, code in runs:
        parts = [(a, min(b, first - 1), code), (max(a, last + 1), b, code)]
        kept += [part for part in parts if part[0] <= part[1]]
    return sorted([*kept, (first, last, output)])


class Runs(ScratchTest):
    def report(self, text, *flags):
        return report_of("replay", self.write("runs.csv", text), *flags)

    def diagnosis(self, runs, *flags):
        path = self.write("runs.csv", text_of(runs))
        return report_of("diagnose", path, *flags)["diagnosis"]

    def assert_error(self, text, *words):
        result = verify("replay", self.write("runs.csv", text))
        self.assertEqual(result.returncode, 2, result.stdout)
        for word in words:
            self.assertIn(word, result.stderr)

    def test_a_few_hundred_rows_prove_every_input(self):
        report = self.report(text_of(e5m2_runs()), "--complete")
        self.assertEqual((report["result"], report["summary"]["match"]), ("pass", 2**32))
        self.assertEqual((report["coverage"], report["files"][0]["coverage"]), ("exhaustive",) * 2)

    def test_order_and_agreeing_overlaps_change_nothing(self):
        runs = [*e5m2_runs(), (5, 77, 0), (0x7F000000, 0x7F800000, 0x7C)]
        random.Random(1).shuffle(runs)
        report = self.report(text_of(runs))
        self.assertEqual((report["summary"]["checked"], report["coverage"]), (2**32, "exhaustive"))

    def test_one_missing_input_makes_it_sampled(self):
        for missing in (0, 0x3F800001, 2**32 - 1):
            runs = [run for run in with_wrong(e5m2_runs(), missing, missing, -1) if run[2] >= 0]
            report = self.report(text_of(runs))
            self.assertEqual(
                (report["summary"]["match"], report["files"][0]["coverage"]), (2**32 - 1, "sampled")
            )

    def test_two_converters_do_not_add_up_to_one(self):
        runs = e5m2_runs()
        text = text_of(runs[:100], HEADER + "# function: a\n")
        text += text_of(runs[100:], "# function: b\n")
        self.assertEqual(self.report(text)["coverage"], "sampled")

    def test_one_wrong_input_is_found(self):
        for wrong in (0x00000001, 0x3F812345, 0xFF000000, 0x7FC00001):
            report = self.report(text_of(with_wrong(e5m2_runs(), wrong, wrong, 0x11)))
            self.assertEqual(report["summary"]["mismatch"], 1)
            self.assertEqual(report["failures"][0]["input"], f"0x{wrong:08x}")

    def test_a_run_that_goes_one_input_too_far_is_found(self):
        report = self.report(HEADER + "3f800000,3f900001,3c\n")
        self.assertEqual(
            (report["summary"]["match"], report["summary"]["mismatch"]), (2**20 + 1, 1)
        )
        self.assertEqual(report["failures"][0]["input"], "0x3f900001")

    def test_a_run_with_right_ends_is_checked_between_them(self):
        report = self.report(HEADER + "7fc00000,ffc00000,7f\n")
        self.assertEqual(report["summary"]["mismatch"], 0x7F800001)

    def test_bad_runs_are_errors(self):
        self.assert_error(HEADER + "3f800001,3f800000,3c\n", "runs.csv:5", "backwards")
        self.assert_error(HEADER + "10,20,00\n20,30,01\n", "runs.csv:6", "line 5", "0x00000020")
        self.assert_error(HEADER + "10,20,00\n15,,01\n", "contradicts")
        self.assert_error(HEADER + "10,1ffffffff,00\n", "runs.csv:5")
        self.assert_error(HEADER + "# round: stochastic\n10,20,00\n", "own row")
        wide = HEADER.replace("f32", "f64") + "0,ffffffffffffffff,01\n"
        self.assert_error(wide, "2^63")

    def test_without_the_schema_only_first_inputs_are_checked(self):
        text = text_of(e5m2_runs(), HEADER.replace("schema: 2", "schema: 1"))
        report = self.report(text, "--complete")
        self.assertEqual((report["result"], report["summary"]["match"]), ("fail", 252))
        self.assertIn("# schema: 2", report["gaps"][0]["reason"])

    def test_a_spreadsheet_may_hold_the_keys_as_columns(self):
        text = "Schema;From;To;Input;Input Last;Output\r\n2;f32;f16;0X0;0XFF;0\r\n;;;;;\r\n"
        self.assertEqual(self.report(text)["summary"]["match"], 256)

    def test_a_run_may_have_its_random_bits(self):
        header = HEADER.replace("output", "output,random") + "# round: sra\n# random-bits: 2\n"
        rows = "3f800000,3f87ffff,3c,3\n3f880000,3f9fffff,3d,3\n3f800000,3f9fffff,3c,0\n"
        summary = self.report(header + rows + rows)["summary"]
        self.assertEqual((summary["match"], summary["mismatch"]), (2**22, 0))

    def test_diagnosis_counts_every_input(self):
        diagnosis = self.diagnosis(e5m2_runs(ties_away=True))
        self.assertEqual((diagnosis["explained"], diagnosis["of"]), (2**32, 2**32))
        self.assertEqual(diagnosis["models"][0]["round"], "rna")
        self.assertEqual(diagnosis["models"][0]["causes"][0]["count"], 124)

    def test_an_unexplained_range_becomes_a_profile(self):
        runs = with_wrong(e5m2_runs(), 0x40123456, 0x40923456, 0x11)
        profile = self.folder / "profile.json"
        diagnosis = self.diagnosis(runs, "--save-profile", profile)
        (region,) = diagnosis["conversions"][0]["regions"]
        self.assertEqual(
            (region["first"], region["last"], region["count"]),
            ("0x40123456", "0x40923456", 2**23 + 1),
        )
        self.assertEqual(diagnosis["of"] - diagnosis["explained"], 2**23 + 1)
        summary = self.report(text_of(runs), "--profile", profile)["summary"]
        self.assertEqual((summary["known"], summary["mismatch"]), (2**23 + 1, 0))
        further = with_wrong(runs, 0x40923457, 0x40923457, 0x11)
        self.assertEqual(
            self.report(text_of(further), "--profile", profile)["summary"]["mismatch"], 1
        )

    def test_add_files_them_and_a_page_plots_them(self):
        path = self.write("runs.csv", text_of(e5m2_runs(), "# producer: mine\n" + HEADER))
        corpus = self.folder / "corpus"
        corpus.mkdir()
        self.assertEqual(verify("add", path, "--corpus", corpus).returncode, 0)
        self.assertEqual(report_of("replay", corpus)["summary"]["match"], 2**32)
        page = self.folder / "page.html"
        verify("replay", self.write("away.csv", text_of(e5m2_runs(True))), "--html", page)
        self.assertIn('<circle class="same"', page.read_text())

    def test_a_sweep_saves_its_runs_whole(self):
        saved = self.folder / "saved.csv"
        swept = verify(
            "sweep", "--from=f32", "--to=f8e5m2", "--shard=3/16", "--save", saved, "--json"
        )
        self.assertEqual(json.loads(swept.stdout)["summary"]["match"], 2**28)
        first, last = 2 << 28, (3 << 28) - 1
        self.assertIn(f"input,input_last,output\n{first:08x},{last:08x},00\n", saved.read_text())
        verify("sweep", "--from=f32", "--to=f8e5m2", "--shard=4/16", "--save", saved)
        wanted = [run for run in e5m2_runs() if last < run[0] and run[1] < 4 << 28]
        self.assertIn(text_of(wanted, ""), saved.read_text())


main()
