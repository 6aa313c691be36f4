"""Builds the capture programs against the real headers and drivers, and checks what they write.

The second argument names a suite: corpus, cuda, hip, opencl, scalar, nvcc or hip-device. Only the
first needs no compiler. No suite needs a GPU: the last two compile the device code, and run none.
"""

import gzip
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from scripting import ROOT, ScratchTest, report_of, skip, verify

CAPTURE = ROOT / "tools/capture"
CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
CUDA_RUNS = ROOT / "corpus/cuda/host-13.0-runs.csv.gz"
HIP_RUNS = ROOT / "corpus/hip/host-7.2-runs.csv.gz"
CUDA_ARITHMETIC = ROOT / "corpus/cuda/host-13.0-arithmetic.csv.gz"
HIP_ARITHMETIC = ROOT / "corpus/hip/host-7.2-arithmetic.csv.gz"
HOST_ARITHMETIC = ["__hadd", "__hsub", "__hmul", "__hdiv"]
SCALAR_FLAGS = ["-std=c++20", f"-I{ROOT}/impl/include", f"-I{ROOT}/impl/format/include"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
# Around the largest FP8 value, a tie among FP8's subnormals, the first NaNs and the last.
F32_RANGES = [(0x43E7F800, 0x43E80800), (0xBA7FFC00, 0xBA800400), (0x7F7FFC00, 0x7F802400)]
F32_RANGES += [(0xFFFFF123, 0xFFFFFFFF)]


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, check=False, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command[:3]} gave {result.returncode}:\n{result.stderr.decode()}")
    return result.stdout


def runs_by_id(text):
    """The rows of each function that has runs, as numbers."""
    found = {}
    for head, rows in re.findall(r"((?:^#.*\n)+)input,input_last,output\n([^#]*)", text, re.M):
        keys = dict(re.findall(r"# (\w+): (.*)", head))
        name = "/".join(keys[key] for key in ("function", "from", "to", "round", "overflow"))
        found[name] = [tuple(int(cell, 16) for cell in row.split(",")) for row in rows.split()]
    return found


def cut_to(rows, first, last):
    return [(max(a, first), min(b, last), out) for a, b, out in rows if a <= last and b >= first]


def stored(path):
    return gzip.decompress(path.read_bytes()).decode()


def without_machine(text):
    return re.sub(r"(?m)^# (device|compiler):.*\n", "", text)


def require_tool(name):
    if not shutil.which(name):
        skip(f"it needs {name}")


def hip_compiler():
    require_tool("clang++-19")
    fetch = [ROOT / "tools/peers/hip_headers.sh"]
    headers = subprocess.run(fetch, capture_output=True, text=True, check=False)
    if headers.returncode != 0:
        skip(f"it needs HIP 7.2's headers: {headers.stderr.strip()}")
    flags = "-x hip -nogpulib -nogpuinc -include __clang_hip_runtime_wrapper.h"
    flags += " -std=c++17 -D__HIP_PLATFORM_AMD__ -isystem"
    return ["clang++-19", *flags.split(), headers.stdout.strip(), *WARNINGS]


class Corpus(ScratchTest):
    def test_every_function_has_its_whole_domain(self):
        for path in (CUDA_RUNS, HIP_RUNS):
            report = report_of("replay", path, "--complete")
            self.assertEqual((report["result"], report["complete"]), ("pass", True))
            self.assertEqual(report["files"][0]["coverage"], "exhaustive")
            self.assertEqual(report["summary"]["checked"] >> 32, 5)

    def test_one_wrong_input_inside_a_run_is_found(self):
        # 1.0625 is a tie, so 1 lasts until 3f880000.
        run_of_one = "3f780000,3f880000,38\n"
        spoilt = "3f780000,3f812344,38\n3f812345,3f812345,39\n3f812346,3f880000,38\n"
        for path in (CUDA_RUNS, HIP_RUNS):
            part = next(each for each in stored(path).split("# schema") if run_of_one in each)
            file = self.write("spoilt.csv", "# schema" + part.replace(run_of_one, spoilt))
            self.assertEqual(report_of("replay", file)["summary"]["mismatch"], 1)
            self.assertIn("3f812345", verify("replay", file).stdout)

    def test_the_arithmetic_matches_and_tells_other_rules_apart(self):
        for path in (CUDA_ARITHMETIC, HIP_ARITHMETIC):
            summary = report_of("replay", path, "--profile", "none")["summary"]
            self.assertEqual((summary["checked"], summary["match"]), (5632, 5632))
            for part in stored(path).split("# schema")[1:]:
                file = self.write("part.csv", "# schema" + part)
                for rule in (
                    ["--round", "rna"],
                    ["--flush", "output"],
                    ["--overflow", "satfinite"],
                ):
                    wrong = report_of("replay", file, "--profile", "none", *rule)["summary"]
                    self.assertGreater(wrong["mismatch"], 4, (part[:160], rule))


