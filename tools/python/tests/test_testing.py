import halfulp
import ml_dtypes
import numpy
import numpy as np
import pytest
from halfulp.testing import assert_converts, assert_quantizes, assert_rounded

X = np.float32([[3.99, 1.0], [0.25 + 2**-9 - 2**-20, -7.0]])


def truncate(x):
    return (x.view(np.uint32) >> 16).astype(np.uint16)


def round_up(x):
    return halfulp.quantize(x, "mxfp4", scale="ceil")


def failure_of(assertion, *arguments, **keywords):
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **keywords)
    text, _, lines = str(caught.value).partition("To repeat it:\n")
    names = {"numpy": numpy, "halfulp": halfulp, "truncate": truncate, "round_up": round_up}
    return text, [lambda line=line: eval(line.strip(), names) for line in lines.splitlines()]


def test_right_code_passes():
    assert_converts(lambda x: x.astype(np.float16), source="f8e5m2", to="f16")
    assert_quantizes(round_up, source="f16", format="mxfp4", scale="ceil")
    rounded = X.astype(ml_dtypes.bfloat16)
    assert_rounded(rounded, X)
    assert_rounded(rounded.T, X.T, to="bf16")
    assert_rounded(rounded.astype(np.float32), X, to="bf16")
    assert_rounded(rounded.view(np.uint16), X.view(np.uint32), source="f32", to="bf16")
    assert_rounded(truncate(X), X, to="bf16", round="rtz")


def test_a_wrong_converter_gets_a_witness_a_cause_and_a_line():
    text, (on_witness, _) = failure_of(assert_converts, truncate, source="f32", to="bf16")
    assert "Smallest witness:\n  input 0x00008001" in text
    assert "round=rtz" in text and "nan-to-inf" in text
    assert on_witness().tolist() == [0]


def test_a_failure_without_a_wrong_value_says_what_failed():
    def f(x):
        return x.view(np.uint8) ^ (len(x) == 7)

    text, _ = failure_of(assert_converts, f, source="u8", to="u8")
    assert "in batches of 7" in text


def test_a_wrong_quantiser():
    text, lines = failure_of(assert_quantizes, round_up, source="f16", format="mxfp4")
    assert "Smallest witness" in text and "scale=ceil" in text
    assert not lines[-1]().passed


def test_wrong_arrays():
    text, (expected,) = failure_of(assert_rounded, truncate(X), X, to="bf16")
    assert "Smallest witness:\n  x[1,0]" in text and "round=rtz" in text
    assert expected().astype(np.float32).tolist() == [0.25 + 2**-9]


def test_values_that_were_not_rounded_fail():
    failure_of(assert_rounded, X, X, to="bf16")


def test_nothing_passes_unchecked():
    assert "nothing was checked" in failure_of(assert_rounded, X[:0], X[:0], to="bf16")[0]
    assert "expected shape (2, 2)" in failure_of(assert_rounded, truncate(X)[0], X, to="bf16")[0]
    keys = {"source": "u4", "to": "u4", "shard": "1/1000"}
    assert "nothing was checked" in failure_of(assert_converts, lambda x: x, **keys)[0]


def stochastic(bits):
    generator = np.random.default_rng(4)

    def f(x):
        noise = generator.integers(1 << bits, size=x.shape, dtype=np.uint32) << (16 - bits)
        return np.where(np.isnan(x), np.uint16(0x7FC0), truncate(x.view(np.uint32) + noise))

    return f


def test_stochastic_rounding():
    keys = {"source": "f32", "to": "bf16", "round": "stochastic"}
    assert_converts(stochastic(16), **keys)
    assert "bias" in failure_of(assert_converts, stochastic(3), **keys)[0]
    x = np.random.default_rng(5).standard_normal(1 << 18, np.float32)
    assert_rounded(stochastic(16)(x), x, **keys)
    assert_rounded(halfulp.convert(x, seed=1, **keys), x, **keys)
    failure_of(assert_rounded, x.astype(ml_dtypes.bfloat16), x, **keys)
    with pytest.raises(ValueError, match="needs a seed"):
        halfulp.convert(x, **keys)


def test_torch(torch):
    x = torch.tensor(X, requires_grad=True)
    assert_rounded(x.to(torch.float8_e4m3fn), x)
    failure_of(assert_rounded, (x * 1.01).bfloat16(), x)
