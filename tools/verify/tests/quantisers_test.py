"""Live quantisers: sweep, diagnose, gen and explain. With the argument `full`, the slow cases."""

import json
import os
import struct
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from scripting import ScratchTest, main, report_of, skip, verify

try:
    import live_quantisers as live
    import numpy as np
    from quantising import safetensors
except ImportError:
    skip("numpy is not installed")

IS_FULL = sys.argv[2:] == ["full"]
RULES = ("floor", "ceil", "rceil", "even")
os.environ.update(
    PYTHON=sys.executable, PYTHONPATH=str(Path(__file__).parent), PYTHONDONTWRITEBYTECODE="1"
)
Json = dict[str, Any]
MXINT8 = """
#include <algorithm>
#include <cmath>
#include <cstddef>
#ifndef PADS
#define PADS true
#endif
extern "C" void quantize(const void* in, std::size_t n, void* scales, void* elements, float) {
  for (std::size_t first = 0; first < n; first += 32) {
    double x[32] = {}, largest = 0;
    std::copy_n(static_cast<const float*>(in) + first, std::min<std::size_t>(32, n - first), x);
    for (double each : x) largest = std::isnan(each) ? INFINITY : std::max(largest, std::abs(each));
    const int exponent = std::isinf(largest) ? 128 : std::max(std::ilogb(largest), -127);
    static_cast<unsigned char*>(scales)[first / 32] = exponent + 127;
    for (std::size_t i = 0; i < 32 && (PADS || first + i < n); ++i) {
      const double scaled = exponent == 128 ? 0 : std::nearbyint(std::ldexp(x[i], 6 - exponent));
      static_cast<signed char*>(elements)[first + i] = std::min(std::max(scaled, -127.0), 127.0);
    }
  }
}
"""


def subject(call: str) -> list[str]:
    return ["--import", "live_quantisers", "--python", call.replace("@", "live_quantisers.")]


def sweep(flags: str, call: str = "", command: str = "sweep") -> Json:
    report: Json = report_of(command, *flags.split(), *(subject(call) if call else []))
    return report


def faults_by_probe(report: Json) -> dict[str, list[str] | None]:
    """Of the probes that fail. None stands for mismatches that nothing explains."""
    return {
        probe["name"]: None if probe["unexplained"] else probe["models"][0]["faults"]
        for probe in report["tensors"]
        if probe["verdict"] == "mismatch"
    }


def witness(report: Json, probe: str) -> tuple[str, str, str]:
    failure = next(each for each in report["failures"] if each["location"].startswith(probe))
    return failure["input"], failure["observed"], failure["expected"]


class Case(ScratchTest):
    def assert_passes(self, flags: str, call: str = "") -> Json:
        report = sweep(flags, call)
        self.assertEqual((report["result"], report["gaps"]), ("pass", []), (flags, call, report))
        self.assertEqual({probe["claim"] for probe in report["tensors"]}, {"flags"})
        return report

    def assert_fails(self, flags: str, call: str) -> Json:
        report = sweep(flags, call)
        self.assertEqual(report["result"], "fail", (flags, call))
        return report

    def assert_refused(self, arguments: list[str], words: str, status: int = 2) -> None:
        result = verify(*arguments)
        self.assertEqual(result.returncode, status, (arguments, result.stderr))
        self.assertIn(words, result.stderr)


