"""The hip profile. A second argument chooses the outside captures, or HIP's real headers."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from scripting import ROOT, ScratchTest, report_of, skip

ROW = re.compile(r"(?m)^([0-9a-f]+),([0-9a-f]+)\b")
SOFTWARE_GPUS = ("gfx908", "AMD Instinct MI250X (gfx90a:sramecc+:xnack-)", "gfx1030", "gfx1100")
FP8_GPUS = ("gfx942", "gfx950", "gfx1200", "AMD Radeon RX 9070 XT (gfx1201)")
E4M3_AT_SCALE_3 = "custom:e=4,m=3,bias=4,inf=no,nan=all-ones"

# The entry, the keys, an input and its wrong output. Each was worked out from HIP 7.2's source.
SOFTWARE_FP8 = [
    ("shift-wraps", "from=f32 to=f8e4m3fn", "1ad99999", "01"),
    ("shift-wraps", "from=bf16 to=f8e5m2fnuz", "1800", "04"),
    ("range-check-before-rounding", "from=f32 to=f8e4m3fn", "43e00001", "7f"),
    ("range-check-before-rounding", "from=f16 to=f8e5m2", "fb01", "fc"),
]
WIDEN = "function=__amd_cvt_fp8_to_fp16_scale to=f16 from=f8e5m2"
NARROW = "function=__amd_cvt_fp16x2_to_fp8x2_scale from=f16"
SOFTWARE_OCP = [
    ("negative-zero-as-integer", "from=f4e2m1fn to=f16", "08", "7800"),
    ("negative-zero-as-integer", "from=f6e3m2fn to=bf16", "20", "4700"),
    ("nan-keeps-sign", "from=f32 to=f6e2m3fn", "ffc00000", "3f"),
    ("ext-specials-as-integers", WIDEN, "7b", "77c0"),
    (
        "ext-swapped-lanes-to-e4m3",
        "function=__amd_cvt_floatx2_to_fp8x2_scale:scale=0:lane=1 from=f32 to=f8e4m3fn",
        "3f800000",
        "cc",
    ),
    ("ext-exponent-wraps", WIDEN, "01", "fc00"),
    (
        "ext-max-read-as-infinity",
        "function=__amd_cvt_fp8_to_float from=f8e5m2 to=f32",
        "7c",
        "47800000",
    ),
    ("ext-scale-ignored", f"{NARROW} to={E4M3_AT_SCALE_3}", "3c00", "38"),
    ("ext-saturates-to-nan", f"{NARROW} to=f8e4m3fn overflow=satfinite", "6000", "7f"),
    ("ext-e5m2-saturates", f"{NARROW} to=f8e5m2", "7c00", "7b"),
    ("ext-subnormals-read-as-normal", f"{NARROW} to=f8e5m2", "0001", "04"),
]


def verdict(keys, given, output, *, version="7.2.53211", device=None):
    """The entry that one row is known by, or else its verdict."""
    head = {"producer": "hip", "version": version, "origin": "device" if device else "host"}
    head |= {"device": device or "CPU"} | dict(word.split("=", 1) for word in keys.split())
    text = "".join(f"# {key}: {value}\n" for key, value in head.items())
    report = report_of("replay", "-", input=f"{text}input,output\n{given},{output}\n")
    if report["summary"]["known"]:
        return report["deviations"][0]["id"].removeprefix("hip/")
    return next(name for name in ("match", "mismatch", "unspecified") if report["summary"][name])


def other_than(output):
    """Another number: neither the right result of any row here, nor a NaN."""
    return f"{int(output, 16) ^ (0x22 << 4 * (len(output) - 2)):0{len(output)}x}"


class Entries(unittest.TestCase):
    def test_each_predicts_its_wrong_output_and_no_other(self):
        for entry, keys, given, output in SOFTWARE_FP8 + SOFTWARE_OCP:
            with self.subTest(entry):
                self.assertEqual(verdict(keys, given, output), entry)
                self.assertEqual(verdict(keys, given, other_than(output)), "mismatch")

    def test_fp8_faults_follow_the_gpus_that_lack_the_instructions(self):
        for entry, *row in SOFTWARE_FP8[::2]:
            for device in SOFTWARE_GPUS:
                self.assertEqual(verdict(*row, device=device), f"{entry}-on-gpu", device)
            for device in (*FP8_GPUS, "an unnamed GPU"):
                self.assertEqual(verdict(*row, device=device), "mismatch", device)

    def test_no_gpu_has_instructions_from_double(self):
        row = ("from=f64 to=f8e4m3fn", "407c000000000001", "7f")
        self.assertEqual(verdict(*row, device="gfx950"), "range-check-before-rounding-from-double")
        row = ("from=f64 to=f4e2m1fn", "3fd0000000000001", "00")
        self.assertEqual(verdict(*row, device="gfx950"), "via-f32")

    def test_only_gfx950_has_the_other_instructions(self):
        for entry, *row in SOFTWARE_OCP:
            self.assertEqual(verdict(*row, device="gfx942"), entry)
            refused = "unspecified" if entry == "nan-keeps-sign" else "mismatch"
            self.assertEqual(verdict(*row, device="gfx950"), refused, entry)

    def test_the_two_families_of_functions_do_not_share_faults(self):
        extension = "function=__amd_cvt_floatx2_to_fp8x2 from=f32 to=f8e4m3fn"
        self.assertEqual(verdict(extension, "1ad99999", "01"), "mismatch")
        plain = "function=__hip_cvt_fp8_to_halfraw from=f8e5m2 to=f16"
        self.assertEqual(verdict(plain, "80", "7800"), "mismatch")

    def test_a_fault_holds_from_its_first_version_until_it_is_seen_fixed(self):
        early = ("from=f32 to=f8e4m3fnuz", "43700001", "80")
        nan = ("from=f32 to=f8e4m3fnuz overflow=satfinite", "7fc00000", "7f")
        for version, verdicts in {
            "6.2": ("mismatch", "mismatch"),
            "6.4.3": ("range-check-before-rounding", "nan-saturates"),
            "7.2": ("range-check-before-rounding", "mismatch"),
            "9.0": ("range-check-before-rounding", "mismatch"),
        }.items():
            found = tuple(verdict(*row, version=version) for row in (early, nan))
            self.assertEqual(found, verdicts, version)


class Outside(unittest.TestCase):
    NAMES = ("host-6.3.csv.gz", "host-7.2.csv.gz", "ext-7.2-e5m2-to-f16.csv")

    def texts(self):
        for name in self.NAMES:
            content = (Path(os.environ["HALFULP_EXTRA_DATA"]) / "hip" / name).read_bytes()
            yield name, (gzip.decompress(content) if name.endswith(".gz") else content).decode()

    def test_every_value_is_a_match_or_known(self):
        for name, text in self.texts():
            report = report_of("replay", "-", input=text)
            summary = report["summary"]
            rows = len(re.findall(ROW, text))
            self.assertEqual(summary["match"] + summary["known"], rows, (name, summary))
            self.assertEqual((report["result"], report["stale"]), ("pass", []), name)

    def test_no_known_value_is_known_with_another_output(self):
        for name, text in self.texts():
            changed = ROW.sub(lambda row: f"{row[1]},{int(row[2], 16) ^ 2:x}", text)
            summary = report_of("replay", "-", input=changed)["summary"]
            self.assertEqual((summary["known"], summary["unspecified"]), (0, 0), name)
            # One NaN stands for another.
            self.assertGreater(summary["mismatch"], 0.9 * summary["checked"], name)


class Headers(ScratchTest):
    def sweep(self, expression, *more, flags=""):
        flags = (
            "-x hip -nogpulib -nogpuinc -include __clang_hip_runtime_wrapper.h -Werror "
            f"-D__HIP_PLATFORM_AMD__ -isystem {shlex.quote(self.include)} {flags}"
        )
        return report_of(
            *"sweep --from f32 --to f8e4m3fn --cover edges --threads 1".split(),
            *("--include", "hip/hip_fp8.h"),
            *("--expr", expression, "--cxxflags", flags, *more),
            env=os.environ | {"CXX": "clang++-19"},
            cwd=self.folder,
        )

    def test_an_expression_is_built_as_hip(self):
        # Only the HIP language defines __HIP__.
        expression = "__HIP__ * __hip_cvt_float_to_fp8(x, __HIP_NOSAT, __HIP_E4M3)"
        plain = self.sweep(expression)
        self.assertEqual(plain["result"], "fail")
        known = self.sweep(expression, "--profile", "hip", "--provenance", "version=7.2")
        self.assertEqual(known["result"], "pass")
        self.assertEqual(known["summary"]["known"], plain["summary"]["mismatch"])
        self.assertEqual(
            {entry["id"] for entry in known["deviations"]},
            {"hip/shift-wraps", "hip/range-check-before-rounding"},
        )
        # Shards can be merged only if each built the same library.
        self.assertEqual(known["sweep"]["build"], plain["sweep"]["build"])

    def test_libraries_and_sources_may_follow_the_language(self):
        self.write("one.h", "int from_archive(), from_search(), from_source();\n")
        self.write("source.cpp", "int from_source() { return 0x08; }\n")
        for name, bits in (("archive", 0x20), ("search", 0x10)):
            self.write(f"{name}.cpp", f"int from_{name}() {{ return {bits}; }}\n")
            script = f"clang++-19 -fPIC -c {name}.cpp && ar rc lib{name}.a {name}.o"
            subprocess.run(["sh", "-c", script], cwd=self.folder, check=True)
        report = self.sweep(
            "from_archive() + from_search() + from_source()",
            *("--include", "one.h"),
            flags="-x none source.cpp libarchive.a -L. -lsearch -Wl,-x",
        )
        self.assertEqual({failure["observed"] for failure in report["failures"]}, {"0x38"})


def find_headers():
    if not shutil.which("clang++-19"):
        skip("it needs clang++-19")
    fetch = [ROOT / "tools/peers/hip_headers.sh"]
    result = subprocess.run(fetch, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        skip("it needs HIP's headers")
    return result.stdout.strip()


if __name__ == "__main__":
    part = sys.argv[2] if len(sys.argv) > 2 else "entries"
    if part == "outside" and not os.environ.get("HALFULP_EXTRA_DATA"):
        skip("HALFULP_EXTRA_DATA is not set")
    if part == "headers":
        Headers.include = find_headers()
    unittest.main(argv=[sys.argv[0], part.capitalize()])
