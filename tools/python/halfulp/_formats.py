"""Formats, and the element types of arrays that hold them. The names all come from the core."""

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core

FormatLike: TypeAlias = Any
"""A name such as "f16", or a dtype of numpy, ml_dtypes or PyTorch."""

UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


class Format(NamedTuple):
    name: str
    size: int
    width: int

    @property
    def carrier(self) -> str:
        """The format whose element type holds it."""
        return "f32" if self.name == "tf32" else self.name


class ElementType(NamedTuple):
    name: str
    size: int
    format: str | None
    may_hold_codes: bool
    is_packed: bool

    def holds(self, format: Format) -> bool:
        return self.size == format.size and (self.format == format.carrier or self.may_hold_codes)


@functools.lru_cache(maxsize=256)
def _format_named(name: str) -> Format:
    return Format(*_core.describe_format(name))


def format_of(given: FormatLike) -> Format:
    if isinstance(given, str):
        return _format_named(given)
    is_numpy_type = isinstance(given, np.dtype | type)
    return _format_named(np.dtype(given).name if is_numpy_type else str(given))


def element_type_named(name: str, size: int) -> ElementType:
    """`name` is numpy's, ml_dtypes' or PyTorch's."""
    try:
        format = _format_named(name).name
    except ValueError:
        format = None
    whole_bytes = {f"{kind}{8 * size}" for kind in ("int", "uint", "void")}
    may_hold_codes = name.removeprefix("torch.") in whole_bytes
    return ElementType(name, size, format, may_hold_codes, name.endswith("_x2"))


def format_held_in(
    element: ElementType, stated: FormatLike | None, what: str, keyword: str = "source"
) -> Format:
    """The format of an argument: its type's own, or the stated one if the type can hold that."""
    if stated is None:
        if element.format is None:
            raise TypeError(
                f"{what} has dtype {element.name}; expected floats or integers,"
                f" or codes with their format as {keyword}="
            )
        return _format_named(element.format)
    format = format_of(stated)
    if not element.holds(format):
        raise TypeError(
            f"{what} has dtype {element.name}; expected {format.name},"
            f" or its codes as {UNSIGNED[format.size]}"
        )
    return format