@unittest.skipIf(IS_FULL, "in the quick tier")
class Quick(Case):
    def test_the_default_is_the_exact_rule_and_no_other_is_identified(self) -> None:
        report = self.assert_passes("--to mxfp4 --partial-blocks", "@packed(@mx(x))")
        self.assertEqual((report["coverage"], report["complete"]), ("sampled", False))
        report = self.assert_fails("--from bf16 --to mxfp4", "@mx(@from_bf16(x), rule='rceil')")
        self.assertEqual(report["tensors"][0]["models"][0]["scale"], "rceil")

    def test_halfulps_own_quantiser_is_the_default_subject(self) -> None:
        self.assert_passes("--from bf16 --format mxfp6e2m3 --scale even --packing stream")
        self.assert_passes("--from f16 --to mxint8 --engine scalar --partial-blocks")

    def test_one_fault_does_not_hide_another(self) -> None:
        html, junit = self.folder / "report.html", self.folder / "report.xml"
        flags = f"--to mxfp4 --html {html} --junit {junit}"
        report = self.assert_fails(flags, "@both_faults(x)")
        faults = faults_by_probe(report)
        self.assertEqual(faults["boundaries"], ["float-log2"])
        self.assertEqual(faults["zero-blocks"], ["zero-block-scale"])
        self.assertNotIn("noise", faults)
        self.assertEqual(witness(report, "zero-blocks"), ("0x00000000", "0x7f", "0x00"))
        self.assertIn("zero-block-scale", html.read_text())
        self.assertEqual(ElementTree.parse(junit).getroot().get("failures"), "1")

    def test_the_text_is_short_and_has_a_witness(self) -> None:
        call = "@mx(@from_bf16(x), fault='lane 17')"
        result = verify("sweep", "--from", "bf16", "--to", "mxfp4", *subject(call))
        self.assertEqual(result.returncode, 1)
        self.assertLessEqual(len(result.stdout.splitlines()), 24)
        for words in ("lane-dropped-from-max", "in lane 17", "verify diagnose"):
            self.assertIn(words, result.stdout)

    def test_a_row_of_zeros_must_not_give_nan(self) -> None:
        flags = "--from f16 --to f8e4m3fn --block row"
        call = "@fp8(x.view('f2').astype('f4'), 1, 0, 'unguarded')"
        report = self.assert_fails(flags, call)
        expected = {"zero-blocks": ["zero-scale"], "zero-tensor": ["zero-scale"]}
        self.assertEqual(faults_by_probe(report), expected)
        self.assertEqual(witness(report, "zero-blocks"), ("0x0000", "0x7f", "0x00"))

    def test_nvfp4_may_give_its_tensor_scale(self) -> None:
        self.assert_passes("--to nvfp4", "@nvfp4(x)")

    def test_results_that_do_not_fit_say_what_was_expected(self) -> None:
        for call, words in {
            "@mx(x)[::-1]": "2,048 scales of f8e8m0fnu or u8",
            "(@mx(x)[0].T, @mx(x)[1])": "flat or as [256,8]",
            "(@mx(x)[0], x)": "32,768 bytes (packed) or 65,536 bytes (one element each)",
        }.items():
            self.assert_refused(["sweep", "--to", "mxfp4", *subject(call)], words, 3)

    def test_flags_that_do_not_apply_are_refused(self) -> None:
        for arguments, words in {
            "sweep --to mxfp4 --cover all": "--from bf16",
            "sweep --from bf16 --to nvfp4 --cover all": "needs an MX format",
            "sweep --to mxfp4 --shard 1/2": "--shard does not apply",
            "sweep --to mxfp4 --tolerance 1": "--tolerance does not apply",
            "sweep --to mxfp4 --format nvfp4": "different formats",
            "sweep --to mxfp4 --block row": "--block does not apply",
            "sweep --to mxfp4 --scale amax": "--scale amax does not apply",
            "sweep --to nvfp4 --scale floor": "--scale floor does not apply",
            "sweep --to mxfp4 --tensor-scale 2": "--tensor-scale does not apply",
            "sweep --to mxfp8e4m3 --recipe ggml": "--recipe ggml does not apply",
            "sweep --to mxfp8e4m3 --packing high-first": "--packing high-first does not apply",
            "sweep --to mxfp4 --flush input": "--flush does not apply",
            "sweep --from f64 --to mxfp4": "f32, bf16 or f16",
            "sweep --to f8e4m3fn --block row": "no float scales",
            "sweep --to f16 --block row": "at most 8 bits",
            "sweep --from f16 --to f8e4m3fn --scale floor": "--scale is for a quantiser",
            "diagnose --to mxfp4 --shape 4,32": "--shape does not apply",
            "diagnose --from f16 --to f8e4m3fn --partial-blocks": "only for a live quantiser",
            "sweep --to mxfp4 --seed 1": "--seed applies only to stochastic",
            "sweep --to mxfp4 --round rtz --random-bits 8": "--random-bits applies only",
            f"gen --to mxfp4 -o {self.folder}/z.csv": "z.safetensors",
            "gen --to mxfp4": "-o inputs.safetensors",
            "gen --to mxfp4 --format raw -o -": "--format does not apply",
            "gen --from bf16 --to mxfp4 --cover all -o -": "too many values",
            "explain --to f16 1 2": "one value",
            "explain --to f16 --scale ceil 1": "--scale is for a block format",
        }.items():
            self.assert_refused(arguments.split(), words)

    def test_generated_inputs_are_checked_after_any_tool_has_quantised_them(self) -> None:
        inputs = self.folder / "inputs.safetensors"
        self.assertEqual(verify("gen", "--to", "mxfp4", "-o", inputs).returncode, 0)
        content = inputs.read_bytes()
        start = 8 + struct.unpack("<Q", content[:8])[0]
        header = json.loads(content[8:start])
        del header["__metadata__"]
        for fault, status in (("loses -0", 1), ("zero block", 1), ("", 0)):
            tensors = {}
            for name, entry in header.items():
                first, end = entry["data_offsets"]
                x = np.frombuffer(content[start + first : start + end], "f4")
                self.assertEqual([size % 128 for size in entry["shape"]], [0, 0])
                scales, elements = live.packed(live.mx(x.reshape(entry["shape"]), fault=fault))
                tensors |= {name: ("U8", elements), name + "_scale": ("U8", scales)}
            quantised = self.write("quantised.safetensors", safetensors(tensors))
            result = verify("replay", quantised, "--inputs", inputs, "--complete")
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
            self.assertEqual("zero-block-scale" in result.stdout, fault == "zero block")
        for flags, status in (("--to mxfp4 --scale floor", 0), ("--scale even", 1)):
            result = verify("replay", quantised, "--inputs", inputs, *flags.split())
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        spoilt = self.write("spoilt.safetensors", content.replace(b"scale=floor", b"scale=flour"))
        result = verify("replay", quantised, "--inputs", spoilt)
        self.assertEqual(result.returncode, 2)
        self.assertIn("in the claim of its metadata", result.stdout + result.stderr)

    def test_explain_says_why_a_block_has_its_scale(self) -> None:
        values = ["15", "-2.5", "0.2"]
        (block,) = report_of("explain", "--to", "mxfp4", *values)["explanation"]["blocks"]
        self.assertEqual((block["maximum"]["value"], block["scale"]["bits"]), ("15", "0x80"))
        fates = [(e["element"]["value"], e["clipped"], e["zeroed"]) for e in block["elements"]]
        self.assertEqual(fates, [("6", True, False), ("-1", False, False), ("0", False, True)])
        for rule, largest, exponent in zip(
            RULES, ("7.9", "4.1", "6.1", "7"), (0, 1, 1, 1), strict=True
        ):
            text = verify("explain", "--to", "mxfp4", "--scale", rule, largest).stdout
            self.assertIn(f" = {exponent}.\n", text)
            self.assertIn(f"scale     {0x7F + exponent:#x}", text)
        tensor = report_of("explain", "--to", "nvfp4", "5376", "nan")["explanation"]["tensor"]
        self.assertEqual(tensor["scale"]["value"], "2")
        text = verify("explain", "--to", "nvfp4", "--tensor-scale", "1", "3000", "2700").stdout
        self.assertEqual([line.endswith("clipped") for line in text.splitlines()[-2:]], [1, 0])
        self.assertIn("1.984375 is stored as 127", verify("explain", "--to", "mxint8", "1").stdout)


