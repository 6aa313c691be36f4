import io
import sys
import threading
import traceback
import warnings

import halfulp
import ml_dtypes
import numpy as np
import pytest
from halfulp._subjects import Converter

# The 2^20 inputs from 1 to 1.125, and the same below -1.
AT_ONE = {"source": "f32", "to": "bf16", "shard": f"{0x3F8 + 1}/4096"}
AT_MINUS_ONE = {**AT_ONE, "shard": f"{0xBF8 + 1}/4096"}
SMALL = {"source": "f8e5m2", "to": "f8e4m3fn"}


def to_bf16(x):
    return x.astype(ml_dtypes.bfloat16)


def to_e4m3(x):
    return x.astype(np.float32).astype(ml_dtypes.float8_e4m3fn)


def truncate(x):
    return (x.view(np.uint32) >> 16).astype(np.uint16)


def test_numpy_passes_without_a_warning():
    with warnings.catch_warnings(action="error"):
        report = halfulp.check(lambda x: x.astype(np.float16), source="bf16", to=np.float16)
    assert report and report.passed
    assert (report.summary["match"], report.summary["mismatch"]) == (1 << 16, 0)
    assert report.to_dict()["coverage"] == "exhaustive"


def test_a_failure_in_every_form():
    report = halfulp.check(to_e4m3, **SMALL, overflow="satfinite")
    assert not report and not report.passed
    # 512 to 57344 are 28 codes, and there is infinity, in each sign.
    assert report.summary["mismatch"] == 58
    assert report.to_dict()["failures"][0]["expected"] == "0x7e"
    assert str(report).splitlines()[-1].startswith("FAIL: 256 values checked")
    assert repr(report).startswith("<halfulp.Report FAIL")
    assert "<svg" in report.to_html() and "<failure" in report.to_junit()
    frame = report._repr_html_()
    assert frame.startswith("<iframe") and "FAIL" in frame and frame.count('"') == 6


def test_one_wrong_input_among_consecutive_ones_is_found_and_saved(tmp_path):
    def f(x):
        return to_bf16(x).view(np.uint16) ^ (x.view(np.uint32) == 0x3F812345)

    report = halfulp.check(f, **AT_ONE, save=tmp_path / "saved.csv")
    assert (report.summary["match"], report.summary["mismatch"]) == ((1 << 20) - 1, 1)
    assert report.to_dict()["failures"][0]["input"] == "0x3f812345"
    assert halfulp.replay(tmp_path / "saved.csv").summary["mismatch"] == 1


def test_inputs_may_be_changed_or_kept_and_results_reused():
    kept = []
    room = np.empty(1 << 23, ml_dtypes.bfloat16)

    def f(x):
        if len(kept) < 20:
            kept.append((x, x.copy()))
            return to_bf16(x)
        room[: len(x)] = x
        x[:] = 0
        return room[: len(x)]

    assert halfulp.check(f, **AT_ONE).passed
    assert all(x.tobytes() == copy.tobytes() for x, copy in kept)


def test_returning_the_input_fools_nothing():
    assert not halfulp.check(lambda x: x.view(np.uint8), **SMALL)
    assert halfulp.check(lambda x: x, source="f8e5m2", to="f8e5m2")


@pytest.mark.parametrize(
    ("f", "error", "words"),
    [
        (lambda x: x, TypeError, "dtype float32; expected an array of float16, or of f16 codes"),
        (to_bf16, TypeError, "dtype bfloat16; expected an array of float16"),
        (lambda x: x.view(np.uint32) >> 16, TypeError, "uint32; expected .* codes as uint16"),
        (lambda x: None, TypeError, "returned None; expected an array"),
        (lambda x: np.float16(x)[1:], ValueError, r"shape \((\d+),\); expected shape \(\1,\)"),
        (lambda x: np.float16(x)[:, None], ValueError, r"returned shape \(\d+, 1\)"),
        (lambda x: np.float16(0), ValueError, r"returned shape \(\)"),
    ],
)
def test_wrong_results_say_what_was_expected(f, error, words):
    with pytest.raises(error, match=words):
        halfulp.check(f, source="f32", to="f16")


