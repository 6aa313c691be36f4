import operator

import halfulp
import ml_dtypes
import numpy as np
import pytest

E4M3 = {"source": "f8e4m3fn", "to": "f8e4m3fn"}
F16 = {"source": "f16", "to": "f16"}
DOT = {"op": "dot", "source": "f16", "to": "f32", "length": 12}


def fma_through_f32(a, b, c):
    return (a.astype("f8") * b + c).astype("f4").astype("f2")


def running_sum(a, b, c):
    assert (a.shape, b.shape, a.dtype, c.dtype) == ((len(c), 12), a.shape, "f2", "f4")
    for i in range(12):
        c = c + a[:, i].astype("f4") * b[:, i]
    return c


@pytest.mark.parametrize(("op", "f"), [("sub", operator.sub), ("div", operator.truediv)])
def test_every_pair_in_order(op, f):
    report = halfulp.check(f, op=op, **E4M3)
    assert report and report.summary["checked"] >= 1 << 16
    assert report.to_dict()["coverage"] == "exhaustive"
    assert not halfulp.check(lambda a, b: f(b, a), op=op, **E4M3)


def test_one_operand_and_a_wider_result():
    assert halfulp.check(np.sqrt, op="sqrt", **F16)
    assert not halfulp.check(lambda a: a, op="sqrt", **F16)
    assert halfulp.check(
        lambda a, b: a.astype("f4") * b.astype("f4"), op="mul", source="f8e5m2", to="f32"
    )


def test_a_shard_of_all_pairs_on_a_device(torch):
    keys = {"op": "add", "source": "bf16", "to": "bf16", "shard": "1017/4096"}
    report = halfulp.check(torch.add, array="torch", device="cpu", **keys)
    assert report and report.summary["checked"] >= 1 << 20


def test_an_fma_through_f32_is_caught_and_named():
    with pytest.raises(AssertionError, match="via-f32") as caught:
        halfulp.testing.assert_converts(fma_through_f32, op="fma", **F16)
    line = str(caught.value).partition("To repeat it:\n")[2].splitlines()[0].strip()
    a, b, c = eval(line, {"numpy": np, "fma_through_f32": lambda *operands: operands})
    assert fma_through_f32(a, b, c) != (a.astype("f8") * b + c).astype("f2")


def test_an_unfused_fma_is_named():
    found = halfulp.diagnose(lambda a, b, c: a * b + c, op="fma", **F16)
    assert found.explained and found.to_dict()["diagnosis"]["models"][0]["faults"] == ["unfused"]


def test_a_dot_product_gets_rows():
    assert halfulp.check(running_sum, accumulate=np.float32, **DOT)
    assert not halfulp.check(running_sum, unit="hopper", **DOT)
    with pytest.raises(AssertionError, match='op="dot"'):
        halfulp.testing.assert_converts(
            lambda a, b, c: running_sum(a, b, c) - c, accumulate="f32", **DOT
        )
    found = halfulp.diagnose(running_sum, **DOT)
    assert found.explained and "accumulate=f32 with running-sum" in str(found)


def test_a_capture_replays(tmp_path):
    path = tmp_path / "mul.csv"
    keys = {"source": ml_dtypes.float4_e2m1fn, "to": "f16"}
    assert halfulp.check(lambda a, b: a.astype("f2") * b.astype("f2"), op="mul", save=path, **keys)
    assert halfulp.replay(path).summary["match"] == 256
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("4200 4200 4880 00\n")
    assert halfulp.replay(vectors, op="mul", **F16)
    assert halfulp.replay(vectors, op="add", **F16).summary["mismatch"] == 1


def test_what_does_not_fit_an_operation_is_refused():
    with pytest.raises(TypeError, match="1 positional argument but 2"):
        halfulp.check(lambda a: a, op="add", **E4M3)
    with pytest.raises(ValueError, match="expected shape"):
        halfulp.check(lambda a, b, c: a.astype("f4"), **DOT)
    for keywords, words in [
        ({"op": "pow"}, "fma"),
        ({"op": "add", "lanes": 2}, "only to a conversion"),
        ({"op": "add", "unit": "hopper"}, "only to op=dot"),
        ({"op": "add", "length": 4}, "length= applies only"),
        ({"length": 4}, "length= applies only"),
    ]:
        for function in (halfulp.check, halfulp.diagnose, halfulp.testing.assert_converts):
            with pytest.raises(ValueError, match=words):
                function(operator.add, **E4M3, **keywords)


@pytest.mark.parametrize("key", [{"op": "add"}, {"unit": "hopper"}, {"accumulate": "f32"}])
def test_no_other_function_takes_the_keys_of_arithmetic(key):
    x = np.ones(32, "f4")
    blocks = {"source": "f32", "format": "mxfp4", **key}
    for call in [
        lambda: halfulp.convert(x, to="f16", **key),
        lambda: halfulp.quantize(x, **blocks),
        lambda: halfulp.check_quantizer(lambda x: halfulp.quantize(x, "mxfp4"), **blocks),
        lambda: halfulp.diagnose(lambda x: halfulp.quantize(x, "mxfp4"), **blocks),
        lambda: halfulp.testing.assert_rounded(x.astype("f2"), x, **key),
    ]:
        with pytest.raises(ValueError, match=r"does not apply|applies only to op=dot"):
            call()
