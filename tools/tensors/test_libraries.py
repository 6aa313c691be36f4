"""Runs verify on files that the real libraries have just written."""

# mypy: disable-error-code="import-not-found"

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import torch
from safetensors.torch import save_file

from tensors import checkpoints, recipes

VERIFY = os.environ.get("HALFULP_VERIFY", str(Path(__file__).parents[2] / "build/verify"))
ROWS = 300


class RealLibraries(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def verify(self, status: int, *arguments: str | Path) -> dict[str, Any]:
        command = [VERIFY, *map(str, arguments), "--json"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        report: dict[str, Any] = json.loads(run.stdout)
        self.assertEqual(run.returncode, status, (run.stderr, report.get("failures", [])[:3]))
        return report

    def only_failure(self, *arguments: str | Path) -> str:
        report = self.verify(1, "replay", *arguments)
        self.assertEqual(report["summary"]["mismatch"], 1, report["failures"][:3])
        return str(report["failures"][0]["location"]).split(" ", 1)[1]

    def test_every_convention_passes_and_is_named(self) -> None:
        pair = checkpoints.conventions(ROWS)
        report = self.verify(0, "replay", "--strict", pair.save(self.folder / "q"))
        count = sum(original.numel() for original in pair.originals.values())
        self.assertEqual(report["summary"]["checked"], count)
        tensors = {tensor["name"]: tensor for tensor in report["tensors"]}
        for name, key, value in (
            ("cast.float8_e4m3fn", "overflow", "satfinite"),
            ("cast.e8m0", "round", "rna"),
            ("fp8.row.weight", "recipe", "bf16-division"),
            ("fp8.torchao.weight", "recipe", "f32-reciprocal"),
            ("fp8.static.weight", "scale", "given"),
            ("fp8.ue8m0.weight", "scale", "rceil"),
            ("mx.gpt_oss", "scale", "floor"),
            ("mx.quark.weight", "scale", "even"),
            ("mx.typed.weight", "scale", "ceil"),
            ("mx.torchao.weight", "scale", "rceil"),
            ("mx.bytes.weight", "to", "mxfp8e5m2"),
            ("nv.modelopt.weight", "recipe", "modelopt"),
            ("nv.compressed-tensors.weight", "recipe", "compressed-tensors"),
            ("nv.torchao.weight", "recipe", "torchao"),
            ("nv.fused.weight", "tensor_scale", "given"),
        ):
            self.assertEqual(tensors[name].get(key), value, name)

    def test_losses_are_those_that_pytorch_finds(self) -> None:
        x = checkpoints.weights(ROWS, 160, dtype=torch.float32)
        elements, scales = recipes.mx(x, "mxfp4")
        pair = checkpoints.Pair()
        pair.add("w", x, {"{}": elements, "{}_scale": scales})
        (tensor,) = self.verify(0, pair.save(self.folder / "q"))["tensors"]
        restored = recipes.mx_values(elements, scales).double()
        scaled = x.unflatten(-1, (-1, 32)) / torch.exp2(scales - 127.0).unsqueeze(-1)
        self.assertEqual(tensor["clipped"], int((scaled.abs() >= 7).sum()))
        self.assertEqual(tensor["zeroed"], int(((restored == 0) & (x != 0)).sum()))
        self.assertEqual(tensor["largest_error"], float((restored - x).abs().max()))

    def test_one_changed_nibble_or_scale_fails_at_its_place(self) -> None:
        whole = checkpoints.conventions(ROWS)
        for original, stored, byte, bit, place in (
            ("cast.float16", "{}", 2 * (64 * 7 + 9), 1, "{}[7,9]"),
            ("cast.f4", "{}", 32 * 7 + 9, 16, "{}[7,19]"),
            ("fp8.row.weight", "{}", 160 * 299 + 3, 1, "{}[299,3]"),
            ("fp8.row.weight", "{}_scale", 2 * 17, 1, "{}_scale[17,0]"),
            ("fp8.tensor.weight", "{}_scale", 2, 128, "{}_scale"),
            ("fp8.deepseek.weight", "{}", 130 * 200 + 129, 1, "{}[200,129]"),
            ("fp8.deepseek.weight", "{}_scale_inv", 4 * 5, 1, "{}_scale_inv[2,1]"),
            ("mx.gpt_oss", "{}_blocks", 32 * 305 + 20, 16, "{}[1,5,41]"),
            ("mx.gpt_oss", "{}_scales", 2 * 305 + 1, 1, "{}_scales[1,5,1]"),
            ("mx.gpt_oss_transposed", "{}_blocks", 32 * 305 + 20, 8, "{}[1,40,5]"),
            ("mx.quark.weight", "{}_scale", 5 * 250 + 4, 1, "{}_scale[250,4]"),
            ("nv.modelopt.weight", "{}", 80 * 123 + 4, 1, "{}[123,8]"),
            ("nv.modelopt.weight", "{}_scale", 10 * 123 + 4, 1, "{}_scale[123,4]"),
            ("nv.modelopt.weight", "{}_scale_2", 2, 32, "{}_scale_2"),
            ("nv.compressed-tensors.weight", "{}_packed", 80 * 9, 128, "{}[9,1]"),
            ("nv.compressed-tensors.weight", "{}_global_scale", 2, 128, "{}_global_scale"),
        ):
            with self.subTest(stored.format(original)):
                parts = {
                    name: part.clone()
                    for name, part in whole.quantised.items()
                    if name.startswith(original)
                }
                parts[stored.format(original)].reshape(-1).view(torch.uint8)[byte] ^= bit
                pair = checkpoints.Pair({original: whole.originals[original]}, parts)
                found = self.only_failure(pair.save(self.folder / "q"))
                self.assertEqual(found, place.format(original))

    def test_faults_are_caught_and_named(self) -> None:
        path = checkpoints.faults(ROWS).save(self.folder / "q")
        verdicts = [tensor["verdict"] for tensor in self.verify(1, "replay", path)["tensors"]]
        self.assertEqual(verdicts, ["mismatch"] * 4)
        for tensor in self.verify(0, "diagnose", path)["diagnosis"]["tensors"]:
            self.assertEqual(tensor["models"][0]["faults"], [tensor["name"]])

    def test_shards_need_not_line_up(self) -> None:
        pair = checkpoints.conventions(4)
        for folder, tensors, count in (("q", pair.quantised, 3), ("o", pair.originals, 2)):
            (self.folder / folder).mkdir()
            (self.folder / folder / "config.json").write_text("{}")
            for shard in range(count):
                name = f"model-{shard + 1:05}-of-{count:05}.safetensors"
                save_file(dict(list(tensors.items())[shard::count]), self.folder / folder / name)
        report = self.verify(0, "q", "--inputs", "o", "--strict")
        self.assertEqual(len(report["tensors"]), len(pair.originals))

    def test_npy_and_raw_casts(self) -> None:
        x = np.random.default_rng(3).normal(size=(40, 9, 70)).astype(np.float32) * 4
        x[0, 0, 0] = 65000
        for name in ("bfloat16", "float8_e4m3fn", "float8_e5m2", "float6_e2m3fn", "float4_e2m1fn"):
            for original in (x, np.asfortranarray(x), x.astype(">f4"), x.astype(np.float16)):
                with self.subTest(name, type=original.dtype.str):
                    cast = original.astype(getattr(ml_dtypes, name))
                    np.save(self.folder / "x.npy", original)
                    np.save(self.folder / "y.npy", cast)
                    arguments = ("y.npy", "--inputs", "x.npy", "--to", name)
                    self.assertEqual(self.verify(0, *arguments)["summary"]["match"], x.size)
                    cast.view(f"u{cast.itemsize}")[31, 2, 5] ^= 1
                    np.save(self.folder / "y.npy", cast)
                    self.assertEqual(self.only_failure(*arguments), "y[31,2,5]")
        x.astype(np.float64).tofile(self.folder / "x.bin")
        x.astype(np.float16).tofile(self.folder / "y.bin")
        report = self.verify(0, "y.bin", "--inputs", "x.bin", "--from", "f64", "--to", "f16")
        self.assertEqual(report["summary"]["match"], x.size)

    def test_npy_blocks_with_their_scales_in_other_files(self) -> None:
        x = checkpoints.weights(ROWS, 64, dtype=torch.float32)
        np.save(self.folder / "x.npy", x.numpy())
        elements, scales, whole = recipes.nvfp4(x, "torchao")
        np.save(self.folder / "e.npy", elements.numpy())
        np.save(self.folder / "s.npy", scales.float().numpy().astype(ml_dtypes.float8_e4m3fn))
        np.save(self.folder / "t.npy", whole.numpy())
        arguments = ("e.npy", "--inputs", "x.npy", "--scales-from", "s.npy")
        for tensor_scale in ("t.npy", float(whole).hex()):
            report = self.verify(0, *arguments, "--tensor-scale", tensor_scale)
            self.assertEqual(report["tensors"][0]["to"], "nvfp4")