@pytest.mark.parametrize("threads", [1, 2])
def test_the_functions_exception_keeps_its_traceback(threads):
    def broken(x):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        halfulp.check(broken, source="f32", to="f16", threads=threads)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"


def test_every_result_is_looked_at_anew():
    results = iter([to_e4m3, lambda x: to_e4m3(x[::-1])[::-1], lambda x: to_e4m3(x)[1:]])
    with pytest.raises(ValueError, match="expected shape"):
        halfulp.check(lambda x: next(results)(x), **SMALL)
    assert halfulp.check(lambda x: to_e4m3(x[::-1])[::-1], **SMALL)


def test_the_function_runs_on_the_callers_thread():
    seen = set()

    def f(x):
        seen.add((threading.get_ident(), x.dtype.name, x.ndim))
        return to_e4m3(x)

    assert halfulp.check(f, **SMALL)
    assert seen == {(threading.get_ident(), "float8_e5m2", 1)}


def test_options_are_named_as_keywords():
    with pytest.raises(TypeError, match=r"check\(\) got an unexpected keyword argument 'rund'"):
        halfulp.check(to_e4m3, **SMALL, rund="rtz")
    with pytest.raises(ValueError, match="threads= must be from 1"):
        halfulp.check(to_e4m3, **SMALL, threads=0)
    with pytest.raises(ValueError, match="numpy has no device 'cuda'"):
        halfulp.check(to_e4m3, **SMALL, device="cuda")


def test_tolerance_and_complete():
    keys = {"source": "f8e4m3fn", "to": "f8e5m2"}

    def f(x):
        return x.astype(np.float32).astype(ml_dtypes.float8_e5m2)

    assert not halfulp.check(f, **keys, round="rtz")
    assert halfulp.check(f, **keys, round="rtz", tolerance=1)
    assert not halfulp.check(f, **keys, shard="1/2", complete=True)


def test_a_result_that_depends_on_the_length_fails():
    report = halfulp.check(lambda x: to_e4m3(x).view(np.uint8) ^ (len(x) == 7), **SMALL)
    assert not report and report.summary["mismatch"] == 0
    assert "in batches of 7" in str(report)


def test_four_bit_integers_may_fill_their_byte():
    def f(x):
        return np.clip(np.rint(np.nan_to_num(x.astype(np.float32))), -8, 7).astype(np.int8)

    assert halfulp.check(f, source="f8e4m3fn", to="i4").summary["match"] == 256


def test_lanes_may_be_packed_in_either_order():
    def f(x):
        codes = x.astype(np.float32).astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
        return codes[:, 0] << 4 | codes[:, 1]

    keys = {"source": "f8e5m2", "to": "f4e2m1fn", "lanes": 2}
    assert halfulp.check(f, **keys, lane_order="high-first")
    assert not halfulp.check(f, **keys)
    assert halfulp.check(to_e4m3, **SMALL, lanes=4)
    assert halfulp.check(lambda x: to_e4m3(x).view(np.uint32)[:, 0], **SMALL, lanes=4)


def test_random_bits_may_be_supplied():
    def f(x, r):
        codes = x.view(np.uint16)
        return np.where(np.isnan(x), 0x7E, (codes + r) >> 8).astype(np.uint8)

    keys = {"source": "f16", "to": "f8e5m2", "round": "sra", "random_bits": 8}
    assert halfulp.check(f, **keys, supply_random=True)
    assert not halfulp.check(lambda x, r: f(x, r & 0xFE), **keys, supply_random=True)
    with pytest.raises(ValueError, match="hand it over with supply_random=True"):
        halfulp.check(f, **keys, seed=1)


def test_spare_bits_may_be_ignored():
    def f(x):
        return x.astype(np.float32).astype(ml_dtypes.float4_e2m1fn).view(np.uint8) | 0x80

    assert not halfulp.check(f, source="f8e5m2", to="f4e2m1fn")
    assert halfulp.check(f, source="f8e5m2", to="f4e2m1fn", ignore_spare_bits=True)