class Program(ScratchTest):
    """What holds for each program. A subclass builds one, and names functions to look into."""

    samples = ()

    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "capture"
        cls.build()

    def capture(self, *arguments):
        return run(self.program, *arguments).decode()

    def runs_in(self, first, last, names):
        return self.capture("runs", "--range", f"{first:x}-{last:x}", *names)

    def one_by_one(self, name, first, last):
        size = {"f32": 4, "f16": 2, "bf16": 2}.get(name.split("/")[1], 1)
        inputs = range(first, last + 1)
        request = b"".join(code.to_bytes(size, "little") for code in inputs)
        reply = run(self.program, "filter", name, input=request)
        step = len(reply) // len(inputs)
        outputs = [
            int.from_bytes(reply[i : i + step], "little") for i in range(0, len(reply), step)
        ]
        rows = []
        for output, group in itertools.groupby(outputs):
            start = rows[-1][1] + 1 if rows else first
            rows.append((start, start + len(list(group)) - 1, output))
        return rows

    def assert_passes(self, text):
        report = report_of("replay", self.write("capture.csv", text), "--complete")
        self.assertEqual(report["result"], "pass", report["failures"][:3] + report["errors"][:3])
        self.assertTrue(report["complete"])
        return report

    def assert_gives_stored_pairs(self, path):
        fresh, kept = (without_machine(text) for text in (self.capture("pairs"), path.read_text()))
        if fresh.split("\n")[1] != kept.split("\n")[1]:
            self.skipTest(f"{path.name} is of another version")
        self.assertTrue(fresh == kept)

    def assert_gives_stored_runs(self, path):
        text = stored(path)
        if self.runs_in(0, 0, self.samples[:1]).split("\n")[2] != text.split("\n")[2]:
            self.skipTest(f"{path.name} is of another version")
        kept = runs_by_id(text)
        wide = [name for name in kept if name.split("/")[1] == "f32"]
        narrow = [name for name in kept if name not in wide]
        for name, rows in runs_by_id(self.capture("runs", *narrow)).items():
            self.assertTrue(rows == kept[name], name)
        for first, last in F32_RANGES:
            expected = {name: cut_to(kept[name], first, last) for name in wide}
            self.assertEqual(runs_by_id(self.runs_in(first, last, wide)), expected)

    def test_runs_are_the_outputs_of_one_value_at_a_time(self):
        for name in self.samples:
            narrow = {"f16": 0xFFFF, "bf16": 0xFFFF, "f6e2m3fn": 0x3F, "f4e2m1fn": 0xF}
            source = name.split("/")[1]
            for first, last in F32_RANGES if source == "f32" else [(0, narrow[source])]:
                rows = runs_by_id(self.runs_in(first, last, [name]))[name]
                self.assertTrue(rows == self.one_by_one(name, first, last), (name, first))

    def test_one_command_captures_every_function(self):
        names = self.capture("list").split()
        self.assertEqual(len(set(names)), len(names))
        text = self.runs_in(0, 0x7FF, [])
        self.assertEqual(text.count("# function: "), len(names))
        self.assert_passes(text)

    def test_a_range_of_every_f32_function_passes(self):
        names = [name for name in self.capture("list").split() if name.split("/")[1] == "f32"]
        self.assert_passes(self.runs_in(*F32_RANGES[0], names))

    def test_a_sweep_starts_the_program_once(self):
        lines = self.capture("sweeps").splitlines()
        *arguments, command = shlex.split(next(line for line in lines if "--from f16" in line))
        log = self.folder / "starts"
        command = f"echo >> {shlex.quote(str(log))}; exec {command}"
        report = report_of("sweep", *arguments, command, "--threads", 1)
        self.assertEqual((report["result"], report["summary"]["checked"]), ("pass", 65536))
        self.assertEqual(log.read_text(), "\n")


