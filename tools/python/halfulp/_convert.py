"""halfulp's own converter, on arrays."""

import functools
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import Array, Codes, Given, contiguous, new_codes
from ._formats import UNSIGNED, ElementType, Format, FormatLike, format_held_in, format_of
from ._keywords import Keys, encode, threads_for


@functools.lru_cache(maxsize=256)
def _converter(
    element: ElementType, source: FormatLike, to: FormatLike, /, **keys: object
) -> tuple[_core.Converter, Format]:
    held = format_held_in(element, source, "x")
    return _core.Converter.open(encode({**keys, "source": held.name, "to": to})), format_of(to)


def _random_codes(random: object, shape: tuple[int, ...], converter: _core.Converter) -> Codes:
    given = Given(random)
    if not given.element.may_hold_codes:
        raise TypeError(f"random has dtype {given.element.name}; expected integers")
    if given.shape != shape:
        raise ValueError(f"random has shape {given.shape}; expected that of x, {shape}")
    if converter.random_size == 0:
        raise ValueError("an array of random bits needs round='sra', 'srb' or 'src'")
    return given.codes().astype(UNSIGNED[converter.random_size], order="C", copy=False)


def convert(
    x: Array,
    to: FormatLike,
    *,
    source: FormatLike | None = None,
    threads: int | None = None,
    **keys: Unpack[Keys],
) -> Array:
    """Rounds each value of `x` once, to the format `to`.

    The result is the same kind of array, in its library's dtype for that format. Where there is
    none, it holds the codes as unsigned integers. `source` says that the integers in `x` are codes
    of that format. `random` may be an array, whose low `random_bits` bits give each value its R.
    """
    given = Given(x)
    random: Any = keys.get("random")
    has_draws = random is not None and not isinstance(random, int | str | np.integer)
    if has_draws:
        keys["random"] = 0
    converter, target = _converter(given.element, source, to, **keys)
    codes = given.codes()
    draws = _random_codes(random, codes.shape, converter) if has_draws else None

    # A transposed array is converted as it lies in memory, unless positions matter.
    axes = None
    if not codes.flags.c_contiguous:
        by_stride = np.argsort([-stride for stride in codes.strides], kind="stable")
        is_dense = codes.transpose(by_stride).flags.c_contiguous
        if is_dense and not has_draws and not converter.is_seeded:
            codes, axes = codes.transpose(by_stride), np.argsort(by_stride)
        codes = contiguous(codes)

    results = new_codes(codes.shape, codes.size, target.size)
    converter.convert(codes, results, draws, threads_for(codes.size, threads))
    y = given.library.make(results if axes is None else results.transpose(axes), target)
    return y[()] if isinstance(x, np.generic | float | int) else y