@unittest.skipUnless(IS_FULL, "in the full tier")
class Full(Case):
    def test_each_rule_passes_only_under_its_own_name(self) -> None:
        for rule, other in zip(RULES, RULES[1:] + RULES[:1], strict=True):
            call = f"@mx(@from_bf16(x), 'mxfp8e4m3', '{rule}')"
            self.assert_passes(f"--from bf16 --to mxfp8e4m3 --scale {rule}", call)
            self.assert_fails(f"--from bf16 --to mxfp8e4m3 --scale {other}", call)

    def test_diagnose_finds_the_rule_and_then_the_fault(self) -> None:
        call = "@mx(@from_bf16(x), rule='even', fault='zero block')"
        found = sweep("--from bf16 --to mxfp4", call, "diagnose")
        model = found["diagnosis"]["models"][0]
        self.assertEqual(found["result"], "pass")
        self.assertEqual((model["scale"], model["faults"]), ("even", ["zero-block-scale"]))

    def test_planted_faults_are_named(self) -> None:
        for fault, probe, name in (
            ("lane 0", "lanes", "lane-dropped-from-max"),
            ("lane 31", "lanes", "lane-dropped-from-max"),
            ("signed", "signs", "signed-max"),
            ("drops NaN", "nan", "nan-dropped-from-max"),
            ("finite for NaN", "nan", "finite-scale-for-nan"),
            ("least is -126", "tiny", "misread-least-scale"),
            ("least is 0", "subnormal", "misread-least-scale"),
        ):
            call = f"@mx(@from_bf16(x), fault='{fault}')"
            report = self.assert_fails("--from bf16 --to mxfp4", call)
            self.assertEqual(faults_by_probe(report)[probe], [name], fault)

    def test_ties_and_partial_blocks(self) -> None:
        report = self.assert_fails("--to mxfp4", "@mx(x, fault='ties away')")
        (ties,) = (probe for probe in report["tensors"] if probe["name"] == "ties")
        self.assertEqual((ties["models"][0]["round"], ties["unexplained"]), ("rna", 0))
        self.assert_passes("--to mxfp4 --round rna", "@mx(x, fault='ties away')")
        report = self.assert_fails("--to mxfp4 --partial-blocks", "@mx(x, fault='short tail')")
        probes = {name.partition(".")[0] for name in faults_by_probe(report)}
        self.assertEqual(probes, {"partial-blocks"})

    def test_faults_at_the_ends_of_the_range(self) -> None:
        call = "@mx(x, rule='rceil', fault='quotient underflows')"
        report = self.assert_fails("--to mxfp4 --scale rceil", call)
        self.assertEqual(witness(report, "tiny"), ("0x01400001", "0x00", "0x01"))
        call = "@mx(@from_bf16(x), rule='even', fault='rounds to infinity')"
        report = self.assert_fails("--from bf16 --to mxfp4 --scale even", call)
        self.assertEqual(faults_by_probe(report), {"huge": ["nan-scale"]})

    def test_each_way_to_settle_the_tensor_scale(self) -> None:
        self.assert_passes("--to nvfp4 --partial-blocks", "@nvfp4(x)[:2]")
        self.assert_passes("--to nvfp4 --tensor-scale 0.25", "@nvfp4(x, tensor_scale)[:2]")
        self.assert_passes("--to nvfp4 --tensor-scale 1", "@nvfp4(x, 1)[:2]")
        self.assert_fails("--to nvfp4 --tensor-scale 1", "@nvfp4(x)")
        self.assert_fails("--to nvfp4", "@nvfp4(x, 1)")
        self.assert_fails("--to nvfp4 --recipe torchao", "@nvfp4(x)")

    def test_scaled_fp8(self) -> None:
        for block, sides in {"tensor": "0, 0", "row": "1, 0", "128,128": "128, 128"}.items():
            flags = f"--to f8e4m3fn --block {block} --partial-blocks"
            self.assert_passes(flags, f"@fp8(x, {sides})")
        flags = "--to f8e4m3fn --block 1,128"
        self.assert_fails(flags, "@fp8(x, 1, 128, 'f32')")
        self.assert_passes(flags + " --recipe f32-division", "@fp8(x, 1, 128, 'f32')")

    def test_a_maximum_must_see_all_of_a_large_tile(self) -> None:
        for block, sides, left_out, probe in (
            ("row", "1, 0", "[:, 256:]", "large"),
            ("tensor", "0, 0", "[4096:]", "large"),
            ("tensor", "0, 0", "[41]", "lanes"),
            ("128,128", "128, 128", "[:, 77::128]", "lanes"),
        ):
            call = f"@fp8(x, {sides}, left_out=@np.s_{left_out})"
            report = self.assert_fails(f"--to f8e4m3fn --block {block}", call)
            self.assertIn(probe, faults_by_probe(report), call)
        report = self.assert_fails("--to nvfp4", "@nvfp4_without(x, (@np.s_[41:42]))")
        self.assertIn("tensor-maximum", faults_by_probe(report))

    def test_a_lower_bound_on_the_maximum(self) -> None:
        flags = "--to f8e4m3fn --block row"
        self.assert_passes(flags, "@fp8(x, 1, 0, least=1e-10)")
        report = self.assert_fails(flags, "@fp8(x, 1, 0, least=1e-20)")
        self.assertNotEqual(faults_by_probe(report)["subnormal"], ["all-zero"])

    def test_diagnose_suggests_an_nvfp4_claim_that_fits(self) -> None:
        call = "@nvfp4_in_f32(x, tensor_scale)"
        self.assert_passes("--to nvfp4 --recipe f32-division", call)
        text = verify("diagnose", "--to", "nvfp4", *subject(call)).stdout
        self.assertIn("Nearest claim: from=f32 to=nvfp4 recipe=f32-division\n", text)
        call = "@nvfp4_in_f32(x, tensor_scale, rounds_scale=False)"
        text = verify("diagnose", "--to", "nvfp4", "--recipe", "exact", *subject(call)).stdout
        self.assertIn("unrounded-scale", text)
        self.assertNotIn("tensor-scale=1", text)

    def test_scales_may_be_bits_of_the_source(self) -> None:
        call = "[(s.view('u2'), e) for s, e in [@fp8_in_f16(x.view('f2'))]][0]"
        self.assert_passes("--from f16 --to f8e4m3fn --block row --scale given", call)

    def test_no_recipe_excuses_nan(self) -> None:
        """The reciprocal of a subnormal scale is infinite, and zero times that is NaN."""
        flags = "--to f8e4m3fn --block row --recipe f32-reciprocal"
        report = self.assert_fails(flags, "@fp8(x, 1, 0, 'reciprocal')")
        self.assertLessEqual(set(faults_by_probe(report)), {"tiny", "subnormal"})

    def test_a_library_and_an_expression_fill_the_buffers(self) -> None:
        source = self.write("mxint8.cpp", MXINT8)
        library = self.folder / "libmxint8.so"
        compiler = os.environ.get("CXX", "c++")
        flags = f"--lib {library} --symbol quantize --partial-blocks"
        for pads in ("-DPADS=true", "-DPADS=false"):
            subprocess.run([compiler, pads, "-shared", "-fPIC", "-o", library, source], check=True)
            self.assert_passes("--to mxint8 " + flags)
        self.assert_fails("--to mxint8 --scale ceil " + flags, "")
        self.assert_passes(f"--to mxint8 --include {source} --expr quantize(x,n,scales,elements,1)")

    def test_every_pair_of_a_maximum_and_an_element(self) -> None:
        report = self.assert_passes("--from bf16 --to mxfp4 --cover all --complete")
        self.assertEqual((report["coverage"], report["complete"]), ("exhaustive", True))
        self.assertGreater(report["summary"]["checked"], 2**31)


if __name__ == "__main__":
    main()
