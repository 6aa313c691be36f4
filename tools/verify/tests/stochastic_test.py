"""Stochastic rounding with unknown bits, in captures and live. The converters are written here.

Further arguments name the classes to run.
"""

import os
import sys
import unittest
from pathlib import Path

from scripting import ScratchTest, report_of, skip, verify

try:
    import numpy as np
except ImportError:
    skip("it needs numpy")

# Each gives the noise that is added to the 16 bits that bf16 drops from the words u.
FAIR = "g.integers(0, 65536, u.size)"
NOISES = {
    "not-random": "0 * u + 32768",
    "too-few-random-bits": "g.integers(0, 8, u.size) << 13",
    "biased": f"{FAIR} * np.where(u >> 31, 0.8, 1)",
    "same-noise": "0 * u + g.integers(9000, 20000)",
}
KEYS = ("--from=f32", "--to=bf16", "--round=stochastic")


def rounding(noise):
    """An expression of u and g. Infinity and NaN are not rounded."""
    is_nan = "(u & 0x7fffffff) > 0x7f800000"
    added = f"np.where((u & 0x7f800000) == 0x7f800000, 0, {noise}).astype('u4')"
    return f"np.where({is_nan}, 0x7fc0, (u + {added}) >> 16).astype('u2')"


def live(noise, seed=""):
    expression = f"(lambda u, g: {rounding(noise)})(x.view('u4'), np.random.default_rng({seed}))"
    return (*KEYS, "--python", expression)


def capture(noise, seed=1, count=20_000):
    g = np.random.default_rng(seed)
    u = g.normal(size=count).astype("f4").view("u4")
    outputs = eval(rounding(noise), {"np": np, "u": u, "g": g})
    rows = "".join(f"{a:08x},{b:04x}\n" for a, b in zip(u.tolist(), outputs.tolist(), strict=True))
    return "# from: f32\n# to: bf16\n# round: stochastic\ninput,output\n" + rows


def faults_in(report):
    return [fault["name"] for test in report["stochastic"] for fault in test["faults"]]


class Captures(ScratchTest):
    def report(self, text, *flags):
        return report_of("replay", self.write("capture.csv", text), *flags)

    def test_fair_rounding_passes_and_says_what_it_could_have_seen(self):
        report = self.report(capture(FAIR), "--complete")
        self.assertEqual((report["result"], report["summary"]["match"]), ("pass", 20_000))
        (test,) = report["stochastic"]
        self.assertEqual(test["allowed_bias"], 2**-8)
        # The mean's deviation is sqrt(1/6n), and one chance in 10^9 is over six of those.
        deviation = (1 / 6 / 20_000) ** 0.5
        self.assertLess(abs(test["bias"]), 4 * deviation)
        self.assertTrue(6 < (test["least_visible_bias"] - 2**-8) / deviation < 9)

    def test_fair_rounding_passes_under_a_thousand_seeds(self):
        for seed in range(1000):
            self.write(f"{seed}.csv", capture(FAIR, seed, count=400))
        report = report_of("replay", self.folder)
        self.assertEqual((report["result"], len(report["stochastic"])), ("pass", 1000))

    def test_each_fault_fails_and_is_named(self):
        for name, noise in NOISES.items():
            with self.subTest(name):
                report = self.report(capture(noise))
                self.assertEqual((report["result"], faults_in(report)), ("fail", [name]))
                diagnosis = report_of("diagnose", self.folder / "capture.csv")["diagnosis"]
                self.assertEqual(diagnosis["models"][0]["faults"], [name])

    def test_a_bias_is_placed_and_measured(self):
        (failure,) = self.report(capture(NOISES["biased"]))["failures"]
        self.assertRegex(failure["reason"], r"negative .*a bias of -0\.1")

    def test_three_bits_pass_if_three_are_claimed(self):
        text = capture(NOISES["too-few-random-bits"])
        self.assertEqual(self.report(text, "--random-bits=3")["result"], "pass")
        self.assertIn("3 random bits", self.report(text)["failures"][0]["reason"])

    def test_sorting_the_rows_changes_nothing(self):
        lines = capture(FAIR).splitlines()
        lines[4:] = sorted(lines[4:], key=lambda row: row.split(",")[::-1])
        self.assertEqual(self.report("\n".join(lines))["result"], "pass")

    def test_only_a_neighbour_will_do(self):
        # An exact value, a zero, an infinity, a NaN, and a value that skips a code.
        for row in ("3f800000,3f81", "0,1", "7f800000,7f7f", "7fc00000,7f80", "3f808000,3f82"):
            report = self.report(capture(FAIR) + row)
            self.assertEqual(report["summary"]["mismatch"], 1, row)
        self.assertIn("0x3f80 and 0x3f81", report["failures"][0]["reason"])
        self.assertEqual(
            self.report(capture(FAIR) + "3f800001,3f81\n7f7f8000,7f80")["result"], "pass"
        )

    def test_too_few_values_are_a_gap(self):
        text = capture(NOISES["not-random"], count=20)
        self.assertEqual(self.report(text)["result"], "pass")
        self.assertEqual(self.report(text, "--complete")["gaps"][0]["kind"], "sampled-value")

    def test_the_outside_captures(self):
        if "HALFULP_EXTRA_DATA" not in os.environ:
            self.skipTest("HALFULP_EXTRA_DATA is not set")
        folder = Path(os.environ["HALFULP_EXTRA_DATA"]) / "stochastic"
        self.assertEqual(verify("replay", folder / "fair.csv", "--complete").returncode, 0)
        self.assertEqual(verify("replay", folder / "lost-carry.csv").returncode, 1)
        self.assertIn("not a neighbour", verify("diagnose", folder / "lost-carry.csv").stdout)


