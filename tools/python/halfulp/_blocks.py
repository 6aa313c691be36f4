"""halfulp's own block quantisers, along the last axis of arrays."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from . import _core
from ._arrays import Array, Codes, Given, contiguous, new_codes
from ._convert import convert
from ._formats import Format, FormatLike, format_held_in, format_of
from ._keywords import Rounding, encode, threads_for


@dataclasses.dataclass(frozen=True, eq=False)
class Quantized:
    """A tensor in a block format. It unpacks as `scales, elements`.

    Each row has one scale for each block, and the elements of whole blocks. Packed elements are
    bytes. Make one from another tool's arrays to dequantize() them.
    """

    scales: Array
    elements: Array
    tensor_scale: float = 1.0
    _: dataclasses.KW_ONLY
    format: str
    source: str = "f32"
    packing: str | None = None
    shape: tuple[int, ...] | None = None
    """The original's. Without it, the rows are whole blocks."""

    def __iter__(self) -> Iterator[Array]:
        return iter((self.scales, self.elements))


class _Blocks:
    """A quantiser, with what it says of its arrays."""

    def __init__(self, **keys: object) -> None:
        self.quantizer = _core.Quantizer.open(encode(keys))
        layout = self.quantizer.layout
        self.format = layout["format"]
        self.packing = layout["packing"]
        self.size = layout["block_size"]
        self.bytes = layout["block_bytes"]
        self.scale = format_of(layout["scale"])
        self.element = format_of(layout["element"])
        self.stored = self.element if self.bytes == self.size else format_of("u8")


_blocks_for = functools.lru_cache(maxsize=64)(_Blocks)


def one_number(given: object, what: str) -> Codes:
    """The bits of an f32, from a number or an array that holds one."""
    codes = Given(convert(given, "f32")).codes()
    if codes.size != 1:
        raise ValueError(f"{what} has shape {codes.shape}; expected one number")
    return codes.reshape(())


def _as_float(tensor_scale: object) -> float:
    if isinstance(tensor_scale, float):
        return tensor_scale
    return float(convert(one_number(tensor_scale, "tensor_scale"), "f64", source="f32"))


def quantize(
    x: Array,
    format: str,
    *,
    source: FormatLike | None = None,
    scale: str | None = None,
    recipe: str | None = None,
    packing: str | None = None,
    tensor_scale: float | Array | None = None,
    threads: int | None = None,
    **keys: Unpack[Rounding],
) -> Quantized:
    """Quantises each row of `x` to an MX format or to NVFP4.

    A row that is not whole blocks is padded with zeros. The results are the same kind of array.
    """
    given = Given(x)
    held = format_held_in(given.element, source, "x")
    blocks = _blocks_for(
        source=held.name, format=format, scale=scale, recipe=recipe, packing=packing, **keys
    )
    codes = given.codes()
    shape = codes.shape
    *rows, length = shape or (1,)
    count = -(-length // blocks.size)
    if length % blocks.size != 0:
        padded = np.zeros((*rows, count * blocks.size), codes.dtype)
        padded[..., :length] = codes
        codes = padded
    total = count * math.prod(rows)
    scales = np.empty((*rows, count), np.uint8)
    elements = new_codes((*rows, count * blocks.bytes), total * blocks.bytes, 1)
    stated = None if tensor_scale is None else _as_float(tensor_scale)
    chosen = blocks.quantizer.quantize(
        contiguous(codes), scales, elements, stated, threads_for(codes.size, threads)
    )
    return Quantized(
        given.library.make(scales, blocks.scale),
        given.library.make(elements, blocks.stored),
        chosen,
        format=blocks.format,
        source=held.name,
        packing=blocks.packing,
        shape=shape,
    )


def _stored_bytes(given: Given, format: Format, what: str) -> Codes:
    format_held_in(given.element, format.name, what)
    return contiguous(np.atleast_1d(given.stored()))


def dequantize(q: Quantized, to: FormatLike | None = None, *, threads: int | None = None) -> Array:
    """The values of `q`, rounded once to `to`: f32, bf16 or f16, and by default its source."""
    if not isinstance(q, Quantized):
        raise TypeError(f"expected a halfulp.Quantized, not {type(q).__name__}")
    target = format_of(q.source if to is None else to)
    blocks = _blocks_for(source=target.name, format=q.format, packing=q.packing)
    given = Given(q.elements)
    scales = _stored_bytes(Given(q.scales), blocks.scale, "q.scales")
    stored = blocks.element if given.element.is_packed else blocks.stored
    elements = _stored_bytes(given, stored, "q.elements")

    *rows, count = scales.shape
    if elements.shape != (*rows, count * blocks.bytes):
        raise ValueError(
            f"q.elements has shape {elements.shape}; expected {(*rows, count * blocks.bytes)},"
            f" for scales of shape {scales.shape} and packing={blocks.packing!r}"
        )
    whole = (*rows, count * blocks.size)
    shape = whole if q.shape is None else tuple(q.shape)
    *stated_rows, length = shape or (1,)
    if stated_rows != rows or -(-length // blocks.size) != count:
        raise ValueError(f"q.shape is {shape}, but its blocks hold {whole}")

    values = new_codes(whole, math.prod(whole), target.size)
    blocks.quantizer.dequantize(
        scales, elements, values, _as_float(q.tensor_scale), threads_for(values.size, threads)
    )
    return given.library.make(contiguous(values[..., :length]).reshape(shape), target)
