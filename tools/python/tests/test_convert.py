import halfulp
import ml_dtypes
import numpy as np
import pytest

EVERY_F16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
FINITE = EVERY_F16[np.isfinite(EVERY_F16)].astype(np.float32)


def bits(array):
    return array.view(f"u{array.itemsize}").tolist()


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize(
    "name", "bfloat16 float8_e5m2 float8_e4m3fn float8_e4m3fnuz float6_e2m3fn float4_e2m1fn".split()
)
def test_agrees_with_ml_dtypes_in_both_directions(name):
    dtype = getattr(ml_dtypes, name)
    with np.errstate(all="ignore"):
        expected = FINITE.astype(dtype)
    y = halfulp.convert(FINITE, to=name)
    assert y.dtype == dtype
    assert bits(y) == bits(expected)
    np.testing.assert_array_equal(halfulp.convert(y, to="f32"), expected.astype(np.float32))


def test_keys_are_keywords():
    x = np.float32([1.99, 465, np.inf])
    assert bits(halfulp.convert(x, to="f8e4m3fn")) == [0x40, 0x7F, 0x7F]
    assert bits(halfulp.convert(x, to="f8e4m3fn", round="rtz")) == [0x3F, 0x7E, 0x7F]
    assert bits(halfulp.convert(x, to="f8e4m3fn", overflow="satfinite")) == [0x40, 0x7E, 0x7E]
    assert halfulp.convert(x, np.int8, integer_inexact=False).tolist() == [2, 127, 127]


def test_formats_without_a_dtype_are_codes():
    codes = halfulp.convert(np.float32([1, -2]), to="binary8p4se")
    assert (codes.dtype, codes.tolist()) == (np.uint8, [0x40, 0xC8])
    assert halfulp.convert(codes, to="f64", source="binary8p4se").tolist() == [1, -2]
    assert halfulp.convert(codes, to="f64").tolist() == [0x40, 0xC8]


def test_tf32_is_held_in_float32():
    y = halfulp.convert(np.float32([1 + 2**-11 + 2**-20]), to="tf32")
    assert (y.dtype, y.tolist()) == (np.float32, [1 + 2**-10])


def test_python_floats_are_rounded_once():
    y = halfulp.convert(1 + 2**-11 + 2**-40, to="f16")
    assert (type(y), y) == (np.float16, 1 + 2**-10)
    assert halfulp.convert([[0.5, 3]], to="f16").tolist() == [[0.5, 3]]


CUBE = np.random.default_rng(1).standard_normal((4, 5, 6), np.float32)
LAYOUTS = {
    "strided": CUBE[::2, 1:, ::3],
    "reversed": CUBE[::-1, :, ::-1],
    "transposed": CUBE.transpose(1, 2, 0),
    "broadcast": np.broadcast_to(CUBE[0, 0], (3, 6)),
    "0-d": np.array(CUBE[0, 0, 0]),
    "empty": CUBE[:, :0],
    "byte-swapped": CUBE.astype(">f4").T,
    "unaligned and read-only": np.frombuffer(b"\0" + CUBE.tobytes(), np.float32, offset=1),
}


