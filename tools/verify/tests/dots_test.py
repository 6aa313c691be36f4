"""Dot products. The matrix unit here is written in fractions, and shares nothing with halfulp."""

import math
import os
import sys
import unittest
from fractions import Fraction
from pathlib import Path

from scripting import ScratchTest, report_of, skip, verify

try:
    import numpy as np
except ImportError:
    skip("it needs numpy")

RANDOM = np.random.default_rng(2)
SHAPE = (150, 24)
A, B = (RANDOM.normal(size=(2, *SHAPE)) * 2.0 ** RANDOM.integers(-4, 3, (2, *SHAPE))).astype("f2")
C = RANDOM.normal(size=SHAPE[0]).astype("f4")


def exponent(x, least=-14):
    return max(math.frexp(float(x))[1] - 1, least)


def cut(x, last_bit, whole=int):
    return whole(x / Fraction(2) ** last_bit) * Fraction(2) ** last_bit


def unit_sum(a, b, c, group, kept, sum_bits=None, whole=int):
    total = Fraction(float(c))
    for first in range(0, len(a), group):
        pairs = zip(a[first : first + group], b[first : first + group], strict=True)
        terms = [(Fraction(float(x) * float(y)), exponent(x) + exponent(y)) for x, y in pairs]
        terms.append((total, exponent(total, -126)))
        largest = max((power for value, power in terms if value), default=0)
        total = sum(cut(value, largest - kept) for value, _ in terms)
        if sum_bits:
            total = cut(total, exponent(total, -999) - sum_bits)
        total = cut(total, exponent(total, -126) - 23, whole)
    return float(total)


def by_unit(*numbers):
    return np.array([unit_sum(*row, *numbers) for row in zip(A, B, C, strict=True)], "f4")


def running_sum(dtype, order=slice(None)):
    total = C.astype(dtype)
    for a, b in zip(A.T[order], B.T[order], strict=True):
        total = (total.astype("f8") + a.astype("f8") * b).astype(dtype)
    return total.astype("f4")


def hex_of(values):
    return " ".join(f"{code:x}" for code in np.atleast_1d(values).view(f"u{values.itemsize}"))


def capture(outputs, *keys, a=A, b=B, c=C):
    lines = ["# " + key for key in ("schema: 2", "op: dot", "from: f16", "to: f32", *keys)]
    rows = [",".join(map(hex_of, row)) for row in zip(a, b, c, outputs, strict=True)]
    return "\n".join([*lines, "a,b,c,output", *rows])


def numbers_of(model):
    return tuple(model.get(key) for key in ("group", "kept_bits", "sum_bits", "round"))


class DotTest(ScratchTest):
    def report(self, text, *flags):
        return report_of("replay", self.write("dots.csv", text), *flags)

    def models(self, text):
        diagnosis = report_of("diagnose", self.write("dots.csv", text))["diagnosis"]
        self.assertEqual(diagnosis["explained"], diagnosis["of"])
        return diagnosis["models"]