class VendorProgram(Program):
    """What holds for main.cu, with either vendor's headers."""

    dot_formats = ("f16", "tf32", "bf16")

    def assert_gives_stored_arithmetic(self, path):
        fresh, kept = self.capture("arithmetic", *HOST_ARITHMETIC), stored(path)
        if fresh.split("\n")[2] != kept.split("\n")[2]:
            self.skipTest(f"{path.name} is of another version")
        self.assertTrue(without_machine(fresh) == without_machine(kept))

    def test_all_arithmetic_matches_in_one_lane_and_two(self):
        text = self.capture("arithmetic")
        self.assertEqual(text.count("# function: "), 16)
        summary = self.assert_passes(text)["summary"]
        self.assertEqual(summary["match"], summary["checked"])

    def test_a_running_sum_is_within_its_bound_and_is_no_matrix_unit(self):
        text = self.capture("matrix")
        self.assertEqual(tuple(re.findall(r"# from: (.*)", text)), self.dot_formats)
        self.assert_passes(text)
        for part, unit in itertools.product(text.split("# schema")[1:], ("ada", "hopper")):
            claim = "# schema" + part.replace("# accumulate: f32", f"# unit: {unit}")
            report = report_of("replay", self.write("unit.csv", claim))
            self.assertEqual(report["errors"], [])
            self.assertGreater(report["summary"]["mismatch"], 100)


class Cuda(VendorProgram):
    dot_formats = (*VendorProgram.dot_formats, "f8e4m3fn", "f8e5m2")
    samples = (
        "__float2half_rn/f32/f16/rne/nosat",
        "__nv_cvt_float2_to_fp8x2:lane=1/f32/f8e4m3fn/rne/nosat",
        "__nv_cvt_bfloat16raw2_to_fp4x2:lane=1/bf16/f4e2m1fn/rtz/satfinite",
        "__nv_cvt_fp4x2_to_halfraw2:lane=0/f4e2m1fn/f16/rne/nosat",
        "__half2float/f16/f32/rne/nosat",
    )

    @classmethod
    def build(cls):
        if not (CUDA / "include/cuda_fp4.h").exists():
            skip("it needs CUDA's headers, of 12.8 or later")
        flags = ["-std=c++17", "-O1", *WARNINGS, "-isystem", CUDA / "include", "-x", "c++"]
        run("g++", *flags, CAPTURE / "gpu/main.cu", "-o", cls.program)

    def test_the_corpus_is_what_the_headers_give(self):
        self.assert_gives_stored_pairs(ROOT / "corpus/cuda/host-13.0.csv")
        self.assert_gives_stored_runs(CUDA_RUNS)
        self.assert_gives_stored_arithmetic(CUDA_ARITHMETIC)


