"""Converters as hardware has them: lanes, supplied random bits and spare bits; and gen's fields."""

import struct
import subprocess

from scripting import ScratchTest, main, report_of, verify

# Written from the formats' definitions.
SAMPLES = r"""
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

inline unsigned to_e2m1(unsigned e4m3) {  // The code is the count of midpoints that are passed.
  const unsigned midpoints[] = {0x28, 0x34, 0x3a, 0x3e, 0x42, 0x46, 0x4a};
  unsigned code = 0;
  for (unsigned i = 0; i < 7; ++i) code += (e4m3 & 0x7f) + i % 2 > midpoints[i];
  return (e4m3 & 0x80) >> 4 | code;
}
inline unsigned to_e5m2(unsigned f16, unsigned r) {
  return (f16 & 0x7fff) > 0x7c00 ? 0x7f : (f16 + r) >> 8;
}
inline std::uint32_t to_bf16(float x, std::uint32_t r = 0) {
  std::uint32_t bits;
  std::memcpy(&bits, &x, 4);
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + r) >> 16;
}

using Byte = unsigned char;
extern "C" void fp4x2(const Byte* in, Byte* out, std::size_t n) {
  for (std::size_t i = 0; i < n; i += 2) out[i / 2] = to_e2m1(in[i]) | to_e2m1(in[i + 1]) << 4;
}
extern "C" void fp4x2_overrun(const Byte* in, Byte* out, std::size_t n) {
  fp4x2(in, out, n);
  out[n / 2] = 0;
}
extern "C" void from_u4x2(const Byte* in, Byte* out, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) out[i] = in[i / 2] >> (i % 2 * 4) & 15;
}
extern "C" void stochastic(const std::uint16_t* in, const std::uint32_t* r, Byte* out,
                           std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) out[i] = to_e5m2(in[i], r[i] << 6);
}

#ifdef FILTER
int main(int, char** words) {
  Byte in[2], out;
  std::uint64_t count = 0;
  if (words[1][0] == 'r') {
    while (std::fread(in, 2, 1, stdin) == 1) fp4x2(in, &out, 2), std::putchar(out);
  } else if (words[1][0] == 's') {
    while (std::fread(&count, 8, 1, stdin) == 1) {
      for (; count > 0 && std::fread(in, 2, 1, stdin) == 1; count -= 2)
        fp4x2(in, &out, 2), std::putchar(out);
      std::fflush(stdout);
    }
  } else if (words[1][0] == 'd') {
    for (std::uint32_t r; std::fread(in, 2, 1, stdin) == 1 && std::fread(&r, 4, 1, stdin) == 1;)
      std::putchar(to_e5m2(in[0] | in[1] << 8, r << 6));
  } else {
    for (unsigned a, b; std::scanf("%x %x", &a, &b) == 2;)
      std::printf(words[2], to_e2m1(b), to_e2m1(a));
  }
}
#endif
"""

FP4X2 = "--from f8e4m3fn --to f4e2m1fn --lanes 2"
BF16X2 = "--from f32 --to bf16 --round rtz --lanes 2"
DITHER = "--from f16 --to f8e5m2 --round sra --random-bits 2 --supply-random"


def lanes_probe(report):
    (probe,) = (probe for probe in report["probes"] if probe["probe"] == "lanes")
    return probe.get("witness", probe["result"])


class HardwareTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("samples.h", SAMPLES)

    def compile(self, *flags):
        subprocess.run(["c++", "-O1", "-x", "c++", "samples.h", *flags], cwd=self.folder, check=True)

    def report(self, words, *more):
        if "--expr" in more:
            more = (*more, "--include", "samples.h")
        return report_of(*words.split(), *more, cwd=self.folder)

    def assert_passes(self, report, coverage):
        self.assertEqual((report["result"], report["coverage"]), ("pass", coverage), report)


