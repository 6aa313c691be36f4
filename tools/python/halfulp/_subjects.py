"""A user's function as the core calls it: from bytes that Python owns, to checked results."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from ._arrays import Array, Codes, Given, HostArray, contiguous, library_named, unpacked
from ._blocks import Quantized, one_number
from ._formats import UNSIGNED, Format, FormatLike, format_of


def without_warnings() -> AbstractContextManager[object]:
    """For this thread. Overflow and NaN are what the inputs are for."""
    silence: AbstractContextManager[object] = np.errstate(all="ignore")
    return silence


class Subject:
    def __init__(
        self, function: Callable[..., Any], source: FormatLike, array: str | None, device: object
    ) -> None:
        if not callable(function):
            raise TypeError(f"expected a function, not {type(function).__name__}")
        self.function = function
        self.source = format_of(source)
        self.library = library_named(array or "numpy", device)
        self.first_thread = threading.get_ident()
        """Its warnings are turned off once, for the whole check."""

    def call(self, *arguments: Array) -> Any:
        if threading.get_ident() == self.first_thread:
            return self.function(*arguments)
        with without_warnings():
            return self.function(*arguments)


class Converter(Subject):
    """Without a `target`, the results may be of any type with `output_bits`."""

    def __init__(
        self,
        function: Callable[..., Any],
        source: FormatLike,
        target: FormatLike | None,
        array: str | None,
        device: object,
        output_bits: int | None = None,
    ) -> None:
        super().__init__(function, source, array, device)
        self.target = None if target is None else format_of(target)
        self.in_size = self.source.size
        fitting = [size for size in UNSIGNED if 8 * size >= (output_bits or 0)]
        self.out_size = self.target.size if self.target else min(fitting, default=8)
        self.finds_runs = device is not None or not self.library.is_on_host
        self.make_input = self.library.maker(self.source)
        self.reader_by_type: dict[tuple[type, object], Callable[[Array], Any]] = {}
        """For the types of array and element that have passed, and are the codes as they are."""

    @property
    def has_narrow_lanes(self) -> bool:
        return any(format and format.width < 8 for format in (self.source, self.target))

    def convert(self, inputs: Any) -> Any:
        return self._result_bytes(self.call(self.make_input(inputs)), len(inputs) // self.in_size)

    def operate(self, operands: list[Any]) -> Any:
        returned = self.call(*map(self.make_input, operands))
        return self._result_bytes(returned, len(operands[0]) // self.in_size)

    def dot(self, a: Any, b: Any, c: Any) -> Any:
        """The function gets a row of `a` and of `b`, and an element of `c`, for each result."""
        count = len(c) // self.out_size
        rows = (self.make_input(raw).reshape(count, -1) for raw in (a, b))
        addends = self.library.maker(self.target or self.source)(c)
        return self._result_bytes(self.call(*rows, addends), count)

    def _result_bytes(self, returned: Any, count: int) -> Any:
        shape = (count,)
        types = type(returned), getattr(returned, "dtype", None)
        read = self.reader_by_type.get(types)
        if read is not None and returned.shape == shape:
            return read(returned)
        results = self._checked(returned, shape)
        codes = results.codes()
        tidied = self._tidied(codes, results)
        is_usual = type(results.library) is type(self.library) and types[1] is not None
        if is_usual and tidied is codes and not results.element.is_packed:
            self.reader_by_type[types] = results.library.read_bytes
        return contiguous(tidied[: shape[0]])

    def convert_wired(self, operands: list[Any], lanes: int) -> Codes:
        """The function gets a row for each group of lanes, and may get each value's R too."""
        count = len(operands[0]) // self.in_size
        shape = (count,) if lanes == 1 else (count // lanes, lanes)
        formats = [self.source, *(format_of(f"u{8 * len(r) // count}") for r in operands[1:])]
        arguments = [
            self.library.maker(format)(raw).reshape(shape)
            for raw, format in zip(operands, formats, strict=True)
        ]
        returned = self.call(*arguments)
        if lanes > 1 and (lanes_of_words := self._unpacked(Given(returned), shape)) is not None:
            return lanes_of_words
        results = self._checked(returned, shape)
        return contiguous(self._tidied(results.codes()[..., : shape[-1]], results))

    def find_runs(self, first: int, count: int) -> Any:
        """Rows of a length and a code, for as many of the inputs as one call takes."""
        count = min(count, self.library.range_length, (1 << 31) - first % (1 << 31))
        x = self.library.count_up(first, count, self.source)
        results = self._checked(self.call(x), (count,))
        if results.element.is_packed:
            results = Given(results.codes()[:count])
        starts, codes = results.library.find_runs(results.array)
        runs = np.empty((len(starts), 2), np.uint64)
        runs[:, 0] = np.diff(starts, append=count)
        runs[:, 1] = self._tidied(codes, results)
        return runs

    def _unpacked(self, results: Given, shape: tuple[int, ...]) -> Codes | None:
        """The lanes, if the results are integers that pack exactly those of each row."""
        rows, lanes = shape
        if not results.element.may_hold_codes or results.shape[:1] != (rows,):
            return None
        if results.shape == shape:
            return None
        words = contiguous(results.stored()).reshape(rows, -1).view(np.uint8)
        if self.target and self.target.width == 4 and 2 * words.shape[1] == lanes:
            return unpacked(words)
        return words if words.shape[1] == lanes * self.out_size else None

    def _checked(self, returned: object, shape: tuple[int, ...]) -> Given:
        if returned is None:
            raise TypeError(f"the function returned None; expected {self._expected_type()}")
        results = Given(returned)
        element = results.element
        is_of_any_format = element.format is not None and element.size == self.out_size
        if not (element.holds(self.target) if self.target else is_of_any_format):
            raise TypeError(
                f"the function returned dtype {element.name}; expected {self._expected_type()}"
            )
        expected = (*shape[:-1], (shape[-1] + 1) // 2) if element.is_packed else shape
        if results.shape != expected:
            may_pack = len(shape) == 1 and self.target and self.target.width == 4
            raise ValueError(
                f"the function returned shape {results.shape} for inputs of shape {shape};"
                f" expected shape {expected}"
                + ("; to pack pairs, pass lanes=2" if may_pack else "")
            )
        return results

    def _expected_type(self) -> str:
        codes = UNSIGNED[self.out_size]
        if self.target is None:
            return f"an array of {codes}, or of another type as wide"
        return describe_arrays(self.library.dtype_for(self.target), self.target)

    def _tidied(self, codes: Codes, results: Given) -> Codes:
        """A 4-bit integer's sign may fill its byte. Any other stray bit is the function's fault."""
        if self.target is None or self.target.name != "i4":
            return codes
        if results.element.format == "i4":
            return codes & 0x0F
        return np.where(codes >= 0xF8, codes & 0x0F, codes)


def describe_arrays(dtype: object, format: Format) -> str:
    codes = UNSIGNED[format.size]
    if str(dtype).endswith(str(codes)):
        return f"an array of {format.name} codes as {codes}"
    return f"an array of {dtype}, or of {format.name} codes as {codes}"


class Quantizer(Subject):
    def quantize(self, inputs: Any, shape: list[int]) -> tuple[HostArray, HostArray, int | None]:
        codes = inputs.view(UNSIGNED[self.source.size]).reshape(shape)
        returned = self.call(self.library.make(codes, self.source))
        if isinstance(returned, Quantized):
            returned = (*returned, returned.tensor_scale)
        if not isinstance(returned, tuple | list) or len(returned) not in (2, 3):
            is_sequence = isinstance(returned, tuple | list)
            found = f"{len(returned)} items" if is_sequence else type(returned).__name__
            raise TypeError(
                f"the quantiser returned {found};"
                " expected (scales, elements) or (scales, elements, tensor_scale)"
            )
        scales, elements, tensor_scale = (*returned, None)[:3]
        return (
            _part(scales, "scales"),
            _part(elements, "elements"),
            None if tensor_scale is None else int(one_number(tensor_scale, "the tensor scale")),
        )


def _part(returned: object, what: str) -> HostArray:
    given = Given(returned)
    if given.element.format is None:
        raise TypeError(
            f"the quantiser's {what} have dtype {given.element.name}; expected floats, or codes"
        )
    return HostArray(
        contiguous(given.stored()), "u8" if given.element.is_packed else given.element.format
    )
