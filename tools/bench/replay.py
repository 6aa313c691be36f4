"""What replaying large captures costs."""

import array
import ctypes
import json
import random
import struct
import tempfile
from pathlib import Path

from .figures import Figure, cost_of

MILLION = 1_000_000


def normal_floats(count: int) -> "array.array[float]":
    generator = random.Random(1)
    return array.array("f", (generator.gauss(0, 1) for _ in range(count)))


def pairs_figures(verify: Path, folder: Path) -> list[Figure]:
    rows = "".join(
        f"{struct.pack('>f', x).hex()},{struct.pack('>e', x).hex()}\n"
        for x in normal_floats(MILLION)
    )
    small, large = folder / "small.csv", folder / "large.csv"
    header = "# from: f32\n# to: f16\ninput,output\n"
    small.write_text(header + rows)
    large.write_text(header + 10 * rows)
    one, ten = cost_of([verify, small]), cost_of([verify, large])
    hashing = cost_of(["sha256sum", large])
    return [
        Figure("10 million pairs / sha256sum", [ten.cpu_seconds / hashing.cpu_seconds], 8),
        Figure("10 million pairs, MB", [ten.megabytes], 100),
        Figure("pairs, ten times the rows: time", [ten.cpu_seconds / one.cpu_seconds]),
        Figure("pairs, ten times the rows: memory", [ten.megabytes / one.megabytes]),
    ]


def write_bf16_dataset(prefix: Path, path: Path, values: "array.array[float]") -> None:
    hdf5 = ctypes.CDLL(str(prefix / "lib/libhdf5.so"))
    handle, default = ctypes.c_int64, ctypes.c_int64(0)
    for function in (hdf5.H5Fcreate, hdf5.H5Screate_simple, hdf5.H5Dcreate2):
        function.restype = handle
    truncate = 2
    file = handle(hdf5.H5Fcreate(bytes(path), truncate, default, default))
    space = handle(hdf5.H5Screate_simple(1, ctypes.byref(ctypes.c_uint64(len(values))), None))
    stored = handle.in_dll(hdf5, "H5T_FLOAT_BFLOAT16LE_g")
    dataset = handle(hdf5.H5Dcreate2(file, b"x", stored, space, default, default, default))
    given = handle.in_dll(hdf5, "H5T_NATIVE_FLOAT_g")
    if hdf5.H5Dwrite(dataset, given, default, default, default, values.tobytes()) < 0:
        raise OSError(f"libhdf5 could not write {path}")
    hdf5.H5Dclose(dataset)
    hdf5.H5Fclose(file)


def ddl_figures(verify: Path, folder: Path, prefix: Path) -> list[Figure]:
    values = normal_floats(MILLION // 4)
    dumps, replays = [], []
    for name, copies in (("small", 1), ("large", 10)):
        write_bf16_dataset(prefix, folder / f"{name}.h5", values * copies)
        ddl = folder / f"{name}.ddl"
        dumps.append(cost_of([prefix / "bin/h5dump", folder / f"{name}.h5"], 1, ddl))
        replays.append(cost_of([verify, ddl], 2))
    inputs = folder / "inputs.json"
    written = [struct.pack(">f", x).hex() for x in values] * 10
    inputs.write_text(json.dumps({"objects": {"/x": {"from": "f32", "input": written}}}))
    with_inputs = cost_of([verify, folder / "large.ddl", "--inputs", inputs], 2)
    (one, ten), dumping = replays, dumps[1].cpu_seconds
    return [
        Figure("DDL of 2.5 million values / h5dump", [ten.cpu_seconds / dumping], 1),
        Figure("the same with an inputs file / h5dump", [with_inputs.cpu_seconds / dumping], 1),
        Figure("DDL, ten times the values: time", [ten.cpu_seconds / one.cpu_seconds]),
        Figure("DDL, ten times the values: memory", [ten.megabytes / one.megabytes]),
    ]


def measure(build: Path) -> list[Figure]:
    prefix = build / "peers/hdf5-2.2.0"
    with tempfile.TemporaryDirectory() as scratch:
        figures = pairs_figures(build / "verify", Path(scratch))
        if not (prefix / "bin/h5dump").exists():
            return [*figures, Figure("DDL / h5dump", [])]
        return figures + ddl_figures(build / "verify", Path(scratch), prefix)
