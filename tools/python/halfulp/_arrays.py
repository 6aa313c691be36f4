"""Reads and makes the arrays of each library. In between, elements are numpy's unsigned codes."""

import functools
import importlib
import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._formats import UNSIGNED, ElementType, Format, element_type_named

Array: TypeAlias = Any
"""An array of numpy, ml_dtypes, PyTorch, JAX or CuPy, or anything with DLPack."""

Codes: TypeAlias = Any
"""A numpy array of unsigned integers, in the host's byte order."""

_CACHE_LINE = 64
_DLPACK_CPU = 1


class HostArray(NamedTuple):
    """An array as the core takes it: contiguous codes, and the format that its type states."""

    codes: Codes
    format: str | None


def contiguous(codes: Codes) -> Codes:
    return codes if codes.flags.c_contiguous else codes.copy(order="C")


def new_codes(shape: tuple[int, ...], count: int, size: int) -> Codes:
    """Room for `count` elements of `size` bytes. The core spares large ones their page faults."""
    if count * size < 1 << 20:
        return np.empty(shape, UNSIGNED[size])
    return _core.new_bytes(count * size).view(UNSIGNED[size]).reshape(shape)


def unpacked(pairs: Codes) -> Codes:
    """4-bit codes, with the first of each pair in the low nibble, as PyTorch packs them."""
    pairs = np.atleast_1d(pairs)
    both = np.stack([pairs & 0x0F, pairs >> 4], axis=-1)
    return both.reshape((*pairs.shape[:-1], 2 * pairs.shape[-1]))


@functools.lru_cache(maxsize=256)
def _numpy_element_type(dtype: Any) -> ElementType:
    element = element_type_named(dtype.name, dtype.itemsize)
    return element._replace(may_hold_codes=False) if dtype.names else element


def _by_format(dtypes: list[Any]) -> dict[str | None, Any]:
    return {_numpy_element_type(dtype).format: dtype for dtype in dtypes}


_NUMPY_DTYPES = _by_format([np.dtype(code) for code in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split()])


@functools.cache
def _ml_dtypes() -> dict[str | None, Any]:
    try:
        members = vars(importlib.import_module("ml_dtypes")).values()
    except ImportError:
        return {}
    return _by_format(
        [
            np.dtype(each)
            for each in members
            if isinstance(each, type) and issubclass(each, np.generic)
        ]
    )


class Library:
    """numpy, with the types of ml_dtypes if that is installed. Other libraries override parts."""

    name = "numpy"
    is_on_host = True
    range_length = 1 << 23
    """How many consecutive inputs to make at a time on a device."""

    def adopt(self, x: object) -> Array:
        """`x` as an array with a shape, which the other methods take."""
        return np.asarray(x)

    def element_type(self, x: Array) -> ElementType:
        return _numpy_element_type(x.dtype)

    def read(self, x: Array) -> Codes:
        """It shares the memory of `x`, and so its strides, wherever it can."""
        unsigned = UNSIGNED[x.dtype.itemsize]
        if x.dtype.isnative:
            return x.view(unsigned)
        return x.view(unsigned.newbyteorder()).astype(unsigned)

    def dtype_for(self, format: Format) -> Any:
        """Its own type for the format, or else that of the codes."""
        carrier = format.carrier
        if carrier in _NUMPY_DTYPES:
            return _NUMPY_DTYPES[carrier]
        return _ml_dtypes().get(carrier, UNSIGNED[format.size])

    def make(self, codes: Codes, format: Format) -> Array:
        return codes.view(self.dtype_for(format))

    def maker(self, format: Format) -> Callable[[Codes], Array]:
        """As make(), for many calls on plain bytes. It keeps their alignment if it can."""
        return lambda raw: self.make(raw.view(UNSIGNED[format.size]), format)

    def read_bytes(self, x: Array) -> Any:
        """As read(), for many calls: contiguous, in any type, and from an array not yet adopted."""
        return contiguous(self.read(self.adopt(x)))

    def count_up(self, first: int, count: int, format: Format) -> Array:
        """Consecutive 4-byte codes, all of one sign, made where the library computes."""
        return self.make(np.arange(count, dtype="u4") + np.uint32(first), format)

    def find_runs(self, x: Array) -> tuple[Any, Codes]:
        """Where each run of equal codes starts, and its code. Only these leave a device."""
        codes = self.read(x)
        starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
        return starts, codes[starts]

    def literal(self, bits: str, format: Format) -> str:
        """Python source for an array of one element."""
        dtype = self.dtype_for(format)
        codes = f"numpy.{UNSIGNED[format.size]}([{bits}])"
        module = dtype.type.__module__.partition(".")[0]
        return codes if dtype.kind == "u" else f"{codes}.view({module}.{dtype.name})"


class _Numpy(Library):
    def maker(self, format: Format) -> Callable[[Codes], Array]:
        return operator.methodcaller("view", self.dtype_for(format))

    def read_bytes(self, x: Array) -> Any:
        is_plain = type(x) is np.ndarray and x.dtype.isnative and x.flags.c_contiguous
        return x if is_plain else super().read_bytes(x)


