"""The Verilog example of tools/rtl, run with Icarus."""

import shutil
import subprocess

from scripting import ROOT, ScratchTest, main, report_of, skip, verify

EXAMPLE = ROOT / "tools" / "rtl"
CLAIM = "--from f32 --to bf16 --round sra --random-bits 16 --tininess before".split()

TWO_LANES = """
module two_lanes;
  reg [31:0] x0, x1, r0, r1;
  wire [15:0] y0, y1;
  to_bf16_sra lane0(x0, r0[15:0], y0, ), lane1(x1, r1[15:0], y1, );
  initial while ($fscanf(32'h8000_0000, "%h %h %h %h", x0, x1, r0, r1) == 4)
    #1 $display("%h", {y0, y1});
endmodule
"""


class RtlTest(ScratchTest):
    def tool(self, *command):
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def build(self, *arguments):
        built = self.tool("iverilog", "-g2012", "-o", "bench", *arguments)
        self.assertEqual(built.returncode, 0, built.stderr)

    def test_vectors_pass_the_design_and_fail_each_planted_fault(self):
        fields = "--with random,flags,mask --format readmemh --boundaries 64".split()
        text = verify("gen", *CLAIM, *fields).stdout
        self.write("vectors.hex", text)
        count = sum(not line.startswith("//") for line in text.splitlines())
        sources = {path.name: path.read_text() for path in EXAMPLE.glob("*.v")}

        def simulate(right="", wrong="", count=count):
            for name, source in sources.items():
                self.write(name, source.replace(right, wrong))
            self.build(f"-Pvectors_tb.COUNT={count}", *sources)
            return self.tool("vvp", "bench")

        self.assertIn(f"PASS: {count} vectors", simulate().stdout)
        self.assertIn("was not read", simulate(count=count + 1).stdout)
        for right, wrong in [
            ("x[30:0] + random", "x[30:0] + {random[15:1], 1'b0}"),  # Only a boundary R shows it.
            ("is_nan && !x[22]", "is_nan"),
            ("16'h7fff", "16'h7f80"),
            ("(y ^ expected) & mask", "y ^ expected"),  # The design's NaN needs the mask.
        ]:
            with self.subTest(wrong):
                run = simulate(right, wrong)
                self.assertNotEqual(run.returncode, 0)
                self.assertIn(" gives ", run.stdout)

    def test_a_simulator_is_driven_with_lanes_and_random_bits(self):
        self.build(self.write("two_lanes.v", TWO_LANES), EXAMPLE / "to_bf16_sra.v")
        wiring = "--lanes 2 --supply-random --cover edges --shard 1/200 --text-cmd".split()
        report = report_of("sweep", *CLAIM, *wiring, "vvp bench", cwd=self.folder)
        self.assertEqual(report["result"], "fail")
        self.assertRegex(report["probes"][1]["witness"], "^swapped-lanes: [^;]*$")


if not shutil.which("iverilog"):
    skip("iverilog is not installed")
main()