class Hip(VendorProgram):
    samples = (
        "__hip_cvt_float_to_fp8/f32/f8e4m3fn/rne/nosat",
        "__hip_cvt_halfraw2_to_fp6x2:lane=1/f16/f6e3m2fn/rne/satfinite",
        "__amd_cvt_floatx8_to_fp4x8_scale:scale=0:lane=5/f32/f4e2m1fn/rne/satfinite",
        "__amd_cvt_fp6x32_to_floatx32_scale:scale=0:lane=21/f6e2m3fn/f32/rne/nosat",
    )

    @classmethod
    def build(cls):
        flags = ["-O1", "--cuda-host-only", "-DHALFULP_HOST_ONLY", "-c"]
        run(*hip_compiler(), *flags, CAPTURE / "gpu/main.cu", "-o", f"{cls.program}.o")
        run("clang++-19", "--rtlib=compiler-rt", f"{cls.program}.o", "-o", cls.program)

    def mismatches_without_profile(self, name):
        text = self.runs_in(0x3F800000, 0x3F8000FF, [name])
        report = report_of("replay", self.write("one.csv", text), "--profile", "none")
        return report["summary"]["mismatch"]

    def test_the_corpus_is_what_the_headers_give(self):
        self.assert_gives_stored_runs(HIP_RUNS)
        self.assert_gives_stored_arithmetic(HIP_ARITHMETIC)

    def test_swapped_lanes_and_an_ignored_scale_show(self):
        e4m3 = "/f32/f8e4m3fn/rne/satfinite"
        e4m3_at_3 = "/f32/custom:e=4,m=3,bias=4,inf=no,nan=all-ones/rne/satfinite"
        e2m3_at_3 = "/f32/custom:e=2,m=3,bias=-2,inf=no,nan=none/rne/satfinite"
        for name, mismatches in {
            "__amd_cvt_floatx2_to_fp8x2:lane=0" + e4m3: 0,
            "__amd_cvt_floatx2_to_fp8x2_scale:scale=0:lane=0" + e4m3: 256,
            "__amd_cvt_floatx8_to_fp8x8_scale:scale=0:lane=7" + e4m3: 0,
            "__amd_cvt_floatx8_to_fp8x8_scale:scale=3:lane=7" + e4m3_at_3: 256,
            "__amd_cvt_floatx32_to_fp6x32_scale:scale=3:lane=30" + e2m3_at_3: 0,
        }.items():
            self.assertEqual(self.mismatches_without_profile(name), mismatches, name)


class OpenCl(Program):
    samples = ("vstore_half4_rtz:lane=2/f32/f16/rtz/nosat", "vload_half/f16/f32/rne/nosat")

    @classmethod
    def build(cls):
        if not Path("/etc/OpenCL/vendors/pocl.icd").exists():
            skip("it needs PoCL")
        os.environ["HALFULP_OPENCL_DEVICE"] = "Portable Computing Language"
        os.environ["POCL_CACHE_DIR"] = str(cls.program.parent / "cache")
        flags = ["-std=c++17", *WARNINGS]
        run("g++", *flags, CAPTURE / "opencl/main.cpp", "-lOpenCL", "-o", cls.program)

    def test_the_corpus_is_what_the_driver_gives(self):
        self.assert_gives_stored_pairs(ROOT / "corpus/opencl/pocl-3.1.csv")