NUMPY = _Numpy()


@functools.cache
def _torch_element_types() -> dict[Any, ElementType]:
    torch = sys.modules["torch"]
    dtypes = [each for each in vars(torch).values() if isinstance(each, torch.dtype)]
    return {dtype: element_type_named(str(dtype), dtype.itemsize) for dtype in dtypes}


@functools.cache
def _torch_dtypes() -> dict[str | None, Any]:
    # A packed type would change the shape, and the narrow integers are only names.
    return {
        element.format: dtype
        for dtype, element in _torch_element_types().items()
        if (dtype.is_floating_point or element.may_hold_codes) and not element.is_packed
    }


class Torch(Library):
    name = "torch"

    def __init__(self, device: Any = None) -> None:
        self.torch = torch = importlib.import_module("torch")
        self.device = torch.device("cpu" if device is None else device)
        self.is_on_host = self.device.type == "cpu"
        self.is_device_stated = device is not None
        # The unsigned types are newer, and lack most operations.
        self.integers = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
        if self.is_on_host:
            self.range_length = 1 << 19

    def adopt(self, x: Any) -> Array:
        return x.detach().resolve_neg()

    def element_type(self, x: Array) -> ElementType:
        return _torch_element_types()[x.dtype]

    def read(self, x: Array) -> Codes:
        size = x.element_size()
        return x.view(self.integers[size]).cpu().numpy().view(UNSIGNED[size])

    def dtype_for(self, format: Format) -> Any:
        dtypes = _torch_dtypes()
        codes = dtypes.get(f"u{8 * format.size}", self.integers[format.size])
        return dtypes.get(format.carrier, codes)

    def _on_host(self, codes: Codes) -> Array:
        return self.torch.from_numpy(
            codes if codes.itemsize == 1 else codes.view(f"i{codes.itemsize}")
        )

    def make(self, codes: Codes, format: Format) -> Array:
        tensor = self._on_host(codes)
        return (tensor if self.is_on_host else tensor.to(self.device)).view(self.dtype_for(format))

    def maker(self, format: Format) -> Callable[[Codes], Array]:
        torch, dtype = self.torch, self.dtype_for(format)
        if not self.is_device_stated:
            return functools.partial(torch.frombuffer, dtype=dtype)

        def on_device(raw: Codes) -> Array:
            offset = raw.ctypes.data % _CACHE_LINE
            room = torch.empty(offset + len(raw), dtype=torch.uint8, device=self.device)
            return room[offset:].copy_(torch.from_numpy(raw)).view(dtype)

        return on_device

    def read_bytes(self, x: Array) -> Any:
        is_plain = x.is_cpu and x.stride() == (1,) and not x.is_neg()
        return x.view(self.torch.uint8).numpy() if is_plain else super().read_bytes(x)

    def count_up(self, first: int, count: int, format: Format) -> Array:
        start = first - (first >> 31 << 32)
        codes = self.torch.arange(count, dtype=self.torch.int32, device=self.device).add_(start)
        return codes.view(self.dtype_for(format))

    def find_runs(self, x: Array) -> tuple[Any, Codes]:
        codes = x.view(self.integers[x.element_size()])
        changes = (codes[1:] != codes[:-1]).nonzero().flatten() + 1
        starts = self.torch.cat([changes.new_zeros(1), changes])
        return starts.cpu().numpy(), self.read(codes[starts])

    def literal(self, bits: str, format: Format) -> str:
        codes = f"torch.from_numpy(numpy.{UNSIGNED[format.size]}([{bits}]))"
        moved = "" if self.is_on_host else f'.to("{self.device}")'
        return f"{codes}.view({self.dtype_for(format)}){moved}"


