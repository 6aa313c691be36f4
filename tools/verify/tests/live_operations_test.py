"""Live arithmetic by the compiler's _Float16 and numpy. `full` runs a sweep of 2^32 cases."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from scripting import ScratchTest, report_of, skip, verify

try:
    import numpy as np
except ImportError:
    skip("it needs numpy")

np.seterr(all="ignore")
os.environ["PYTHON"] = sys.executable
SOURCE = r"""
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
typedef _Float16 half;
#define OPERATION(name, In, Out, result) \
  void name(const In* a, const In* b, const In* c, Out* out, size_t n) { \
    for (size_t i = 0; i < n; ++i) out[i] = result; \
  }
OPERATION(add, half, half, (float)a[i] + b[i])
OPERATION(mul, half, half, (float)a[i] * b[i])
OPERATION(root, half, half, b || c ? 0 : sqrt(a[i]))
OPERATION(fma_via_f32, half, half, fmaf(a[i], b[i], c[i]))
OPERATION(add32, float, float, a[i] + b[i])
OPERATION(mul32, float, float, a[i] * b[i])
OPERATION(div32, float, float, a[i] / b[i])
OPERATION(fma32, float, float, fmaf(a[i], b[i], c[i]))
OPERATION(fma_via_f64, float, float, (double)a[i] * b[i] + c[i])
OPERATION(unfused, float, float, a[i] * b[i] + c[i])
OPERATION(one_wrong, half, half, a[i] == 1 && b[i] == 3 ? 5 : (double)a[i] + b[i])
OPERATION(crash, half, half, a[i] == 1 && b[i] == 3 ? (abort(), 0) : (double)a[i] + b[i])
OPERATION(by_position, half, half, i == 2 && n == 3 ? 7 : (double)a[i] + b[i])
static float widened(uint16_t x) {
  uint32_t bits = (uint32_t)x << 16;
  float value;
  memcpy(&value, &bits, 4);
  return value;
}
static uint16_t to_bf16(float x) {
  uint32_t bits;
  memcpy(&bits, &x, 4);
  return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
OPERATION(bf16_fma, uint16_t, uint16_t, to_bf16(fmaf(widened(a[i]), widened(b[i]), widened(c[i]))))
void dot(const half* a, const half* b, const float* c, float* out, size_t n) {
  *out = *c;
  for (size_t i = 0; i < n; ++i) *out += (float)a[i] * b[i];
}
"""
FOLDER = tempfile.TemporaryDirectory()
LIBRARY = Path(FOLDER.name) / "arithmetic.so"
# Of the f16 pairs, those whose first operand is 1.
ONE_PLUS_ANY = ("--shard", f"{0x3C00 + 1}/65536")


def build_library():
    command = shlex.split(os.environ.get("CC", "cc"))
    command += ["-O2", "-ffp-contract=off", "-fPIC", "-shared", "-o", str(LIBRARY)]
    if "f16c" in Path("/proc/cpuinfo").read_text():
        command.append("-mf16c")
    built = subprocess.run([*command, "-xc", "-", "-lm"], input=SOURCE, text=True, check=False)
    if built.returncode != 0:
        skip("it needs a C compiler with _Float16")


def keys(op, source="f16", to=None):
    return ("--op", op, "--from", source, "--to", to or source)


def library(symbol):
    return ("--lib", LIBRARY, "--symbol", symbol)


class LiveTest(ScratchTest):
    def assert_passes(self, *arguments):
        report = report_of("sweep", *arguments)
        self.assertEqual(report["result"], "pass", report)
        return report

    def first_model(self, *arguments):
        diagnosis = report_of("diagnose", *arguments)["diagnosis"]
        self.assertEqual(diagnosis["explained"], diagnosis["of"])
        return diagnosis["models"][0]

    def assert_refused(self, words, *arguments):
        result = verify(*arguments)
        self.assertEqual(result.returncode, 2, result.stdout)
        self.assertIn(words, result.stderr)


class Routes(LiveTest):
    def test_every_route_passes_a_right_sum_and_fails_it_as_a_product(self):
        script = self.write(
            "add.py",
            "import sys, numpy as np\n"
            "np.seterr(all='ignore')\n"
            "a, b = np.frombuffer(sys.stdin.buffer.read(), 'f2').reshape(-1, 2).T\n"
            "sys.stdout.buffer.write((a + b).tobytes())\n",
        )
        for route in (
            library("add"),
            ("--python", "a.view('f2') + b.view('f2')"),
            ("--cmd", f"{sys.executable} {script}"),
        ):
            report = self.assert_passes(*keys("add"), *route, *ONE_PLUS_ANY)
            self.assertEqual(report["summary"]["match"], 65536)
        report = report_of("sweep", *keys("mul"), *library("add"), *ONE_PLUS_ANY)
        self.assertEqual(report["result"], "fail")

    def test_an_expression_sees_its_operands_in_order(self):
        self.assert_passes(*keys("sub", "f32"), "--expr", "a - b", "--shard", "5/16")

    def test_a_square_root_is_exhaustive_and_gets_null_for_other_operands(self):
        report = self.assert_passes(*keys("sqrt"), *library("root"), "--complete")
        self.assertEqual((report["coverage"], report["summary"]["match"]), ("exhaustive", 65536))

    def test_the_own_engines_pass(self):
        for engine in ("bulk", "scalar"):
            report = self.assert_passes(*keys("fma", "f6e2m3fn"), "--engine", engine)
            self.assertEqual(report["summary"]["match"], 2**18)

    def test_a_crash_names_its_operands(self):
        result = verify("sweep", *keys("add"), *library("crash"), *ONE_PLUS_ANY)
        self.assertEqual(result.returncode, 3)
        self.assertIn("on operands 0x3c00 0x4200", result.stdout + result.stderr)

    def test_a_probe_finds_a_result_that_depends_on_the_batch(self):
        result = verify("sweep", *keys("add"), *library("by_position"), *ONE_PLUS_ANY)
        self.assertEqual(result.returncode, 1)
        self.assertIn("in batches of 3", result.stdout)

    def test_what_does_not_apply_is_refused(self):
        add = (*keys("add"), *library("add"))
        self.assert_refused("--lanes", "sweep", *add, "--lanes", "2")
        self.assert_refused("--supply-random", "diagnose", *add, "--supply-random")
        self.assert_refused("stochastic", "sweep", *add, "--round", "stochastic")
        self.assert_refused("--length", "sweep", *add, "--length", "4")
        self.assert_refused("--all", "sweep", "--all", "--op", "add")
        self.assert_refused("--cover edges", "sweep", *keys("fma"), "--cover", "all")
        self.assert_refused("--to", "diagnose", "--op", "add", "--from", "f16", *library("add"))
        self.assert_refused("--lib", "sweep", *keys("dot"))
        self.assert_refused("--accumulate", "gen", *keys("dot"), "--accumulate", "f32")
        self.assert_refused("pairs", "gen", *keys("dot"), "--format", "raw")


class Differences(LiveTest):
    def test_one_wrong_result_is_found_and_saved(self):
        saved = self.folder / "saved.csv"
        flags = (*keys("add"), *library("one_wrong"), *ONE_PLUS_ANY, "--save", saved)
        self.assertEqual(report_of("sweep", *flags)["summary"]["mismatch"], 1)
        self.assertIn("3c00,4200,4500\n", saved.read_text())
        self.assertEqual(report_of("replay", saved)["summary"]["mismatch"], 1)

    def test_many_differences_are_counted_exactly(self):
        b = np.arange(65536, dtype="u2").view("f2")
        exact, nearest = 1 + b.astype("f8"), np.float16(1) + b
        flags = (*keys("add"), *library("add"), *ONE_PLUS_ANY, "--round", "rtz")
        summary = report_of("sweep", *flags)["summary"]
        wrong = int((abs(nearest) > abs(exact)).sum())
        self.assertGreater(wrong, 2048)
        self.assertEqual((summary["mismatch"], summary["match"]), (wrong, 65536 - wrong))
        self.assert_passes(*flags, "--tolerance", "1")

    def test_shards_merge(self):
        flags = (*keys("mul", "f8e5m2", "f16"), "--python", "a.astype('u2') + b")
        shards = [
            self.write(f"{i}.json", verify("sweep", *flags, "--shard", f"{i}/2", "--json").stdout)
            for i in (1, 2)
        ]
        merged = report_of("merge", *shards)
        self.assertEqual(merged["coverage"], "exhaustive")
        self.assertEqual(merged["summary"]["match"] + merged["summary"]["mismatch"], 65536)


class DirectedOperands(LiveTest):
    def test_right_f32_arithmetic_passes(self):
        for op in ("add", "mul", "div", "fma"):
            self.assert_passes(*keys(op, "f32"), *library(op + "32"), "--shard", "3/16")

    def test_an_fma_that_rounds_twice_fails_and_is_named(self):
        for source, symbol, fault in (
            ("f16", "fma_via_f32", "via-f32"),
            ("bf16", "bf16_fma", "via-f32"),
            ("f32", "fma_via_f64", "via-f64"),
            ("f32", "unfused", "unfused"),
        ):
            flags = (*keys("fma", source), *library(symbol))
            report = report_of("sweep", *flags, "--shard", "3/8")
            self.assertGreater(report["summary"]["mismatch"], 100, symbol)
            self.assertEqual(self.first_model(*flags)["faults"], [fault])


class Vectors(LiveTest):
    def test_pairs_and_testfloat_lines_replay(self):
        for op in ("sub", "div", "sqrt", "fma"):
            flags = (*keys(op, "f32", "f16"), "--round", "rup")
            for form in (("--with", "flags,mask"), ("--format", "testfloat")):
                text = verify("gen", *flags, "--boundaries", "64", *form).stdout
                stated = flags if "testfloat" in form else ()
                report = report_of("replay", self.write("vectors.txt", text), *stated)
                self.assertEqual(report["result"], "pass", report)

    def test_raw_and_readmemh_hold_the_operands_and_then_the_result(self):
        flags = ("gen", *keys("mul"), "--boundaries", "64", "--format")
        verify(*flags, "raw", "-o", self.folder / "raw")
        words = np.fromfile(self.folder / "raw", "u2").reshape(-1, 3)
        a, b, result = words.view("f2").T
        np.testing.assert_array_equal((a.astype("f8") * b).astype("f2"), result)
        lines = [x for x in verify(*flags, "readmemh").stdout.splitlines() if x[0] != "/"]
        self.assertEqual(lines, ["_".join(f"{x:04x}" for x in row) for row in words])

    def test_dot_products_replay_only_under_their_own_claim(self):
        flags = ("gen", *keys("dot", "f16", "f32"), "--length", "20", "--boundaries", "64")
        exact = self.write("exact.csv", verify(*flags).stdout)
        unit = self.write("unit.csv", verify(*flags, "--unit", "hopper").stdout)
        self.assertEqual(verify("replay", exact, unit).returncode, 0)
        self.assertEqual(verify("replay", exact, "--unit", "hopper").returncode, 1)


class Dots(LiveTest):
    CLAIM = (*keys("dot", "f16", "f32"), "--length", "9")

    def test_a_running_sum_is_within_its_bound_but_not_exact(self):
        saved = self.folder / "saved.csv"
        flags = (*self.CLAIM, *library("dot"))
        report = self.assert_passes(*flags, "--accumulate", "f32", "--save", saved)
        self.assertEqual(report["coverage"], "sampled")
        self.assertEqual(verify("replay", saved).returncode, 0)
        self.assertEqual(verify("sweep", *flags).returncode, 1)
        self.assertEqual(self.first_model(*flags)["accumulate"], "f32")

    def test_python_sees_rows_and_an_expression_sees_pointers(self):
        rows = "(a.view('f2').astype('f4') * b.view('f2')).sum(1, dtype='{}') + c"
        claim = (*self.CLAIM, "--accumulate", "f32", "--shard", "1/8")
        self.assert_passes(*claim, "--python", rows.format("f4"))
        self.assertEqual(verify("sweep", *claim, "--python", rows.format("f2")).returncode, 1)
        loop = "[&] { for (std::size_t i = 0; i < n; ++i) c += a[i] * b[i]; return c; }()"
        claim = (*keys("dot", "f32"), "--accumulate", "f32", "--shard", "1/16")
        self.assert_passes(*claim, "--expr", loop)


class Whole(LiveTest):
    def test_every_f16_product(self):
        report = self.assert_passes(*keys("mul"), *library("mul"), "--complete")
        self.assertEqual(report["summary"]["match"], 2**32)


if __name__ == "__main__":
    with FOLDER:
        build_library()
        quick = ["Routes", "Differences", "DirectedOperands", "Vectors", "Dots"]
        unittest.main(argv=sys.argv[:1], defaultTest="Whole" if "full" in sys.argv[2:] else quick)
