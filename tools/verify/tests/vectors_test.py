"""The further fields of gen's vectors, and how replay reads them."""

import struct

from scripting import ScratchTest, main, report_of, verify


class Vectors(ScratchTest):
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
            wrong = report_of("replay", "-", input=text.replace(",00,ff\n", ",01,ff\n", 1))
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
        verify(
            "gen", *claim.split(), "raw", "--with", "random,flags,mask", "-o", self.folder / "raw"
        )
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
        self.assertEqual(self.rows("--from CUDA_R_8F_UE4M3 --to f32"), signed[: 1 + 128])


main()