class Dots(DotTest):
    def test_a_unit_gives_only_its_own_results(self):
        units = {
            "volta": (4, 23),
            "ampere": (8, 24),
            "hopper": (16, 25),
            "cdna1": (4, 99, 0, round),
        }
        for made, numbers in units.items():
            text = capture(by_unit(*numbers))
            for unit in units:
                self.assertEqual(
                    self.report(text, "--unit", unit)["result"] == "pass", unit == made
                )

    def test_units_of_no_table_are_found(self):
        for numbers, wanted in [
            ((6, 19), (6, 19, None, "rtz")),
            ((12, 26, None, round), (12, 26, None, "rne")),
            ((3, 17, 15), (3, 17, 15, "rtz")),
        ]:
            text = capture(by_unit(*numbers))
            self.assertEqual(numbers_of(self.models(text)[0]), wanted)
            flags = zip(("--group", "--kept-bits", "--sum-bits", "--round"), wanted, strict=True)
            stated = [f"{flag}={value}" for flag, value in flags if value]
            self.assertEqual(self.report(text, *stated)["summary"]["match"], len(C))

    def test_a_running_sum_is_named_with_its_format(self):
        for dtype, name in [("f4", "f32"), ("f2", "f16")]:
            model = self.models(capture(running_sum(dtype)))[0]
            self.assertEqual((model["faults"], model["accumulate"]), (["running-sum"], name))

    def test_an_input_tells_apart_the_units_that_fit(self):
        a, b = A[:, :8], B[:, :8]
        outputs = np.array([unit_sum(*row, 16, 25) for row in zip(a, b, C, strict=True)], "f4")
        first, *others = self.models(capture(outputs, a=a, b=b))
        self.assertEqual(first["unit"], "hopper")
        (smaller,) = [model for model in others if numbers_of(model) == (8, 25, None, "rtz")]
        separation = smaller["separation"]
        x, y, c = (
            np.array([int(code, 16) for code in part.split(",")], width).view(
                width.replace("u", "f")
            )
            for part, width in zip(separation["input"].split(), ("u2", "u2", "u4"), strict=True)
        )
        for key, group in [("first", 16), ("this", 8)]:
            self.assertEqual(float(separation[f"{key}_value"]), unit_sum(x, y, c[0], group, 25))

    def test_any_order_is_within_the_bound_but_a_narrower_sum_is_not(self):
        for outputs in (
            running_sum("f4"),
            running_sum("f4", slice(None, None, -1)),
            by_unit(4, 23),
        ):
            report = self.report(capture(outputs, "accumulate: f32"), "--complete")
            self.assertEqual(report["result"], "pass")
            self.assertTrue(0 < report["bound"]["largest_share"] < 1)
        narrow = capture(running_sum("f2"))
        self.assertEqual(self.report(narrow, "--accumulate=f32")["result"], "fail")
        self.assertEqual(self.report(narrow, "--accumulate=f16")["result"], "pass")

    def test_the_bound_ends_where_it_is_said_to(self):
        # Three terms of 1 may be off by 3 * 3 * 2^-23, which is 4.5 steps of 3.
        for steps, verdict in [(4, "match"), (-4, "match"), (6, "mismatch"), (-6, "mismatch")]:
            text = capture([], "accumulate: f32", a=[], b=[], c=[])
            text += f"\n3c00 3c00,3c00 3c00,3f800000,{0x40400000 + steps:x}"
            self.assertEqual(self.report(text)["summary"][verdict], 1)

    def test_an_overflow_excuses_only_what_it_can_give(self):
        # 60000 + 60000, and then 60000 less, which a truncating sum in f16 makes 5504.
        two, three = "7b53 7b53,3c00 3c00,0,", "7b53 7b53 fb53,3c00 3c00 3c00,0,"
        rows = {
            two + "7f800000": "unspecified",
            two + "ff800000": "mismatch",
            two + "7fc00000": "mismatch",
            three + "45ac0000": "unspecified",
            three + "c5ac0000": "mismatch",
        }
        for row, verdict in rows.items():
            report = self.report(capture([], "accumulate: f16", a=[], b=[], c=[]) + "\n" + row)
            self.assertEqual(report["summary"][verdict], 1, row)

    def test_a_bound_that_says_little_is_a_gap_but_keeps_the_sign(self):
        ones = " ".join(["3c00"] * 2000)
        text = capture([], "accumulate: f16", a=[], b=[], c=[]) + f"\n{ones},{ones},0,"
        self.assertEqual(self.report(text + "44fa0000")["gaps"][0]["kind"], "sampled-value")
        self.assertEqual(self.report(text + "c4fa0000")["result"], "fail")

    def test_a_bound_that_can_hide_a_term_gets_a_note(self):
        for length, result, is_noted in [(2048, "45000000", False), (4096, "45800000", True)]:
            ones = " ".join(["3c00"] * length)
            text = capture([], "accumulate: f32", a=[], b=[], c=[]) + f"\n{ones},{ones},0,{result}"
            report = self.report(text, "--complete")
            self.assertEqual(report["result"], "pass")
            self.assertEqual("can hide a lost one" in str(report), is_noted)

    def test_a_flag_replaces_the_files_claim(self):
        report = self.report(capture(by_unit(4, 23), "unit: hopper"), "--accumulate=f32")
        self.assertEqual(report["result"], "pass")

    def test_a_name_that_nearly_states_a_claim_is_a_gap(self):
        text = capture(by_unit(4, 23), "unit: volta")
        for wrong in ("# operation: add\n", "# group_size: 4\n", "# tensor-core: ada\n"):
            self.assertEqual(self.report(wrong + text)["gaps"][0]["kind"], "unread-key")
        self.assertIn("'c'", self.report(text.replace("b,c,", "b,c_in,"))["gaps"][0]["reason"])

    def test_special_values(self):
        rows = {
            "7c00,0,0,7fc00000": "match",
            "7c00,3c00,0,7f800000": "match",
            "7c00,3c00,0,7fc00000": "mismatch",
            "3c00,3c00,0,7fc00000": "mismatch",
            "3c00,3c00,0,7f800000": "mismatch",
            "3c00,0,00000005,3f800000": "mismatch",
        }
        for claim in ("unit: hopper", "accumulate: f32"):
            for row, verdict in rows.items():
                report = self.report(capture([], claim, a=[], b=[], c=[]) + "\n" + row)
                self.assertEqual(report["summary"][verdict], 1, (claim, row))
        open_rows = "\n3c00,0,00000005,0\n3c00 bc00,3c00 3c00,0,80000000"
        report = self.report(capture([], "unit: hopper", a=[], b=[], c=[]) + open_rows)
        self.assertEqual(report["summary"]["unspecified"], 2)

    def test_claims_that_do_not_fit_are_errors(self):
        path = self.write("dots.csv", capture(C))
        for flags, words in [
            (["--unit=volta", "--from=bf16"], "volta does not take bf16"),
            (["--unit=pascal"], "hopper"),
            (["--kept-bits=20"], "'group' is missing"),
            (["--unit=ada", "--accumulate=f32"], "cannot go with a unit"),
            (["--accumulate=i32"], "floating-point"),
        ]:
            for command in ("replay", "diagnose"):
                result = verify(command, path, *flags)
                self.assertEqual(result.returncode, 2)
                self.assertIn(words, result.stderr)

    def test_explain_follows_the_groups(self):
        keys = ("--op=dot", "--from=f16", "--to=f32", "--unit=volta")
        text = verify("explain", *keys, "1024,0x0400,-1024", "1024,1,1024").stdout
        self.assertIn("cut below 2^-3", text)
        self.assertRegex(text, r"result +0x00000000")


class Outside(DotTest):
    @classmethod
    def setUpClass(cls):
        if not os.environ.get("HALFULP_EXTRA_DATA"):
            skip("HALFULP_EXTRA_DATA is not set")

    def test_the_captures_match_and_give_away_their_units(self):
        folder = Path(os.environ["HALFULP_EXTRA_DATA"], "dot")
        self.assertEqual(report_of("replay", folder, "--complete")["summary"]["match"], 27 * 400)
        for path in folder.glob("*.csv"):
            before, unit_and_rest = path.read_text().split("# unit: ")
            unit, rest = unit_and_rest.split("\n", 1)
            self.assertIn(unit, [model.get("unit") for model in self.models(before + rest)], path)


unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
