"""Tensors whose elements were rounded stochastically, with bits that were not recorded."""

from scripting import ScratchTest, main, report_of, skip

try:
    import numpy as np
    import quantising as q
except ImportError:
    skip("it needs numpy")

ORIGINAL = q.weights(128, 512)
RANDOM = np.random.default_rng(5)
FAIR = RANDOM.random(ORIGINAL.shape)
NOISES = {
    "not-random": np.full(ORIGINAL.shape, 0.5),
    "too-few-random-bits": np.floor(FAIR * 8) / 8,
    "biased": FAIR * np.where(ORIGINAL < 0, 0.7, 1),
    "same-noise": np.repeat(FAIR[:, ::4], 4, axis=1),
}


def encode(table, values, noise):
    size = np.minimum(np.abs(values), table[-1])
    lower = np.clip(np.searchsorted(table, size, "right") - 1, 0, len(table) - 2)
    fraction = (size - table[lower]) / (table[lower + 1] - table[lower])
    sign = np.signbit(values) * (8 if table is q.E2M1 else 128)
    return (lower + (fraction + noise >= 1) + sign).astype(np.uint8)


def mxfp4(noise):
    parts = q.mx(ORIGINAL)
    scales = q.spread(2.0 ** (parts["_scale"][1] - 127.0), ORIGINAL.shape, 1, 32)
    return parts | {"": ("U8", q.pack(encode(q.E2M1, ORIGINAL / scales, noise)))}


def fp8_by_row(noise):
    parts = q.fp8(ORIGINAL, 1, ORIGINAL.shape[1])
    return parts | {"": ("F8_E4M3", encode(q.E4M3, ORIGINAL / parts["_scale"][1], noise))}


def cast(noise):
    return {"": ("F8_E4M3", encode(q.E4M3, ORIGINAL, noise))}


class Tensors(ScratchTest):
    def report(self, parts, *flags):
        original = self.write("a.safetensors", q.safetensors({"m.weight": q.f32(ORIGINAL)}))
        path = self.write("b.safetensors", q.safetensors(q.named(parts)))
        return report_of("replay", path, "--inputs", original, *flags)

    def test_fair_rounding_passes_only_under_that_claim(self):
        for quantise in (mxfp4, fp8_by_row, cast):
            report = self.report(quantise(FAIR), "--round=stochastic", "--complete")
            self.assertEqual(
                (report["result"], report["summary"]["match"]), ("pass", ORIGINAL.size)
            )
            self.assertLess(report["stochastic"][0]["least_visible_bias"], 0.02)
            self.assertEqual(self.report(quantise(FAIR))["result"], "fail")

    def test_each_fault_is_named(self):
        for quantise in (mxfp4, fp8_by_row, cast):
            for name, noise in NOISES.items():
                with self.subTest(f"{quantise.__name__} {name}"):
                    report = self.report(quantise(noise), "--round=stochastic")
                    self.assertEqual(report["result"], "fail")
                    self.assertEqual(report["tensors"][0]["models"][0]["faults"], [name])

    def test_one_element_that_is_not_a_neighbour_fails(self):
        parts = cast(FAIR)
        parts[""][1][7, 9] += 3
        report = self.report(parts, "--round=stochastic")
        self.assertEqual(report["summary"]["mismatch"], 1)
        self.assertIn("m.weight[7,9]", report["failures"][0]["location"])
        self.assertEqual(report["tensors"][0]["models"][0]["faults"], ["not-a-neighbour"])

    def test_the_last_rows_are_tested_apart(self):
        noise = np.where(np.arange(len(FAIR))[:, None] < 122, FAIR, 0.5)
        self.assertIn(
            "part", self.report(cast(noise), "--round=stochastic")["failures"][0]["reason"]
        )

    def test_tensors_too_small_to_tell_are_tested_together(self):
        pieces = ORIGINAL[:, :64]
        original = self.write(
            "a.safetensors", q.safetensors({f"t{i}": q.f32(x) for i, x in enumerate(pieces)})
        )
        for noise, result in [(FAIR[0, :64], "pass"), (0.5, "fail")]:
            tensors = {f"t{i}": ("F8_E4M3", encode(q.E4M3, x, noise)) for i, x in enumerate(pieces)}
            path = self.write("b.safetensors", q.safetensors(tensors))
            report = report_of("replay", path, "--inputs", original, "--round=stochastic")
            self.assertEqual((report["result"], report["complete"]), (result, False))

    def test_scales_are_still_held_to_their_rule(self):
        parts = mxfp4(FAIR)
        parts["_scale"][1][3, 4] += 1
        self.assertEqual(self.report(parts, "--round=stochastic")["result"], "fail")


main()
