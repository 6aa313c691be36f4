"""The Python package beside the C call and its peers, in one process on one core.

python -m bench.package_timing LIBHALFULP [LOG2_COUNT [PART...]] prints a figure on each line.
"""

# mypy: disable-error-code="import-not-found"

import ctypes
import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import halfulp
import ml_dtypes
import numpy as np
import torch

from quantisers.live import torchao

from .figures import Figure

DTYPE_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    **{
        f"f8{name}": f"float8_{name}"
        for name in "e4m3fn e4m3fnuz e4m3b11fnuz e4m3 e3m4 e5m2 e5m2fnuz e8m0fnu".split()
    },
    "f6e2m3fn": "float6_e2m3fn",
    "f6e3m2fn": "float6_e3m2fn",
    "f4e2m1fn": "float4_e2m1fn",
}
SWEEP_CHUNK = 1 << 18

Action = Callable[[], object]
# A row's title, one of its cases, and the two actions whose times are divided.
Comparison = tuple[str, str, Action, Action]


def numpy_type(name: str) -> Any:
    return getattr(ml_dtypes, DTYPE_NAMES[name], None) or getattr(np, DTYPE_NAMES[name])


def ratio(above: Action, below: Action, repeats: int) -> float:
    """The two take turns, so that a busy spell slows both."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(repeats):
        for own_times, action in zip(times, (above, below), strict=True):
            start = time.process_time()
            action()
            own_times.append(time.process_time() - start)
    return min(times[0]) / min(times[1])


def c_call(library: Any, source: str, target: str, inputs: Any, out_type: Any) -> Action:
    """It fills a new array, as the others do."""
    converter = library.halfulp_open(f"from={source} to={target}".encode(), None, 0)

    def call() -> Any:
        outputs = np.empty(inputs.shape, out_type)
        addresses = map(ctypes.c_void_p, (converter, inputs.ctypes.data, outputs.ctypes.data))
        library.halfulp_convert(*addresses, ctypes.c_size_t(inputs.size))
        return outputs

    return call


def conversions(library: Any, values: Any) -> Iterator[Comparison]:
    for name in DTYPE_NAMES:
        wide = np.abs(values) if name == "f8e8m0fnu" else values
        narrow = wide.astype(numpy_type(name))
        for source, target, inputs, out_type in (
            ("f32", name, wide, narrow.dtype),
            (name, "f32", narrow, wide.dtype),
        ):
            case = f"{source} to {target}"
            way = "from f32" if source == "f32" else "to f32"
            ours = partial(halfulp.convert, inputs, to=target, threads=1)
            in_c = c_call(library, source, target, inputs, out_type)
            yield f"convert {way} / the C call", case, ours, in_c
            yield f"ml_dtypes / convert {way}", case, partial(inputs.astype, out_type), ours
            if hasattr(torch, DTYPE_NAMES[name]):
                tensor = torch.from_numpy(inputs.view("u1")).view(getattr(torch, inputs.dtype.name))
                theirs = partial(tensor.to, getattr(torch, out_type.name))
                ours = partial(halfulp.convert, tensor, to=target, threads=1)
                yield f"PyTorch / convert {way}", case, theirs, ours


def quantisations(_library: Any, values: Any) -> Iterator[Comparison]:
    wide = torch.from_numpy(values).reshape(-1, 4096)
    for case in torchao.CASES:
        if case.name in ("mxfp4-floor", "mxfp8e4m3-floor", "nvfp4"):
            for x in (wide, wide.bfloat16()):
                ours = partial(halfulp.quantize, x, threads=1, **case.claim)
                title = f"torchao / quantize to {case.claim['format']}"
                yield title, str(x.dtype), partial(case.quantise, x), ours


def call_on_all_inputs(function: Callable[[Any], Any], wrap: Callable[[Any], Any]) -> None:
    codes = np.arange(SWEEP_CHUNK, dtype="u4")
    inputs = wrap(codes.view("f4"))
    for _ in range((1 << 32) // SWEEP_CHUNK):
        function(inputs)
        codes += SWEEP_CHUNK


def check_all_inputs(function: Callable[[Any], Any], **keys: Any) -> None:
    report = halfulp.check(function, source="f32", cover="all", **keys)
    if not report.passed or report.summary["checked"] < 1 << 32:
        sys.exit(f"this check was to be timed, and is not a whole pass:\n{report}")


def sweeps(_library: Any, _values: Any) -> Iterator[Comparison]:
    subjects: list[tuple[str, str, str, Callable[[Any], Any]]] = [
        ("ml_dtypes", "numpy", "bf16", lambda x: x.astype(ml_dtypes.bfloat16)),
        ("PyTorch", "torch", "f8e5m2", lambda x: x.to(torch.float8_e5m2)),
    ]
    for peer, array, target, function in subjects:
        wrap = torch.from_numpy if array == "torch" else np.asarray
        checking = partial(check_all_inputs, function, to=target, array=array)
        title = f"check of {peer}, all f32 to {target} / its calls alone"
        yield title, target, checking, partial(call_on_all_inputs, function, wrap)


# Each with its repetitions.
PARTS = {"convert": (conversions, 11), "quantize": (quantisations, 3), "check": (sweeps, 3)}


def figure(title: str, values: list[float]) -> Figure:
    if title.startswith(("convert", "check")):
        return Figure(title, values, at_most=1.1 if title.startswith("convert") else 1.3)
    return Figure(title, values, at_least=10 if title.startswith("torchao") else 1)


def main(library_path: str, log2_count: str = "24", *parts: str) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    np.seterr(all="ignore")
    library = ctypes.CDLL(library_path)
    library.halfulp_open.restype = ctypes.c_void_p
    values = np.random.default_rng(1).standard_normal(1 << int(log2_count), "f4")
    rows: defaultdict[str, list[float]] = defaultdict(list)
    for comparisons, repeats in (PARTS[part] for part in parts or PARTS):
        for title, case, above, below in comparisons(library, values):
            rows[title].append(ratio(above, below, repeats))
            print(f"{title} ({case}): {rows[title][-1]:.2f}", file=sys.stderr)
    for title, row in rows.items():
        print(json.dumps(asdict(figure(title, row))))


if __name__ == "__main__":
    main(*sys.argv[1:])
