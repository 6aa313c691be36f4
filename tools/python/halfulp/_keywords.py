"""The types of keyword arguments, and their values as the text that flags would have."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from ._formats import FormatLike, format_of

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Rounding(TypedDict, total=False):
    round: str
    random_bits: int
    random: Any
    seed: int


class Keys(Rounding, total=False):
    overflow: str
    negative: str
    flush: str
    tininess: str
    integer_inexact: bool | str
    preset: str


class Summing(TypedDict, total=False):
    accumulate: FormatLike
    unit: str
    group: int
    kept_bits: int
    sum_bits: int


class Arithmetic(Summing, total=False):
    op: str


class Running(TypedDict, total=False):
    threads: int | None
    progress: bool | None


class Calling(TypedDict, total=False):
    array: str
    device: Any


class Wiring(TypedDict, total=False):
    lanes: int
    lane_order: str
    length: int
    supply_random: bool
    ignore_spare_bits: bool


class Verdict(TypedDict, total=False):
    strict: bool
    complete: bool


class Deviations(TypedDict, total=False):
    profile: Path
    provenance: Mapping[str, object] | Sequence[str]
    tolerance: int


class Scaling(TypedDict, total=False):
    format: str
    scale: str
    recipe: str
    packing: str
    block: int | str | Sequence[int]
    tensor_scale: float | Path
    scale_layout: str
    max_error: float


class Files(Keys, Arithmetic, Scaling, Running, total=False):
    source: FormatLike
    to: FormatLike
    inputs: Path
    printf: str
    shape: str | Sequence[int]
    elements_from: str
    scales_from: Path


class Covering(TypedDict, total=False):
    cover: str
    noise_seed: int


class CheckOptions(
    Keys, Arithmetic, Calling, Wiring, Covering, Deviations, Verdict, Running, total=False
):
    shard: str
    save: Path


class QuantizerOptions(Keys, Scaling, Calling, Covering, Verdict, Running, total=False):
    to: FormatLike
    partial_blocks: bool


class ArraysOptions(Keys, Running, total=False):
    complete: bool


class MatmulOptions(Keys, Summing, Running, total=False):
    source: FormatLike
    to: FormatLike
    tolerance: int
    complete: bool


class ReplayOptions(Files, Deviations, Verdict, total=False):
    ignore: str | Sequence[str]
    only: str | Sequence[str]


class DiagnoseOptions(Files, Calling, Wiring, Covering, total=False):
    output_bits: int
    partial_blocks: bool


FORMAT_KEYWORDS = ("source", "to", "accumulate")
"""They take a dtype as well as a name."""


def _word(value: object) -> bytes:
    if isinstance(value, bool):
        return b"yes" if value else b"no"
    word = os.fsencode(value if isinstance(value, str | bytes | os.PathLike) else str(value))
    if b"\0" in word:
        raise ValueError(f"{value!r} has a null byte")
    return word


def _words(name: str, value: Any) -> list[bytes]:
    if name in FORMAT_KEYWORDS and not isinstance(value, str):
        value = format_of(value).name
    if isinstance(value, Mapping):
        return [_word(key) + b"=" + _word(item) for key, item in value.items()]
    if isinstance(value, list | tuple | set | frozenset):
        return [_word(item) for item in value]
    return [_word(value)]


def encode(keywords: Mapping[str, object]) -> dict[str, list[bytes]]:
    """As the core takes them. None stands for a keyword that was left out."""
    return {name: _words(name, value) for name, value in keywords.items() if value is not None}


def allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_for(count: int, threads: int | None) -> int:
    """For a conversion of `count` values, which memory soon limits."""
    if threads is None:
        return 1 if count < 1 << 21 else min(allowed_cores(), 16)
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    return threads