class Lanes(HardwareTest):
    def test_every_route_takes_packed_lanes(self):
        self.compile("-shared", "-fPIC", "-o", "samples.so")
        self.compile("-DFILTER", "-o", "filter")
        for route in [
            ("--expr", "to_e2m1(x[0]) | to_e2m1(x[1]) << 4"),
            ("--lib", "./samples.so", "--symbol", "fp4x2"),
            ("--cmd", "./filter raw"),
            ("--serve-cmd", "./filter serve"),
            ("--text-cmd", "./filter text '%x%x\n'"),
            ("--text-cmd", "./filter text '%x %x\n'", "--lane-order", "high-first"),
        ]:
            with self.subTest(route):
                report = self.report(f"sweep {FP4X2}", *route)
                self.assert_passes(report, "exhaustive")
                self.assertEqual(report["summary"]["checked"], 2 * 256 * 256)
        library = "--lib ./samples.so --symbol"
        report = self.report(f"sweep --from u4 --to u8 --lanes 2 {library} from_u4x2")
        self.assert_passes(report, "exhaustive")
        report = self.report(f"sweep {FP4X2} {library} fp4x2_overrun")
        self.assertTrue(report["probes"][-1]["fails"])
        report = self.report(f"sweep {FP4X2}", "--text-cmd", "./filter text '%.0dx\n' | tr 1-9 0")
        self.assertNotEqual(report["result"], "pass")

    def test_six_bit_lanes_straddle_bytes(self):
        claim = "sweep --from f6e3m2fn --to f6e3m2fn --lanes 2 --lane-bits 6"
        for route, word in [("--expr", "x[0] | x[1] << 6"), ("--python", "x @ [1, 64]")]:
            with self.subTest(route):
                self.assert_passes(self.report(claim, route, word), "exhaustive")
                self.assertEqual(self.report(claim, route, f"{word} | 0x1000")["result"], "fail")

    def test_permuted_lanes_are_named(self):
        claim = "--from u4 --to u4 --lanes 4 --python"
        self.assert_passes(self.report(f"sweep {claim} x"), "exhaustive")
        report = self.report(f"sweep {claim} x[:,[1,2,0,3]]")
        self.assertEqual(report["result"], "fail")
        self.assertEqual(
            lanes_probe(report),
            "swapped-lanes: the results of lanes 0 1 2 3 come out in lanes 2 0 1 3",
        )
        self.assert_passes(
            self.report(f"sweep {claim} x[:,::-1] --lane-order high-first"), "exhaustive"
        )

    def test_a_diagnosis_sees_past_swapped_lanes(self):
        swapped = "to_bf16(x[1]) | to_bf16(x[0]) << 16"
        report = self.report("diagnose --from f32 --to bf16 --lanes 2", "--expr", swapped)
        model = report["diagnosis"]["models"][0]
        self.assertEqual((model["round"], model["faults"]), ("rtz", ["swapped-lanes"]))

    def test_one_wrong_input_in_one_lane_is_found(self):
        # The shard holds 0x3f800000 to 0x3f8fffff.
        claim = f"sweep {BF16X2} --shard 1017/4096"
        for lane in (0, 1):
            wrong = f"(std::bit_cast<unsigned>(x[{lane}]) == 0x3f812345) << {16 * lane}"
            report = self.report(claim, "--expr", f"(to_bf16(x[0]) | to_bf16(x[1]) << 16) ^ {wrong}")
            self.assertEqual(report["summary"]["mismatch"], 1)
            self.assertIn("the lanes differ: 0x3f812345", lanes_probe(report))

    def test_ranges_are_cut_into_calls_at_both_ends_of_the_domain(self):
        word = "(x.view('u4') >> 16) | np.isnan(x) * 64"
        for shard in ("1/65536", "0/65536"):
            claim = f"sweep --from f32 --to bf16 --round rtz --lanes 3 --shard {shard}"
            more = "--lane-order", "high-first", "--python", f"({word})[:, ::-1]"
            self.assert_passes(self.report(claim, *more), "sampled")

    def test_cross_talk_is_found(self):
        # Only an infinity beside a NaN shows it.
        word = "to_bf16(x[0]) | to_bf16(std::isnan(x[0]) && std::isinf(x[1]) ? x[0] : x[1]) << 16"
        report = self.report(f"sweep {BF16X2} --cover edges --shard 0/16", "--expr", word)
        self.assertIn("in lane 1 of the call", report["failures"][0]["reason"])
        self.assertRegex(lanes_probe(report), "^cross-talk: ")
        report = self.report(f"diagnose {BF16X2}", "--expr", word)
        self.assertEqual(report["result"], "fail")
        self.assertEqual(report["diagnosis"]["conversions"][0]["remainder"][0]["kind"], "cross-talk")

    def test_a_lane_of_its_own_is_diagnosed(self):
        word = "to_e5m2(x[0], 0) | to_e5m2(x[1], 0x80) << 8"
        report = self.report("diagnose --from f16 --to f8e5m2 --lanes 2", "--expr", word)
        found = [(c["function"], c["models"][0]["round"]) for c in report["diagnosis"]["conversions"]]
        self.assertEqual(found, [("lane 0", "rtz"), ("lane 1", "rna")])

    def test_untried_combinations_are_not_exhaustive(self):
        claim = "sweep --from u8 --to u8 --lanes 4 --cmd cat"
        self.assert_passes(self.report(claim), "sampled")
        shards = [verify(*claim.split(), "--shard", f"{i}/2", "--json").stdout for i in (1, 2)]
        paths = [self.write(f"{i}.json", text) for i, text in enumerate(shards)]
        self.assert_passes(report_of("merge", *paths), "sampled")
        self.assertEqual(verify("merge", *paths, "--complete").returncode, 1)

    def test_a_crash_names_its_call(self):
        word = "x[0] == 3 && x[1] == 5 ? (__builtin_trap(), 0) : x[0] | x[1] << 4"
        report = self.report("sweep --from u4 --to u4 --lanes 2", "--expr", word)
        self.assertIn("on input 0x03 0x05, the converter crashed", report["converter_failure"])

    def test_wiring_that_cannot_be_is_refused(self):
        for flags, cause in [
            ("--to u4 --lanes 2", "another process"),
            ("--to u4 --lanes 65 --cmd cat", "from 1 to 64"),
            ("--to u4 --lane-bits 4 --cmd cat", "need --lanes"),
            ("--to u4 --lanes 2 --lane-bits 3 --cmd cat", "from 4 to 8"),
            ("--to u8 --lanes 2 --lane-bits 4 --cmd cat", "fewer than 8 bits"),
            ("--to u8 --lanes 2 --lane-order up --cmd cat", "high-first"),
            ("--to u8 --supply-random --cmd cat", "sra, srb or src"),
            ("--to f8e5m2 --round stochastic --supply-random --cmd cat", "sra, srb or src"),
        ]:
            with self.subTest(flags):
                run = verify("sweep", "--from", "u8", *flags.split())
                self.assertEqual(run.returncode, 2)
                self.assertIn(cause, run.stderr)


