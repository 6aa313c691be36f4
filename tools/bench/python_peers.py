"""libhalfulp beside PyTorch and ml_dtypes, in one process. Run as a script, it prints the times."""

import ctypes
import functools
import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

COUNT = 32 << 20
PEER_NAMES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "f8e4m3fn": "float8_e4m3fn",
    "f4e2m1fn": "float4_e2m1fn",
}


def least_seconds(action: Callable[[], object], repeats: int = 5) -> float:
    def once() -> float:
        start = time.process_time()
        action()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def time_conversion(library: Any, source: str, target: str, values: Any) -> dict[str, float]:
    """Every converter writes into the same buffer, so none pays for new pages."""
    np, ml_dtypes, torch = map(importlib.import_module, ("numpy", "ml_dtypes", "torch"))
    torch.set_num_threads(1)
    names = PEER_NAMES[source], PEER_NAMES[target]
    in_type, out_type = (getattr(ml_dtypes, name, None) or getattr(np, name) for name in names)
    inputs, outputs = values.astype(in_type), np.ones(COUNT, out_type)

    converter = ctypes.c_void_p(
        library.halfulp_open(f"from={source} to={target}".encode(), None, 0)
    )
    buffers = [ctypes.c_void_p(array.ctypes.data) for array in (inputs, outputs)]
    ours = functools.partial(library.halfulp_convert, converter, *buffers, ctypes.c_size_t(COUNT))
    seconds = {
        "halfulp": least_seconds(ours),
        "ml_dtypes": least_seconds(lambda: np.copyto(outputs, inputs, casting="unsafe"), 2),
    }
    if all(hasattr(torch, name) for name in names):
        from_tensor, to_tensor = (
            torch.from_numpy(array.view("u1")).view(getattr(torch, name))
            for array, name in zip((inputs, outputs), names, strict=True)
        )
        seconds["PyTorch"] = least_seconds(lambda: to_tensor.copy_(from_tensor))
    return seconds


def main(library_path: str, *conversions: str) -> None:
    library = ctypes.CDLL(library_path)
    library.halfulp_open.restype = ctypes.c_void_p
    values = importlib.import_module("numpy").random.default_rng(1).standard_normal(COUNT, "f4")
    times = {}
    for conversion in conversions:
        source, target = conversion.split(" to ")
        times[conversion] = time_conversion(library, source, target, values)
    print(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