class Scalar(Program):
    samples = (
        "halfulp::convert/f32/tf32/rna/nosat",
        "halfulp::convert/f32/f8e4m3fn/rto/nosat",
        "halfulp::convert/bf16/f32/rne/nosat",
    )

    @classmethod
    def build(cls):
        flags = [*SCALAR_FLAGS, *WARNINGS, "-x", "c++"]
        run("g++", *flags, CAPTURE / "gpu/scalar.cu", "-o", cls.program)

    def test_every_directed_value_matches(self):
        summary = self.assert_passes(self.capture("pairs"))["summary"]
        self.assertEqual(summary["match"], summary["checked"])

    def test_a_capture_that_was_cut_short_is_not_exhaustive(self):
        command = [self.program, "runs", "--max-runs", "100", self.samples[2]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        report = report_of("replay", self.write("cut.csv", result.stdout))
        self.assertEqual((report["errors"], report["files"][0]["coverage"]), ([], "sampled"))


class Nvcc(ScratchTest):
    @classmethod
    def setUpClass(cls):
        if not ((CUDA / "bin/nvcc").exists() and (CUDA / "include/cuda_fp4.h").exists()):
            skip("it needs nvcc, of 12.8 or later")

    def nvcc(self, *arguments):
        run(CUDA / "bin/nvcc", "-Werror", "all-warnings", *arguments, cwd=self.folder)

    def test_each_architecture_lists_the_ptx_forms_that_it_assembles(self):
        source = CAPTURE / "gpu/tests/list_ptx.cu"
        for name, count, mma_count in (("80", 19, 6), ("100a", 38, 10), ("120a", 38, 10)):
            code = f"-gencode=arch=compute_{name},code=sm_{name}"
            self.nvcc("-std=c++17", code, "--keep", source, "-o", "list")
            listed = run(self.folder / "list", name.rstrip("a")).decode().split()
            ptx = (self.folder / "list_ptx.ptx").read_text()
            self.assertEqual(len(set(re.findall(r"mma\.\S+", ptx))), mma_count)
            assembled = re.findall(r"cvt\.r[\w.]+", ptx)
            self.assertEqual(sorted(each.split("/")[0] for each in listed), sorted(set(assembled)))
            self.assertEqual(len(listed), count)
        for each in listed:
            self.assert_claim_follows_name(*each.split("/"))

    def assert_claim_follows_name(self, form, source, target, mode, overflow):
        words = form.replace("x2", "").split(".")
        modes = {"rn": "rne", "rna": "rna", "rz": "rtz", "rp": "rup", "rm": "rdn"}
        self.assertEqual((source, mode), (words[-1], modes[words[1]]), form)
        self.assertEqual(overflow == "satfinite", "satfinite" in words, form)
        if "relu" not in words:
            self.assertEqual(target, words[-2], form)
            return
        # -1 gives 0, infinity gives the largest value, and NaN gives PTX's canonical NaN.
        inputs = {"f32": "bf800000 7f800000 7fc00000", "f16": "bc00 7c00 7e00"}[source]
        outputs = {
            "f16": "0 7bff 7fff",
            "bf16": "0 7f7f 7fff",
            "e4m3": "0 7e 7f",
            "e5m2": "0 7b 7f",
        }
        rows = map(",".join, zip(inputs.split(), outputs[words[-2]].split(), strict=True))
        file = self.write("relu.csv", "\n".join(["input,output", *rows, ""]))
        keys = ["--from", source, "--to", target, "--overflow", overflow]
        self.assertEqual(report_of("replay", file, *keys)["summary"]["match"], 3, form)

    def test_the_programs_link_and_never_fall_back_to_the_host(self):
        for flags, source in ((["-std=c++17"], "main.cu"), (SCALAR_FLAGS, "scalar.cu")):
            code = "-gencode=arch=compute_90a,code=sm_90a"
            self.nvcc(*flags, code, "--keep", CAPTURE / "gpu" / source, "-o", "capture")
            result = subprocess.run(
                [self.folder / "capture", "runs"],
                env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn("cannot find a GPU", result.stderr)
        ptx = (self.folder / "main.ptx").read_text()
        self.assertEqual(len(set(re.findall(r"wgmma\.mma_async\S+", ptx))), 4)
        for text in ("fma.rn.f16 ", "fma.rn.f16x2 ", "fma.rn.bf16 ", "fma.rn.bf16x2 "):
            self.assertTrue(text in ptx, text)


class HipDevice(ScratchTest):
    @classmethod
    def setUpClass(cls):
        cls.compiler = hip_compiler()

    def test_the_device_code_compiles(self):
        flags = ["--offload-arch=gfx942", "-O1", CAPTURE / "gpu/main.cu"]
        run(*self.compiler, *flags, "--cuda-host-only", "-fsyntax-only")
        assembly = run(*self.compiler, *flags, "--cuda-device-only", "-S", "-o", "-").decode()
        for text in ("v_cvt_pk_fp8_f32", "global_atomic_add", "ScanStep", "ScaledFloatFp6x32"):
            self.assertTrue(text in assembly, text)
        for text in ("v_mfma_f32_16x16x16_f16", "v_mfma_f32_16x16x16_bf16", "v_pk_add_f16"):
            self.assertTrue(text in assembly, text)


SUITES = {"corpus": Corpus, "cuda": Cuda, "hip": Hip, "opencl": OpenCl, "scalar": Scalar}
SUITES |= {"nvcc": Nvcc, "hip-device": HipDevice}

if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], SUITES[sys.argv[2]].__name__])