class RandomBits(HardwareTest):
    def test_every_route_is_given_them(self):
        self.compile("-shared", "-fPIC", "-o", "samples.so")
        self.compile("-DFILTER", "-o", "filter")
        for route in [
            ("--expr", "to_e5m2(x, r << 6)"),
            ("--lib", "./samples.so", "--symbol", "stochastic"),
            ("--cmd", "./filter dither"),
            ("--python", "np.where(x & 0x7fff > 0x7c00, 0x7f, (x + (r << 6)) >> 8)"),
        ]:
            with self.subTest(route):
                report = self.report(f"sweep {DITHER} --shard 2/8", *route)
                self.assert_passes(report, "sampled")
                self.assertEqual(report["summary"]["checked"], 65536 * 4 // 8)

    def test_a_fault_at_the_boundary_is_found_saved_and_not_explained_away(self):
        # One R in 2^32 shows it.
        claim = "--from f16 --to f8e5m2 --round sra --random-bits 32 --supply-random"
        right, wrong = "to_e5m2(x, r >> 24)", "to_e5m2(x, (r - (r > 0)) >> 24)"
        self.assert_passes(self.report(f"sweep {claim}", "--expr", right), "sampled")
        report = self.report(f"sweep {claim} --save saved.csv", "--expr", wrong)
        self.assertGreater(report["summary"]["mismatch"], 60_000)
        self.assertIn(" random=", report["failures"][0]["claim"])
        self.assertEqual(self.report("replay saved.csv")["summary"], report["summary"])
        self.assertEqual(self.report(f"diagnose {claim}", "--expr", wrong)["result"], "fail")

    def test_lanes_that_share_them_are_found(self):
        word = "to_e5m2(x[0], r[0] << 6) | to_e5m2(x[1], r[0] << 6) << 8"
        report = self.report(f"sweep {DITHER} --lanes 2 --shard 1/16", "--expr", word)
        self.assertIn("in lane 1 of the call", report["failures"][0]["reason"])
        self.assertEqual(self.report(f"diagnose {DITHER} --lanes 2", "--expr", word)["result"], "fail")


class SpareBits(HardwareTest):
    def test_they_fail_unless_they_are_ignored(self):
        tf32 = "--from f32 --to tf32 --round rtz"
        for claim, *route in [
            (f"{tf32} --shard 1017/4096", "--expr", "x == x ? x : NAN"),
            (f"{tf32} --shard 1017/4096", "--python", "np.where(x == x, x, np.float32('nan'))"),
            ("--from u4 --to u4", "--text-cmd", "sed s/^0/f/"),
            ("--from u4 --to u4", "--cmd", r"tr '\000-\017' '\120-\137'"),
        ]:
            with self.subTest(route):
                self.assertEqual(self.report(f"sweep {claim}", *route)["result"], "fail")
                report = self.report(f"sweep {claim} --ignore-spare-bits", *route)
                self.assertEqual(report["result"], "pass")
        claim = "--from u4 --to u4 --ignore-spare-bits"
        self.assertEqual(self.report(f"sweep {claim} --python x^0xf1")["summary"]["mismatch"], 16)
        model = self.report(f"diagnose {claim} --python x^0xf0")["diagnosis"]["models"][0]
        self.assertEqual(model["causes"], [])


class Vectors(HardwareTest):
    def rows(self, words):
        lines = verify("gen", *words.split()).stdout.splitlines()
        return [line for line in lines if line[0] not in "#/"]

    def test_pairs_replay_with_every_field(self):
        claim = "--from f8e4m3fn --round src --random-bits 12 --with random,flags,mask"
        for target in ("f4e2m1fn", "f6e3m2ieee", "i4", "ue4m3"):
            text = verify("gen", *claim.split(), "--to", target).stdout
            self.assertIn("# schema: 2\n", text)
            self.assertIn("\ninput,output,random,flags,mask\n00,00,0x", text)
            self.assertEqual(verify("replay", "-", "--complete", input=text).returncode, 0)
            wrong = report_of("replay", "-", input=text.replace(",01,ff\n", ",00,ff\n", 1))
            self.assertEqual(wrong["summary"]["mismatch"], 1)
        older = verify("replay", "-", "--complete", input=text.replace("schema: 2", "schema: 1"))
        self.assertEqual(older.returncode, 1)
        self.assertIn("'flags' is ignored", older.stdout)

    def test_masks_free_only_what_is_free(self):
        for keys, row in [
            ("--to tf32", "7e,7fc00000,00,7fc01fff"),
            ("--to f8e4m3fn", "7e,7f,00,7f"),
            ("--to f8e4m3fnuz", "7e,80,00,ff"),
            ("--to f4e2m1fn", "7e,07,10,f0"),
            ("--to f4e2m1fn --preset ptx", "7e,07,10,ff"),
            ("--to f16", "7c,7c00,00,ffff"),
        ]:
            self.assertIn(row, self.rows(f"--from f8e5m2 {keys} --with mask,flags"))

    def test_further_fields_leave_the_others_in_place(self):
        claim = "--from f8e4m3fn --to f4e2m1fn --round sra --random-bits 8 --seed 5 --format"
        plain = self.rows(f"{claim} readmemh")
        full = self.rows(f"{claim} readmemh --with random,flags,mask")
        self.assertEqual([word[-5:] for word in full[:256]], plain)
        # 1.125 is a quarter of the way from 1 to 1.5.
        self.assertLessEqual({"000000bf_01_ff_39_02", "000000c0_01_ff_39_03"}, set(full))
        verify("gen", *claim.split(), "raw", "--with", "random,flags,mask", "-o", self.folder / "raw")
        records = struct.iter_unpack("<BBIBB", (self.folder / "raw").read_bytes())
        self.assertIn((0x39, 3, 0xC0, 1, 0xFF), list(records))
        self.assertEqual(verify("gen", *claim.split(), "testfloat", "--with", "mask").returncode, 2)

    def test_a_random_column_in_hex_is_pointed_out(self):
        def replay(rows):
            keys = "# from: f16\n# to: f8e5m2\n# round: sra\n# random-bits: 8\n"
            run = verify("replay", "-", input=f"{keys}input,output,random\n{rows}\n")
            return run.returncode, "hex would have fitted" in run.stdout, run.stderr

        self.assertEqual(replay("3c80,3d,80\n3c80,3c,79"), (1, True, ""))
        self.assertEqual(replay("3c80,3d,80\n3c80,3d,10"), (1, False, ""))
        self.assertEqual(replay("3c80,3d,128\n3c80,3c,80\n3c80,3d,0x80"), (0, False, ""))
        status, _, error = replay("3c80,3d,8f")
        self.assertEqual(status, 2)
        self.assertIn("'8f' has hex digits; write 0x", error)

    def test_ue4m3_is_the_positive_half_of_e4m3(self):
        signed = self.rows("--from f8e4m3fn --to f32")
        self.assertEqual(self.rows("--from CUDA_R_8F_UE4M3 --to f32"), signed[:128])


main()
