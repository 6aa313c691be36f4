import dataclasses

import halfulp
import ml_dtypes
import numpy as np
import pytest

ROWS = np.random.default_rng(3).standard_normal((3, 2, 64), np.float32) * 100


def codes(array):
    return array.view(np.uint8).tolist()


def test_mxfp8_follows_the_ocp_rule():
    blocks = ROWS.reshape(3, 2, 2, 32)
    exponents = np.frexp(np.abs(blocks).max(-1))[1] - 1 - 8
    scaled = np.clip(np.ldexp(blocks, -exponents[..., None]), -448, 448)
    expected = scaled.astype(ml_dtypes.float8_e4m3fn)

    scales, elements = q = halfulp.quantize(ROWS, format="mxfp8e4m3")
    assert (scales.dtype, elements.dtype) == (ml_dtypes.float8_e8m0fnu, ml_dtypes.float8_e4m3fn)
    assert codes(scales) == (exponents + 127).tolist()
    assert codes(elements) == codes(expected.reshape(ROWS.shape))
    values = np.ldexp(expected.astype(np.float32), exponents[..., None]).reshape(ROWS.shape)
    assert halfulp.dequantize(q).tolist() == values.tolist()


@pytest.mark.parametrize(
    ("packing", "first", "length"),
    [(None, [0x72, 0x0D], 16), ("high-first", [0x27, 0xD0], 16), ("bytes", [0x2, 0x7], 32)],
)
def test_packing_and_short_rows(packing, first, length):
    x = np.float16([[1, 6, -2.75], [4, 24, -11]])
    q = halfulp.quantize(x, "mxfp4", packing=packing)
    assert (codes(q.scales), q.tensor_scale) == ([[127], [129]], 1)
    assert q.elements.shape == (2, length)
    assert [row[:2] for row in codes(q.elements)] == [first, first]
    y = halfulp.dequantize(q)
    assert (y.dtype, y.tolist()) == (np.float16, [[1, 6, -3], [4, 24, -12]])


def test_scale_rules():
    x = np.float32([1.9])
    rules = ("floor", "ceil", "rceil", "even")
    scales = [codes(halfulp.quantize(x, "mxfp8e4m3", scale=rule).scales) for rule in rules]
    assert scales == [[0x77], [0x78], [0x78], [0x77]]


def test_nvfp4_has_one_scale_for_the_tensor():
    x = np.float32([[5376, 896], [6, -3]])
    q = halfulp.quantize(x, "nvfp4")
    assert (q.tensor_scale, q.scales.astype(np.float32).tolist()) == (2, [[448], [0.5]])
    assert halfulp.dequantize(q, to="bf16").astype(np.float32).tolist() == x.tolist()
    stated = halfulp.quantize(x, "nvfp4", tensor_scale=np.float32([4]))
    assert (stated.tensor_scale, stated.scales.astype(np.float32).tolist()) == (4, [[224], [0.25]])


def test_a_subnormal_tensor_scale_survives_flushing(hostile_environment):
    x = np.float32([2688 * 2.0**-135])
    with hostile_environment:
        q = halfulp.quantize(x, "nvfp4")
        y = halfulp.dequantize(q)
    assert (q.tensor_scale, y.tolist()) == (2.0**-135, x.tolist())


@pytest.mark.parametrize("shape", [(), (0,), (0, 32), (2, 0), (2, 33)])
def test_any_shape_comes_back(shape):
    x = np.full(shape, 1.5, np.float32)
    y = halfulp.dequantize(halfulp.quantize(x, "mxfp6e2m3", packing="stream"))
    assert (y.shape, y.tolist()) == (shape, x.tolist())


def test_threads_and_strides_change_nothing():
    pattern = np.float32([0.5, 1, -3, 6] * 8)
    powers = np.arange(1 << 16, dtype=np.int32)[:, None] % 50
    x = np.asfortranarray(np.ldexp(pattern, powers))
    q = halfulp.quantize(x, "mxfp4", threads=2)
    assert np.array_equal(q.scales.view(np.uint8), powers + 127)
    assert np.array_equal(halfulp.dequantize(q, threads=2), x)


def test_another_tools_arrays():
    q = halfulp.Quantized(np.uint8([128]), np.full(16, 0x72, np.uint8), format="mxfp4")
    assert halfulp.dequantize(q).tolist() == [2, 12] * 16
    with pytest.raises(ValueError, match=r"shape \(15,\); expected \(16,\)"):
        halfulp.dequantize(dataclasses.replace(q, elements=q.elements[1:]))
    with pytest.raises(TypeError, match="float32; expected f8e8m0fnu"):
        halfulp.dequantize(dataclasses.replace(q, scales=np.float32([2])))
    with pytest.raises(ValueError, match=r"its blocks hold \(32,\)"):
        halfulp.dequantize(dataclasses.replace(q, shape=(33,)))


def test_mistakes():
    with pytest.raises(ValueError, match="f32, bf16 or f16, not f64"):
        halfulp.quantize(np.ones(32), "mxfp4")
    with pytest.raises(ValueError, match="MX formats have no tensor scale"):
        halfulp.quantize(ROWS, "mxfp4", tensor_scale=2)


def test_torch(torch):
    x = torch.tensor([[1, 6, -2.75] + [0] * 29], dtype=torch.bfloat16, requires_grad=True)
    q = halfulp.quantize(x, "mxfp4")
    assert (q.scales.dtype, q.elements.dtype) == (torch.float8_e8m0fnu, torch.uint8)
    packed = dataclasses.replace(q, elements=q.elements.view(torch.float4_e2m1fn_x2))
    for y in (halfulp.dequantize(q), halfulp.dequantize(packed)):
        assert (y.dtype, y[0, :3].tolist()) == (torch.bfloat16, [1, 6, -3])
