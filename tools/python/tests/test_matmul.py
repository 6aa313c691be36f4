import functools
import json
import operator
from fractions import Fraction

import halfulp
import ml_dtypes
import numpy as np
import pytest

BF16 = ml_dtypes.bfloat16


def normal(*shape, dtype="f2", seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def whole(*shape, dtype="f2"):
    """Their products and sums are exact in f32, and in every unit."""
    return np.random.default_rng(shape).integers(-7, 8, shape).astype(dtype)


def in_doubles(a, b, c=0, dtype="f4"):
    return np.asarray(a.astype("f8") @ b.astype("f8") + np.asarray(c, "f8")).astype(dtype)


def by_unit(a, b, c, group, kept_bits):
    """A unit from f16 into f32, in doubles, which hold each of its steps exactly."""

    def exponent(x, least):
        return np.where(x == 0, -400, np.maximum(np.frexp(x)[1] - 1, least))

    def cut(x, last_bit):
        return np.ldexp(np.trunc(np.ldexp(x, -last_bit)), last_bit)

    a, b, total = a.astype("f8"), b.astype("f8"), c.astype("f8")
    for first in range(0, len(b), group):
        x, y = a.T[first : first + group, :, None], b[first : first + group, None, :]
        largest = (exponent(x, -14) + exponent(y, -14)).max(axis=0)
        last_bit = np.maximum(largest, exponent(total, -126)) - kept_bits
        total = cut(x * y, last_bit).sum(axis=0) + cut(total, last_bit)
        total = cut(total, exponent(total, -126) - 23)
    return total.astype("f4")


def index_of(failure):
    return json.loads("[" + failure["location"].partition("result[")[2])


def places(report):
    return [index_of(failure) for failure in report.to_dict()["failures"]]


def test_a_sum_that_stalls_in_bf16_fails():
    values = np.random.default_rng(1).random(2000).astype(BF16)
    ones = np.ones(2000, BF16)
    stalled = functools.reduce(operator.add, values)
    assert stalled == values.sum() == 256
    report = halfulp.check_matmul(values, ones, stalled, accumulate="f32")
    assert report.summary["mismatch"] == 1
    assert report.to_dict()["bound"]["largest_share"] > 100
    assert len(str(report)) < 2000
    assert halfulp.check_matmul(
        values, ones, values.astype("f4").sum().astype(BF16), accumulate="f32"
    )
    assert halfulp.check_matmul(values, ones, stalled, accumulate=BF16)
    assert not halfulp.check_matmul(values, ones, stalled, accumulate=BF16, complete=True)


def test_pytorch_sums_bf16_in_f32(torch):
    torch.manual_seed(1)
    a, b = torch.rand(24, 2000).bfloat16(), torch.rand(40, 2000).bfloat16().T
    report = halfulp.check_matmul(a, b, a @ b, accumulate=torch.float32, complete=True)
    assert report and report.summary["match"] == 24 * 40
    bias = torch.randn(40).bfloat16() * 100
    halfulp.testing.assert_matmul(a, b, torch.addmm(bias, a, b), c=bias, accumulate="f32")
    with pytest.raises(AssertionError, match=r"result\[0, ?0\]"):
        halfulp.testing.assert_matmul(a[:1], b, torch.addmm(bias, a, b)[:1], accumulate="f32")


def test_the_share_of_the_bound_and_the_worst_element():
    a, b = normal(30, 200, dtype="f4"), normal(200, 20, dtype="f4")
    result = a @ b
    report = halfulp.check_matmul(a, b, result, accumulate="f32")
    assert report and 0 < report.to_dict()["bound"]["largest_share"] < 0.05
    assert not halfulp.check_matmul(a, b, result)
    bound = 200 * 2.0**-23 * in_doubles(abs(a), abs(b), dtype="f8")[17, 3]
    for share in (0.5, -0.98, 1.02, -1.02):
        result[17, 3] = in_doubles(a, b, dtype="f8")[17, 3] + share * bound
        report = halfulp.check_matmul(a, b, result, accumulate="f32")
        used = report.to_dict()["bound"]
        assert report.passed == (abs(share) < 1)
        assert used["largest_share"] == pytest.approx(abs(share), rel=0.005)
        assert index_of(used["worst"]) == [17, 3]


@pytest.mark.parametrize(
    ("claim", "group", "kept_bits"),
    [
        ({"unit": "hopper"}, 16, 25),
        ({"unit": "ampere"}, 8, 24),
        ({"unit": "volta"}, 4, 23),
        ({"group": 5, "kept_bits": 20, "round": "rtz"}, 5, 20),
    ],
)
def test_a_unit_is_followed_bit_for_bit(claim, group, kept_bits):
    a, b, c = normal(33, 70), normal(70, 41), normal(33, 41, dtype="f4")
    a[3], b[:, 5] = a[3] / 4096, 0
    result = by_unit(a, b, c, group, kept_bits)
    assert halfulp.check_matmul(a, b, result, c=c, **claim).summary["match"] == result.size
    assert not halfulp.check_matmul(a, b, by_unit(a, b, c, group, kept_bits + 1), c=c, **claim)
    result.view("u4")[20, 7] += 1
    report = halfulp.check_matmul(a, b, result, c=c, **claim)
    assert places(report) == [[20, 7]] and len(str(report)) < 1000
    assert halfulp.check_matmul(a, b, result, c=c, tolerance=1, **claim)


def test_small_operands_do_not_excuse_a_unit_into_f16():
    a, b = (normal(4, 1024) * 0.003).astype("f2"), (normal(1024, 4) * 0.003).astype("f2")
    for wrong in (np.zeros((4, 4), "f2"), -in_doubles(a, b, dtype="f2")):
        assert halfulp.check_matmul(a, b, wrong, unit="hopper").summary["mismatch"] >= 12


def test_results_that_the_claim_does_not_fix_are_not_complete():
    a = np.full((2, 3), 100, "i1")
    assert not halfulp.check_matmul(a, a.T, np.zeros((2, 2), "i1"), complete=True)
    a, infinite = normal(2, 4096), np.full((2, 2), np.inf, "f2")
    assert halfulp.check_matmul(a, a.T, infinite, accumulate="f16").summary["match"] == 0


def test_a_nan_is_the_worst_element():
    a, b = normal(5, 20), normal(20, 5)
    result = in_doubles(a, b)
    result[3, 1] = np.nan
    report = halfulp.check_matmul(a, b, result, accumulate="f32")
    assert index_of(report.to_dict()["bound"]["worst"]) == [3, 1]
    assert "far outside" in str(report)


def test_with_no_claim_it_is_exact():
    a, b = normal(9, 20), normal(20, 11)
    result = in_doubles(a, b)
    assert halfulp.check_matmul(a, b, result)
    assert not halfulp.check_matmul(a, b, result, round="rtz")
    result.view("u4")[4, 10] -= 1
    assert places(halfulp.check_matmul(a, b, result)) == [[4, 10]]
    # Doubles lose the middle term.
    a, b = np.float32([[2**40, 2**-40, -(2**40)]] * 2), np.ones(3, "f4")
    assert places(halfulp.check_matmul(a, b, np.float32([2**-40, 0]))) == [[1]]


def test_doubles_and_integers():
    a, b = normal(3, 5, dtype="f8"), normal(5, dtype="f8")
    exact = [sum(Fraction(x) * Fraction(y) for x, y in zip(row, b, strict=True)) for row in a]
    assert halfulp.check_matmul(a, b, np.float64(exact))
    assert halfulp.check_matmul(a, b, a @ b, accumulate="f64")
    assert not halfulp.check_matmul(a, b, in_doubles(a, b).astype("f8"), accumulate="f64")
    a, b = whole(4, 6, dtype="i1"), whole(6, 5, dtype="i1")
    assert halfulp.check_matmul(a, b, in_doubles(a, b, dtype="i4"))
    assert not halfulp.check_matmul(a, b, in_doubles(a, b, 1, dtype="i4"))


CLAIMS = [{}, {"accumulate": "f32"}, {"unit": "hopper"}]


@pytest.mark.parametrize("claim", CLAIMS)
@pytest.mark.parametrize(
    ("of_a", "of_b", "of_c"),
    [
        ((5, 19), (19, 4), (5, 1)),
        ((3, 5, 19), (19, 4), (4,)),
        ((5, 19), (3, 19, 4), (5, 4)),
        ((2, 1, 5, 19), (3, 19, 4), (2, 1, 1, 4)),
        ((3, 5, 19), (3, 19, 4), ()),
        ((19,), (3, 19, 4), (3, 4)),
        ((3, 5, 19), (19,), (5,)),
        ((19,), (19,), ()),
    ],
)
def test_one_spoilt_element_is_placed_in_any_shape(claim, of_a, of_b, of_c):
    a, b, c = whole(*of_a), whole(*of_b), whole(*of_c, dtype="f4")
    result = in_doubles(a, b, c)
    report = halfulp.check_matmul(a, b, result, c=c, complete=True, **claim)
    assert report and report.summary["match"] == result.size
    place = tuple(size - 2 for size in result.shape)
    result[place] += 0.25
    report = halfulp.check_matmul(a, b, result, c=c, threads=2, **claim)
    assert report.summary["mismatch"] == 1
    assert not place or places(report) == [list(place)]


@pytest.mark.parametrize("claim", CLAIMS)
def test_nan_and_infinity(claim):
    a, b = whole(4, 8), np.abs(whole(8, 3)) + np.float16(1)
    a[1, 2], a[2, 5] = np.nan, -np.inf
    with np.errstate(invalid="ignore"):
        right = in_doubles(a, b)
    assert halfulp.check_matmul(a, b, right, **claim).summary["match"] == 12
    for row, value in [(0, np.nan), (0, np.inf), (1, 0), (1, np.inf), (2, np.inf), (2, -3e38)]:
        result = right.copy()
        result[row, 1] = value
        assert places(halfulp.check_matmul(a, b, result, **claim)) == [[row, 1]]


def test_any_layout_and_kind_of_array(torch, hostile_environment):
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__ = tensor.__dlpack__

    a, b = whole(12, 10, dtype=BF16)[::-2], whole(7, 10, dtype=BF16).T
    result = np.asfortranarray(in_doubles(a, b)).astype(">f4")
    tensor = torch.from_numpy(b.T.astype("f4")).bfloat16().T
    for given in (b, tensor, Foreign(tensor)):
        assert halfulp.check_matmul(a, given, result, unit="ampere")
    codes = a.view("u2"), b.view("u2"), result.astype("f4").view("u4")
    with hostile_environment:
        assert halfulp.check_matmul(*codes, source="bf16", to="f32")
    fp8 = a.astype(ml_dtypes.float8_e4m3fn), b.astype(ml_dtypes.float8_e4m3fn)
    assert halfulp.check_matmul(*fp8, result, unit="hopper-mma")


@pytest.mark.parametrize("claim", CLAIMS)
def test_tf32_is_the_top_bits_of_f32(claim):
    a, b = whole(4, 8, dtype="f4"), whole(8, 3, dtype="f4")
    noisy = (a.view("u4") | np.where(a == 0, 0, 0x1FFF).astype("u4")).view("f4")
    assert halfulp.check_matmul(noisy, b, a @ b, source="tf32", **claim)
    assert not halfulp.check_matmul(noisy, b, noisy @ b, source="tf32", **claim)


def test_a_product_that_is_wrong_all_through_is_cut_short():
    a, b = normal(16, 1 << 12), normal(1 << 12, 20)
    report = halfulp.check_matmul(a, b, np.full((16, 20), 1e6, "f4"), accumulate="f32")
    assert not report and report.summary["unchecked"] > 0
    assert report.summary["mismatch"] + report.summary["unchecked"] == 320


A, B, RESULT = whole(2, 3), whole(3, 4), whole(2, 4, dtype="f4")


@pytest.mark.parametrize(
    ("arrays", "keywords", "words"),
    [
        ((A, B.T, RESULT), {}, "b must have 3 rows"),
        ((whole(2, 2, 3), whole(3, 3, 4), RESULT), {}, "batches must broadcast"),
        ((A, B, RESULT.T), {}, r"result must have the shape \[2,4\], but has \[4,2\]"),
        ((A, B, RESULT), {"c": RESULT[:, 0]}, "does not broadcast"),
        ((A, B, RESULT[:1]), {}, "result must have the shape"),
        ((A[:1], B, RESULT[:1]), {"c": RESULT}, "does not broadcast"),
        ((A[:0], B, RESULT[:0]), {}, "may not be empty"),
        ((A[0, 0], B, RESULT), {}, "must each have an axis"),
        ((A, B.astype(BF16), RESULT), {}, "b must hold f16, but holds bf16"),
        ((A, B, RESULT), {"c": RESULT.astype("f2")}, "c must hold f32"),
        ((A.astype(BF16), B.astype(BF16), RESULT), {"unit": "volta"}, "volta does not take bf16"),
        ((A, B, RESULT), {"unit": "hoper"}, "hopper"),
        ((A, B, RESULT), {"unit": "volta", "accumulate": "f32"}, "cannot go with a unit"),
        ((A, B, RESULT), {"kept_bits": 20}, "'group' is missing"),
        ((A, B, RESULT), {"op": "add"}, "op is dot"),
    ],
)
def test_bad_arguments(arrays, keywords, words):
    with pytest.raises(ValueError, match=words):
        halfulp.check_matmul(*arrays, **keywords)


def test_bad_types():
    with pytest.raises(TypeError, match=r"result has dtype complex64.*to="):
        halfulp.check_matmul(A, B, RESULT.astype("c8"))
    with pytest.raises(TypeError, match="unexpected keyword argument 'device'"):
        halfulp.check_matmul(A, B, RESULT, device="cpu")