@pytest.mark.parametrize("x", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(x):
    y = halfulp.convert(x, to="f16")
    assert (y.shape, y.dtype, y.flags.writeable) == (x.shape, np.float16, True)
    assert bits(y) == bits(x.astype(np.float16))


def test_dlpack():
    for x in (CUBE[::-1, :, ::2], CUBE[:0], np.array(2.5), np.int16([3, -4])):
        assert bits(halfulp.convert(OnlyDlpack(x), to="f16")) == bits(x.astype(np.float16))


def test_large_results_are_whole_and_do_not_share_memory():
    x = np.random.default_rng(2).standard_normal((1 << 22) + 77, np.float32)
    expected = x.astype(ml_dtypes.bfloat16).view(np.uint16)
    kept = halfulp.convert(x, to="bf16", threads=3)[5:]
    for _ in range(3):
        halfulp.convert(-x, to="bf16")
    assert np.array_equal(kept.view(np.uint16), expected[5:])


def test_a_seed_draws_by_position_whatever_the_layout_and_the_threads():
    x = np.full((2048, 1025), 1 + 2**-9, np.float32)
    keys = {"to": "bf16", "round": "sra", "random_bits": 8, "seed": 7}
    y = halfulp.convert(x, threads=1, **keys).astype(np.float32)
    assert abs(np.mean(y > 1) - 0.25) < 0.005
    assert np.array_equal(y, halfulp.convert(np.asfortranarray(x), threads=2, **keys))


def test_random_bits_for_each_value():
    x = np.full(4, 1 + 2**-9, np.float32)
    y = halfulp.convert(x, to="bf16", round="sra", random_bits=2, random=np.arange(4))
    assert bits(y) == [0x3F80, 0x3F80, 0x3F80, 0x3F81]
    with pytest.raises(ValueError, match=r"shape \(3,\); expected that of x, \(4,\)"):
        halfulp.convert(x, to="bf16", round="sra", random_bits=2, random=[1, 2, 3])


@pytest.mark.parametrize(
    ("x", "keys", "error", "words"),
    [
        (np.float32([1]), {"to": "fp8"}, ValueError, "ambiguous; use one of f8e5m2"),
        (np.float32([1]), {"to": "f16", "round": "best"}, ValueError, "rne, rna"),
        (np.float32([1]), {"to": "f16", "rounding": "rtz"}, TypeError, "keyword.*'rounding'"),
        (np.complex64([1]), {"to": "f16"}, TypeError, "complex64; expected floats or integers"),
        (np.array(["1"], object), {"to": "f16"}, TypeError, "object; expected floats"),
        (np.float16([1]), {"to": "f32", "source": "bf16"}, TypeError, "float16; expected bf16"),
        (np.int64([1]), {"to": "f32", "source": "bf16"}, TypeError, "its codes as uint16"),
    ],
)
def test_mistakes_say_what_was_expected(x, keys, error, words):
    with pytest.raises(error, match=words):
        halfulp.convert(x, **keys)


def test_the_callers_modes_change_nothing(hostile_environment):
    x = np.uint32([0x00018000, 0x3F800001]).view(np.float32)
    with hostile_environment:
        y = halfulp.convert(x, to="bf16")
    assert bits(y) == [0x0002, 0x3F80]


def test_torch(torch):
    x = torch.tensor([[1.0, 465.0], [-0.3, 3.3]], requires_grad=True)
    y = halfulp.convert(x.T, to=torch.float8_e4m3fn)
    assert y.dtype == torch.float8_e4m3fn
    assert y.view(torch.uint8).tolist() == [[0x38, 0xAA], [0x7F, 0x45]]
    assert halfulp.convert(y, to="bf16")[:, 1].tolist() == [-0.3125, 3.25]
    assert halfulp.convert(x[0, 0], to="f16").shape == ()
    assert halfulp.convert(x[:0], to="f16").shape == (0, 2)
    assert halfulp.convert(x, to="f4e2m1fn").tolist() == [[0x2, 0x7], [0x9, 0x5]]
    packed = torch.tensor([[0x72, 0x19]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    assert halfulp.convert(packed, to="f32").tolist() == [[1, 6, -0.5, 0.5]]


def test_narrow_floats_by_dlpack(torch):
    for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2fnuz):
        x = torch.tensor([1.5, 9, -0.25]).to(dtype)[::2]
        assert halfulp.convert(OnlyDlpack(x), to="f32").tolist() == [1.5, -0.25]


def test_jax(jax):
    y = halfulp.convert(jax.numpy.array([1.0, 3.3], "bfloat16"), to="f8e4m3fn")
    assert isinstance(y, jax.Array)
    assert (y.dtype, y.tolist()) == (ml_dtypes.float8_e4m3fn, [1, 3.25])
