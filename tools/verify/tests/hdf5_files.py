"""Writes HDF5 files with h5py, in types that numpy lacks too."""

from pathlib import Path
from typing import Any

from scripting import skip

try:
    import h5py
    import numpy as np
except ImportError as error:
    skip(f"it needs h5py: {error}")

# f32 inputs, and the f16 codes that IEEE 754 gives them.
INPUTS = np.array([1, -2, 0.1, 65504, 2**-24, 1 / 3], "f4")
F16 = np.array([0x3C00, 0xC000, 0x2E66, 0x7BFF, 0x0001, 0x3555], "u2")
HALVES = F16.view("f2")
ONE_WRONG = (F16 + np.array([0, 0, 0, 0, 0, 1], "u2")).view("f2")


def float_type(exponent: int, mantissa: int, size: int, offset: int = 0, bias: int = 0) -> Any:
    """Little-endian, with the fields that libhdf5 2.2.0 gives its narrow types."""
    made = h5py.h5t.IEEE_F64LE.copy()
    made.set_fields(offset + exponent + mantissa, offset + mantissa, exponent, offset, mantissa)
    made.set_precision(offset + 1 + exponent + mantissa)
    if offset:
        # Moving the offset first would move the end of the number past its fields.
        made.set_offset(offset)
        made.set_precision(1 + exponent + mantissa)
    made.set_size(size)
    made.set_ebias(bias or 2 ** (exponent - 1) - 1)
    return made


def put_codes(group: Any, name: str, stored_type: Any, codes: Any) -> None:
    """Stores the bytes of `codes` as they are."""
    space = h5py.h5s.create_simple(codes.shape)
    dataset = h5py.h5d.create(group.id, name.encode(), stored_type, space)
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, codes, stored_type)


def save(path: Path, objects: dict[str, Any], **options: Any) -> Path:
    """Each value is an array or a link. OWNER@NAME is an attribute."""
    with h5py.File(path, "w", **options) as file:
        for name, value in objects.items():
            owner, is_attribute, attribute = name.partition("@")
            if is_attribute:
                file[owner].attrs[attribute] = value
            else:
                file[name] = value
    return path