class Live(ScratchTest):
    def test_fair_rounding_passes_even_if_each_call_starts_from_one_seed(self):
        saved = self.folder / "saved.csv"
        report = report_of("sweep", *live(FAIR, 7), "--random-bits=16", "--save", saved)
        self.assertEqual(report["result"], "pass")
        self.assertLess(report["stochastic"][0]["least_visible_bias"], 2**-9)
        self.assertEqual(verify("replay", saved, "--complete").returncode, 0)

    def test_each_fault_fails_and_is_named(self):
        noises = [
            *NOISES.items(),
            ("same-noise", "np.repeat(g.integers(0, 65536, u.size), 2)[:u.size]"),
            ("same-noise", "np.resize(g.integers(0, 65536, 4096), u.size)"),
            ("not-random", f"np.where(np.arange(u.size) < u.size // 32 * 32, {FAIR}, 32768)"),
            ("biased", f"np.where(np.arange(u.size) % 64 == 5, 32768, {FAIR})"),
            ("not-random", "(u * 2654435761 >> 16) & 0xffff"),
            ("too-few-random-bits", "(g.integers(0, 32, u.size) << 11) + 1024"),
            ("biased", f"np.where(u & 0x7f800000, {FAIR}, 32768)"),
        ]
        for name, noise in noises:
            with self.subTest(noise):
                report = report_of("sweep", *live(noise))
                self.assertEqual((report["result"], faults_in(report)), ("fail", [name]))

    def test_diagnosis_names_the_fault(self):
        for noise, faults in [(FAIR, []), (NOISES["biased"], ["biased"])]:
            diagnosis = report_of("diagnose", *live(noise))["diagnosis"]
            self.assertEqual(diagnosis["models"][0]["faults"], faults)
            self.assertEqual(diagnosis["explained"], diagnosis["of"])

    def test_shards_merge(self):
        keys = ("--from=f16", "--to=f8e4m3fn", "--round=stochastic")
        parts = [
            self.write(f"{i}.json", verify("sweep", *keys, f"--shard={i}/2", "--json").stdout)
            for i in (1, 2)
        ]
        self.assertEqual(
            report_of("merge", *parts)["stochastic"], report_of("sweep", *keys)["stochastic"]
        )

    def test_making_results_needs_stated_bits(self):
        self.assertIn("seed", verify("convert", *KEYS, "1.1").stderr)
        self.assertIn("sra", verify("gen", *KEYS).stderr)


unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