def test_the_callers_modes_change_nothing(hostile_environment):
    with hostile_environment:
        report = halfulp.check(lambda x: x.astype(np.float32) * 1, source="bf16", to="f32")
    assert report.summary["match"] == 1 << 16


def test_progress_is_shown_only_if_wanted_and_is_erased(monkeypatch):
    def slow(x):
        if len(x) == 1 << 16 and not waits:
            waits.append(threading.Event().wait(0.1))
        return to_e4m3(x)

    for wanted in (None, True):
        waits = []
        monkeypatch.setattr(sys, "stderr", io.StringIO())
        halfulp.check(slow, source="f16", to="f8e4m3fn", progress=wanted)
        shown = sys.stderr.getvalue()
        assert ("100%" in shown and shown.endswith(" \r")) if wanted else shown == ""


def test_diagnosis_names_double_rounding():
    diagnosis = halfulp.diagnose(lambda x: np.float16(np.float32(x)), source="f64", to="f16")
    assert diagnosis.explained
    assert diagnosis.to_dict()["diagnosis"]["models"][0]["faults"] == ["via-f32"]
    assert "via-f32" in str(diagnosis) and "via-f32" in diagnosis._repr_html_()


def test_a_diagnosis_becomes_a_profile(tmp_path):
    keys = {**SMALL, "overflow": "satfinite"}
    profile = tmp_path / "mine.json"
    profile.write_text(halfulp.diagnose(to_e4m3, **keys).to_profile())
    report = halfulp.check(to_e4m3, **keys, profile=profile)
    assert report.passed and report.summary["known"] == 58
    strict = halfulp.check(to_e4m3, **keys, profile=profile, strict=True)
    assert not strict and "strict=True" in str(strict)


def test_diagnosis_finds_an_unknown_target():
    found = halfulp.diagnose(to_e4m3, source="f16", output_bits=8).to_dict()
    assert found["diagnosis"]["models"][0]["to"] == "f8e4m3fn"


@pytest.mark.parametrize("keys", [AT_ONE, {**AT_MINUS_ONE, "device": "cpu"}])
def test_torch(torch, keys):
    wrong = 0x3F812345 if "device" not in keys else 0xBF812345

    def f(x):
        assert x.dtype == torch.float32
        is_wrong = x.view(torch.int32) == int(np.uint32(wrong).view(np.int32))
        return x.to(torch.bfloat16).view(torch.int16) ^ is_wrong

    report = halfulp.check(f, **keys, array="torch")
    assert (report.summary["match"], report.summary["mismatch"]) == ((1 << 20) - 1, 1)
    assert report.to_dict()["failures"][0]["input"] == hex(wrong)


def test_torch_results_may_need_gradients(torch):
    def f(x):
        return x.float().requires_grad_()

    assert halfulp.check(f, source="f8e5m2", to="f32", array="torch", threads=2)


def test_torch_results_may_be_packed(torch):
    def f(x):
        codes = x.float().numpy().astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
        codes = np.append(codes, np.zeros(len(codes) % 2, np.uint8))
        return torch.from_numpy(codes[::2] | codes[1::2] << 4).view(torch.float4_e2m1fn_x2)

    assert halfulp.check(f, source="f8e5m2", to="f4e2m1fn", array="torch")


def test_jax_finds_runs_on_its_device(jax):
    def f(x):
        assert isinstance(x, jax.Array)
        return x.astype("bfloat16")

    # A whole check would have JAX compile each length of the probes.
    subject = Converter(f, "f32", "bf16", "jax", "cpu")
    runs = subject.find_runs(0xBF800000, 0x18001)
    assert runs.tolist() == [[0x8001, 0xBF80], [0xFFFF, 0xBF81], [1, 0xBF82]]


def test_jax_is_diagnosed(jax):
    found = halfulp.diagnose(lambda x: x.astype("float32"), source="f8e5m2", to="f32", array="jax")
    assert found.explained and found.to_dict()["diagnosis"]["causes"] == []
