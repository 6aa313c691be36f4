"""A check of a matrix product beside a plain loop that computes one, on one thread.

python -m bench.matmul_timing LIBTRIPLE_LOOP prints a figure on each line.
"""

# mypy: disable-error-code="import-not-found"

import ctypes
import json
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import halfulp
import numpy as np

from .figures import Figure

SIZE = 256


def by_hopper(a: Any, b: Any) -> Any:
    """From f16 into f32. Doubles hold each step exactly."""

    def exponent(x: Any, least: int) -> Any:
        return np.where(x == 0, -400, np.maximum(np.frexp(x)[1] - 1, least))

    def cut(x: Any, last_bit: Any) -> Any:
        return np.ldexp(np.trunc(np.ldexp(x, -last_bit)), last_bit)

    total = np.zeros((SIZE, SIZE))
    groups = a.astype("f8").T.reshape(-1, 16, SIZE, 1), b.astype("f8").reshape(-1, 16, 1, SIZE)
    for x, y in zip(*groups, strict=True):
        largest = (exponent(x, -14) + exponent(y, -14)).max(axis=0)
        last_bit = np.maximum(largest, exponent(total, -126)) - 25
        total = cut(x * y, last_bit).sum(axis=0) + cut(total, last_bit)
        total = cut(total, exponent(total, -126) - 23)
    return total.astype("f4")


def cpu_seconds(action: Callable[[], object]) -> float:
    return min(timeit.repeat(action, timer=time.process_time, repeat=5, number=1))


def check(a: Any, b: Any, result: Any, **claim: Any) -> None:
    report = halfulp.check_matmul(a, b, result, threads=1, progress=False, **claim)
    if report.summary["match"] != SIZE * SIZE:
        sys.exit(f"this check was to be timed, and is not a whole pass:\n{report}")


def main(library_path: str) -> None:
    a, b = np.random.default_rng(1).standard_normal((2, SIZE, SIZE)).astype("f2")
    arrays = a.astype("f4"), b.astype("f4"), np.empty((SIZE, SIZE), "f4")
    arguments = *(ctypes.c_void_p(x.ctypes.data) for x in arrays), ctypes.c_size_t(SIZE)
    loop = cpu_seconds(partial(ctypes.CDLL(library_path).triple_loop, *arguments))
    for key, value, result, most in (
        ("unit", "hopper", by_hopper(a, b), 200),
        ("accumulate", "f32", arrays[2], None),
    ):
        ratio = cpu_seconds(partial(check, a, b, result, **{key: value})) / loop
        name = f"check of {SIZE} by {SIZE} by {SIZE}, {key}={value} / f32 triple loop"
        print(json.dumps(asdict(Figure(name, [ratio], most))))


if __name__ == "__main__":
    main(*sys.argv[1:])
