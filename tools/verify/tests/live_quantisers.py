"""Quantisers in numpy, some with planted faults. They share nothing with halfulp."""

from typing import Any

import numpy as np
from quantising import E2M1, E4M3, encode, pack, spread, tile_maxima

Array = Any
TABLES = {"mxfp4": (E2M1, 2), "mxfp8e4m3": (E4M3, 4)}  # With each element's precision.
np.seterr(all="ignore")


def from_bf16(bits: Array) -> Array:
    return (bits.astype(np.uint32) << 16).view(np.float32)


def blocks_of(x: Array, size: int) -> Array:
    padded = np.pad(x.astype(np.float64), ((0, 0), (0, -x.shape[1] % size)))
    return padded.reshape(len(x), -1, size)


def mx_exponents(largest: Array, to: str, rule: str) -> Array:
    table, precision = TABLES[to]
    top, top_exponent = np.frexp(table[-1])
    fraction, exponent = np.frexp(largest)
    steps_up = {
        "floor": False,
        "ceil": fraction > 0.5,
        "rceil": fraction > top,
        "even": fraction >= 1 - 2.0 ** -(precision + 1),
    }[rule]
    return np.where(largest == 0, -127, np.clip(exponent + steps_up - top_exponent, -127, 127))


def mx(x: Array, to: str = "mxfp4", rule: str = "floor", fault: str = "") -> tuple[Array, Array]:
    """FP4 is one element a byte."""
    table = TABLES[to][0]
    blocks = blocks_of(x, 32)
    sizes = np.abs(blocks)
    if fault.startswith("lane "):
        sizes[..., int(fault[5:])] = 0
    if fault == "signed":
        sizes = np.maximum(blocks, 0)
    if fault == "short tail" and x.shape[1] % 32:
        sizes[:, -1, x.shape[1] % 32 - 1] = 0
    largest = np.fmax.reduce(sizes, -1) if fault == "drops NaN" else sizes.max(-1)
    exponents = mx_exponents(largest, to, rule)
    if fault == "float log2":
        logarithm = np.floor(np.log2(largest).astype(np.float32))
        exponents = np.clip(np.nan_to_num(logarithm) - np.frexp(table[-1])[1] + 1, -127, 127)
    if fault == "zero block":
        exponents = np.where(largest == 0, 0, exponents)
    if fault == "quotient underflows":
        exponents = np.where(largest / 6 <= 2.0**-127 + 2.0**-150, -127, exponents)
    is_number = np.isfinite(largest)
    if fault == "rounds to infinity":
        is_number &= largest < 1.75 * 2.0**127
    divisors = 2.0**exponents
    if fault.startswith("least is "):
        divisors = np.where(exponents == -127, 2.0 ** int(fault[9:]), divisors)
    scaled = np.nan_to_num(blocks / divisors[..., None])
    if fault == "loses -0":
        scaled += 0.0
    codes = encode(table, scaled * (1 + 2.0**-40 if fault == "ties away" else 1))
    codes = np.where(is_number[..., None], codes, 0).astype(np.uint8)
    special = 254 if fault == "finite for NaN" else 255
    return np.where(is_number, exponents + 127, special).astype(np.uint8), codes.reshape(len(x), -1)


def packed(result: tuple[Array, ...]) -> tuple[Array, ...]:
    return (result[0], pack(result[1]), *result[2:])


def both_faults(x: Array) -> tuple[Array, Array]:
    scales, elements = mx(x, fault="float log2")
    scales[np.abs(blocks_of(x, 32)).max(-1) == 0] = 127
    return scales, elements


def nvfp4(x: Array, t: float | None = None) -> tuple[Array, Array, Array]:
    blocks = blocks_of(x, 16)
    if t is None:
        t = np.float32(np.abs(blocks[np.isfinite(blocks)]).max(initial=0) / 2688) or 1
    t = float(t)
    largest = np.abs(blocks).max(-1)
    is_number = np.isfinite(largest)
    scales = encode(E4M3, np.maximum(np.where(is_number, largest, 0) / (6 * t), 2**-6))
    codes = encode(E2M1, np.where(is_number[..., None], blocks, 0) / (E4M3[scales] * t)[..., None])
    return np.where(is_number, scales, 0x7F).astype(np.uint8), codes, np.float32(t)


def without(x: Array, left_out: Any) -> Array:
    """What a maximum sees if it leaves out the values at this index."""
    seen = x.copy()
    seen[left_out] = 0
    return seen


def nvfp4_without(x: Array, left_out: Any) -> tuple[Array, Array, Array]:
    seen = without(x, left_out).astype(np.float64)
    return nvfp4(x, np.float32(np.abs(seen[np.isfinite(seen)]).max(initial=0) / 2688) or 1)


def nvfp4_in_f32(x: Array, t: float, rounds_scale: bool = True) -> tuple[Array, Array]:
    blocks = blocks_of(x, 16).astype(np.float32)
    largest = np.abs(blocks).max(-1)
    is_number = np.isfinite(largest)
    wanted = np.clip(np.where(is_number, largest, 0) / np.float32(6) / np.float32(t), 2**-6, 448)
    scales = encode(E4M3, wanted)
    divisors = (E4M3[scales] if rounds_scale else wanted).astype(np.float32) * np.float32(t)
    codes = encode(E2M1, np.where(is_number[..., None], blocks, 0) / divisors[..., None])
    return np.where(is_number, scales, 0x7F).astype(np.uint8), codes


def fp8(
    x: Array,
    rows: int,
    columns: int,
    arithmetic: str = "exact",
    left_out: Any = np.s_[:0],
    least: float = 0,
) -> tuple[Array, Array]:
    """A side of 0 spans its axis."""
    rows, columns = rows or x.shape[0], columns or x.shape[1]
    largest = np.maximum(tile_maxima(without(x, left_out), rows, columns), np.float32(least))
    scales = largest / np.float32(448)
    if arithmetic != "unguarded":
        scales[largest == 0] = 1
    each = spread(scales, x.shape, rows, columns)
    if arithmetic == "reciprocal":
        scaled = x * (1 / each)
    else:
        scaled = x / (each if arithmetic == "f32" else each.astype(np.float64))
    codes = encode(E4M3, np.nan_to_num(scaled))
    return scales, np.where(np.isnan(scaled), 0x7F, codes).astype(np.uint8)


def fp8_in_f16(x: Array) -> tuple[Array, Array]:
    """By row, with scales that are f16 and never zero."""
    scales = np.maximum(np.abs(x).max(1, keepdims=True) / np.float16(448), np.float16(2**-24))
    scaled = x / scales.astype(np.float64)
    codes = np.where(np.isnan(scaled), 0x7F, encode(E4M3, np.nan_to_num(scaled)))
    return scales, codes.astype(np.uint8)
