import json

import halfulp
import ml_dtypes
import numpy as np
import pytest

MXFP8 = {"source": "bf16", "format": "mxfp8e4m3"}


def mxfp8(x, offset=0):
    """The OCP's rule, in numpy."""
    blocks = x.astype(np.float64).reshape(len(x), -1, 32)
    peaks = np.abs(blocks).max(-1)
    exponents = np.where(peaks == 0, -127, np.clip(np.frexp(peaks)[1] - 9 + offset, -127, 127))
    scaled = np.clip(np.ldexp(blocks, -exponents[..., None]), -448, 448)
    scales = np.where(np.isfinite(peaks), exponents + 127, 255).astype(np.uint8)
    return scales, scaled.astype(ml_dtypes.float8_e4m3fn).reshape(x.shape)


def test_the_ocp_rule_passes_and_no_other():
    report = halfulp.check_quantizer(mxfp8, **MXFP8, scale="floor")
    assert report.passed and report.summary["match"] > 10_000
    assert not halfulp.check_quantizer(mxfp8, **MXFP8, scale="ceil")


def test_diagnosis_names_the_fault():
    found = halfulp.diagnose(lambda x: mxfp8(x, -2), source="bf16", to="mxfp8e4m3", scale="floor")
    assert "scale-offset" in str(found) and "scale-offset" in json.dumps(found.to_dict())


@pytest.mark.parametrize("format", ["mxfp4", "nvfp4"])
@pytest.mark.parametrize("packing", [None, "bytes"])
def test_what_quantize_returns_is_taken(format, packing):
    def g(x):
        return halfulp.quantize(x, format, packing=packing)

    assert halfulp.check_quantizer(g, source="f16", format=format, partial_blocks=True)


def test_a_tensor_scale_is_checked():
    def g(x, factor):
        q = halfulp.quantize(x, "nvfp4")
        return q.scales, q.elements, np.float32([q.tensor_scale]) * factor

    assert halfulp.check_quantizer(lambda x: g(x, 1), source="f16", format="nvfp4")
    assert not halfulp.check_quantizer(lambda x: g(x, 2), source="f16", format="nvfp4")


def test_scaled_fp8_by_row():
    def g(x, dtype=np.float32):
        wide = x.astype(np.float32)
        peaks = np.abs(np.where(np.isfinite(wide), wide, 0)).max(1, keepdims=True)
        scales = np.where(peaks == 0, 1, peaks / np.float32(448))
        quotients = (wide / scales).astype(dtype)
        return scales, np.clip(quotients, -448, 448).astype(ml_dtypes.float8_e4m3fn)

    claim = {"source": "f16", "to": "f8e4m3fn", "block": "row", "recipe": "f32-division"}
    report = halfulp.check_quantizer(g, **claim)
    assert report.passed, str(report)
    assert not halfulp.check_quantizer(lambda x: g(x, ml_dtypes.bfloat16), **claim)


def test_changing_the_input_fools_nothing():
    def g(x):
        x[:] = 0
        return mxfp8(x)

    assert not halfulp.check_quantizer(g, **MXFP8)


@pytest.mark.parametrize(
    ("g", "error", "words"),
    [
        (lambda x: mxfp8(x)[1], TypeError, r"returned ndarray; expected \(scales, elements\)"),
        (lambda x: mxfp8(x)[::-1], ValueError, "scales first, then the elements"),
        (lambda x: (mxfp8(x)[0], x), ValueError, "needs f8e4m3fn or u8"),
        (lambda x: (*mxfp8(x), [1, 1]), ValueError, r"shape \(2,\); expected one number"),
        (lambda x: {}["mine"], KeyError, "mine"),
    ],
)
def test_wrong_results_say_what_was_expected(g, error, words):
    with pytest.raises(error, match=words):
        halfulp.check_quantizer(g, **MXFP8)


def test_torch(torch):
    def g(x):
        assert (x.dtype, x.ndim) == (torch.bfloat16, 2)
        scales, elements = halfulp.quantize(x, "mxfp4")
        return scales, elements.view(torch.float4_e2m1fn_x2)

    assert halfulp.check_quantizer(g, source="bf16", format="mxfp4", array="torch", device="cpu")
