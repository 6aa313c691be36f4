"""Captures of arithmetic. numpy's doubles hold each exact f16 sum and product."""

import os
from pathlib import Path

from scripting import ScratchTest, main, report_of, skip, verify

try:
    import numpy as np
except ImportError:
    skip("it needs numpy")

np.seterr(all="ignore")
RANDOM = np.random.default_rng(3)
A, B, C = RANDOM.normal(0, 30, (3, 3000)).astype("f2")
A[0], B[0], C[0] = np.array([0x520B, 0x00E9, 0x2FF6], "u2").view("f2")


def header(op, columns, to="f16"):
    return f"# schema: 2\n# op: {op}\n# from: f16\n# to: {to}\n{columns}\n"


def capture(op, *arrays):
    rows = zip(*(array.astype("f2").view("u2").tolist() for array in arrays), strict=True)
    columns = ",".join([*"abc"[: len(arrays) - 1], "output"])
    return header(op, columns) + "".join(",".join(f"{x:04x}" for x in row) + "\n" for row in rows)


def wide(array):
    return array.astype("f8")


class Captures(ScratchTest):
    def report(self, text, *flags, name="capture.csv"):
        return report_of("replay", self.write(name, text), *flags)

    def model_of(self, text, *flags):
        diagnosis = report_of("diagnose", self.write("capture.csv", text), *flags)["diagnosis"]
        self.assertEqual(diagnosis["explained"], diagnosis["of"])
        return diagnosis["models"][0]

    def assert_error(self, text, *words, name="capture.csv", flags=()):
        result = verify("replay", self.write(name, text), *flags)
        self.assertEqual(result.returncode, 2, result.stdout)
        for word in words:
            self.assertIn(word, result.stderr)

    def test_each_operation_matches_only_its_own_results(self):
        results = {"add": wide(A) + B, "sub": wide(A) - B, "mul": wide(A) * B, "div": wide(A) / B}
        for op in results:
            for made, result in results.items():
                report = self.report(capture(op, A, B, result), "--complete")
                self.assertEqual(report["result"], "pass" if op == made else "fail")
        self.assertEqual(self.report(capture("sqrt", A, np.sqrt(wide(A))))["result"], "pass")
        self.assertEqual(self.report(capture("fma", A, B, C, wide(A) * B + C))["result"], "pass")

    def test_an_fma_through_f32_is_named(self):
        text = capture("fma", A, B, C, (wide(A) * B + C).astype("f4"))
        failure = self.report(text)["failures"][0]
        self.assertEqual(
            (failure["input"], failure["observed"], failure["expected"]),
            ("0x520b 0x00e9 0x2ff6", "0x3000", "0x3001"),
        )
        self.assertEqual(self.model_of(text)["faults"], ["via-f32"])

    def test_other_faults_are_named(self):
        self.assertEqual(self.model_of(capture("fma", A, B, C, A * B + C))["faults"], ["unfused"])
        by_reciprocal = capture("div", A, B, A * (np.float16(1) / B))
        self.assertEqual(self.model_of(by_reciprocal)["faults"], ["via-reciprocal"])
        self.assertEqual(self.report(by_reciprocal, "--tolerance=2")["result"], "pass")
        small = (A / 4096).astype("f2"), (B / 4096).astype("f2")
        product = wide(small[0]) * small[1]
        flushed = np.where(np.abs(product.astype("f2")) < 2.0**-14, product * 0, product)
        self.assertEqual(self.model_of(capture("mul", *small, flushed))["faults"], ["flush-output"])

    def test_a_profile_excuses_only_its_own_operation(self):
        text, profile = capture("fma", A, B, C, A * B + C), self.folder / "profile.json"
        self.model_of(text, "--save-profile", profile)
        self.assertEqual(self.report(text, "--profile", profile)["result"], "pass")
        tie = "# producer: libhdf5\n# version: 2.2.0\n" + header("add", "a,b,output")
        self.assertEqual(self.report(tie + "3c00,1000,3c01\n")["summary"]["mismatch"], 1)

    def test_the_result_may_have_another_format(self):
        text = header("mul", "a,b,output,flags", to="f32") + "7bff,7bff,4f7fc004,00\n"
        self.assertEqual(self.report(text)["summary"]["match"], 1)
        self.assertEqual(self.report(text.replace(",00", ",01"))["failures"][0]["kind"], "flags")

    def test_an_exact_dot_product_is_rounded_once(self):
        # 2^30 + 2^-48 - 2^30, and 1 + 2^-24 + 2^-48, which is just past a tie.
        text = header("dot", "a,b,c,output", to="f32")
        text += "7800 0001 f800,7800 0001 7800,00000000,27800000\n"
        text += "0001 0001,3c00 0001,3f800000,3f800001\n"
        self.assertEqual(self.report(text, "--complete")["summary"]["match"], 2)

    def test_keys_may_be_columns_or_come_before_the_schema(self):
        rows = "schema;OP;from;to;A;B;Output\n2;add;f16;f16;3c00;3c00;4000\n"
        rows += "2;sqrt;f16;f16;4400;;4000\n2;convert;f16;f32;3c00;;3f800000\n"
        late = "# op = MUL\n# from: f16\n# to: f16\n# schema: 2\na b output\n4000 4000 4400\n"
        for text, count in [(rows, 3), (late, 1)]:
            report = self.report(text, "--complete")
            self.assertEqual((report["result"], report["summary"]["match"]), ("pass", count))

    def test_bad_operands_are_errors(self):
        self.assert_error(header("add", "a,output") + "3c00,3c00\n", ":6", "add takes 2 operands")
        self.assert_error(header("add", "a,b,c,output") + "0,0,0,0\n", "given 3")
        self.assert_error(header("fma", "a,b,c,output") + "0,,0,0\n", "no b")
        self.assert_error(header("add", "input,output") + "0,0\n", "given 1")
        self.assert_error(header("dot", "a,b,c,output") + "0 0,0,0,0\n", "a has 2 values")
        self.assert_error(header("pow", "a,b,output") + "0,0,0\n", ":2", "pow")
        self.assert_error(header("add", "a,b,output").replace("# op: add\n", "") + "0,0,0\n", "op")
        self.assert_error(header("add", "a,b,output")[12:] + "0,0,0\n", "# schema: 2")
        self.assert_error(
            "# group: 4\n" + header("add", "a,b,output") + "0,0,0\n", "only to op=dot"
        )
        self.assert_error("3C00 4000 00\n", "1 operand", name="f16_add.txt")
        self.assert_error("3C00 3C00 4000 00\n", "2 operands", name="f16_to_f16.txt")
        self.assert_error("3C00 3F800000 3FF0000000000000 1\n", "op", flags=["--op=add"])

    def test_testfloat_lines_check_their_flags(self):
        lines = "3C00 0000 7C00 08\n0000 0000 FE00 10\n"
        self.assertEqual(self.report(lines, name="f16_div.rmin.txt")["summary"]["match"], 2)
        wrong = self.report(lines.replace("08", "00"), name="f16_div.txt")
        self.assertEqual(wrong["failures"][0]["expected_flags"], "division-by-zero")
        wide_lines = "f64_mulAdd -rminMag\n" + " ".join(["3FF0000000000001"] * 3)
        self.assertEqual(self.report(wide_lines + " 4000000000000001 01\n")["result"], "pass")

    def test_every_outside_testfloat_line_matches(self):
        if "HALFULP_EXTRA_DATA" not in os.environ:
            self.skipTest("HALFULP_EXTRA_DATA is not set")
        folder = Path(os.environ["HALFULP_EXTRA_DATA"], "testfloat-arithmetic")
        lines = sum(len(path.read_text().splitlines()) for path in folder.glob("f*.txt"))
        report = report_of("replay", folder, "--complete")
        self.assertEqual((report["result"], report["summary"]["match"]), ("pass", lines))

    def test_explain_shows_the_exact_result(self):
        keys = ("--from=f16", "--to=f16")
        text = verify("explain", "--op=fma", *keys, "0x520b", "0x00e9", "0x2ff6").stdout
        self.assertIn("0x3001", text)
        self.assertIn("0.33333333333333333333", verify("explain", "--op=div", *keys, 1, 3).stdout)
        self.assertIn("is 11,", verify("explain", "--op=dot", *keys, "1 2", "3,4").stdout)
        self.assertIn("takes 2 operands", verify("explain", "--op=add", *keys, 1).stderr)


main()