class Jax(Library):
    name = "jax"

    def __init__(self, device: Any = None) -> None:
        self.jax = importlib.import_module("jax")
        if isinstance(device, str):
            backend, _, index = device.partition(":")
            device = self.jax.devices(backend)[int(index or 0)]
        self.device = device
        self.is_on_host = (device.platform if device else self.jax.default_backend()) == "cpu"

    def adopt(self, x: Any) -> Array:
        return x

    def read(self, x: Array) -> Codes:
        return NUMPY.read(np.asarray(x))

    def make(self, codes: Codes, format: Format) -> Array:
        array = self.jax.device_put(NUMPY.make(codes, format), self.device)
        if array.dtype.itemsize != format.size:
            raise ValueError(f"JAX has no {format.name} unless jax_enable_x64 is set")
        return array

    def count_up(self, first: int, count: int, format: Format) -> Array:
        codes = self.jax.numpy.arange(count, dtype="uint32", device=self.device) + np.uint32(first)
        return codes.view(self.dtype_for(format))

    def find_runs(self, x: Array) -> tuple[Any, Codes]:
        jnp = self.jax.numpy
        if self.jax.dtypes.itemsize_bits(x.dtype) < 8:
            return super().find_runs(x)
        codes = x.view(UNSIGNED[x.dtype.itemsize])
        is_start = jnp.append(True, codes[1:] != codes[:-1])
        count = int(is_start.sum())
        # Each new shape is compiled, so there are only a few.
        starts = jnp.flatnonzero(is_start, size=min(len(x), 16 ** ((count.bit_length() + 3) // 4)))
        return np.asarray(starts)[:count], np.asarray(codes[starts])[:count]

    def literal(self, bits: str, format: Format) -> str:
        return f"jax.numpy.asarray({super().literal(bits, format)})"


class Cupy(Library):
    name = "cupy"
    is_on_host = False

    def __init__(self, device: Any = None) -> None:
        self.cupy = importlib.import_module("cupy")
        if isinstance(device, str):
            device = int(device.partition(":")[2]) if ":" in device else None
        self.device = self.cupy.cuda.Device(getattr(device, "id", device))

    def adopt(self, x: Any) -> Array:
        return x

    def read(self, x: Array) -> Codes:
        return x.view(UNSIGNED[x.dtype.itemsize]).get()

    def dtype_for(self, format: Format) -> Any:
        return _NUMPY_DTYPES.get(format.carrier, UNSIGNED[format.size])

    def make(self, codes: Codes, format: Format) -> Array:
        with self.device:
            return self.cupy.asarray(codes).view(self.dtype_for(format))

    def count_up(self, first: int, count: int, format: Format) -> Array:
        with self.device:
            codes = self.cupy.arange(count, dtype="uint32") + np.uint32(first)
        return codes.view(self.dtype_for(format))

    def find_runs(self, x: Array) -> tuple[Any, Codes]:
        cupy = self.cupy
        with x.device:
            codes = x.view(UNSIGNED[x.dtype.itemsize])
            changes = cupy.flatnonzero(codes[1:] != codes[:-1]) + 1
            starts = cupy.concatenate([cupy.zeros(1, changes.dtype), changes])
            return starts.get(), codes[starts].get()

    def literal(self, bits: str, format: Format) -> str:
        return f"cupy.asarray({super().literal(bits, format)})"


class _Imported(NamedTuple):
    codes: Codes
    element: ElementType
    shape: tuple[int, ...]


class Dlpack(Library):
    """Any other library. Its results are numpy's, unless it follows the array API standard."""

    def __init__(self, example: Any) -> None:
        has_namespace = hasattr(example, "__array_namespace__")
        self.namespace = example.__array_namespace__() if has_namespace else None

    def adopt(self, x: Any) -> Array:
        is_on_host = not hasattr(x, "__dlpack_device__") or x.__dlpack_device__()[0] == _DLPACK_CPU
        moving = {} if is_on_host else {"dl_device": (_DLPACK_CPU, 0), "copy": True}
        try:
            capsule = x.__dlpack__(max_version=(1, 1), **moving)
        except TypeError:
            capsule = x.__dlpack__()  # Before DLPack 1.0 it took neither keyword.
        codes, name = _core.from_dlpack(capsule)
        return _Imported(codes, element_type_named(name, codes.itemsize), codes.shape)

    def element_type(self, x: Array) -> ElementType:
        imported: _Imported = x
        return imported.element

    def read(self, x: Array) -> Codes:
        return x.codes

    def make(self, codes: Codes, format: Format) -> Array:
        if self.namespace is None:
            return NUMPY.make(codes, format)
        return self.namespace.asarray(codes.view(_NUMPY_DTYPES.get(format.carrier, codes.dtype)))


_torch_on = functools.cache(Torch)


def _is_of(x: object, module: str, type_name: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), type_name, ()))


def library_of(x: Any) -> Library:
    """The library that made `x`, on the device that holds it. It imports none."""
    if isinstance(x, np.ndarray):
        return NUMPY
    if _is_of(x, "torch", "Tensor"):
        return _torch_on(x.device)
    if _is_of(x, "jax", "Array"):
        return Jax(next(iter(x.devices())))
    if _is_of(x, "cupy", "ndarray"):
        return Cupy(x.device)
    return Dlpack(x) if hasattr(x, "__dlpack__") else NUMPY


def library_named(name: str, device: object) -> Library:
    for library in (Torch, Jax, Cupy):
        if name == library.name:
            return library(device)
    if name != NUMPY.name:
        raise ValueError(f"array must be 'numpy', 'torch', 'jax' or 'cupy', not {name!r}")
    if device not in (None, "cpu"):
        raise ValueError(f"numpy has no device {device!r}; choose array='torch', 'jax' or 'cupy'")
    return NUMPY


class Given:
    """An array that a caller has given, whose elements are not read until they are needed."""

    __slots__ = ("array", "element", "library")

    def __init__(self, x: object) -> None:
        self.library = library_of(x)
        self.array = self.library.adopt(x)
        self.element = self.library.element_type(self.array)

    @property
    def shape(self) -> tuple[int, ...]:
        """As stored: a packed type has half as many elements as values."""
        return tuple(self.array.shape)

    def stored(self) -> Codes:
        return self.library.read(self.array)

    def codes(self) -> Codes:
        """One for each value."""
        stored = self.library.read(self.array)
        return unpacked(stored) if self.element.is_packed else stored
