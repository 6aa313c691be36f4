from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict, final

_Keywords: TypeAlias = dict[str, list[bytes]]
_OnProgress: TypeAlias = Callable[[str, float], None] | None
_Contiguous: TypeAlias = Any  # A numpy array in row-major order, of any type.

version: str

def describe_format(name: str, /) -> tuple[str, int, int]: ...
def new_bytes(size: int, /) -> Any: ...
def from_dlpack(capsule: object, /) -> tuple[Any, str]: ...

@final
class Converter:
    @staticmethod
    def open(keys: _Keywords, /) -> Converter: ...
    @property
    def random_size(self) -> int: ...
    @property
    def is_seeded(self) -> bool: ...
    def convert(
        self, values: _Contiguous, results: _Contiguous, random: _Contiguous | None, threads: int, /
    ) -> None: ...

class _Layout(TypedDict):
    format: str
    element: str
    scale: str
    packing: str
    block_size: int
    block_bytes: int

@final
class Quantizer:
    @staticmethod
    def open(keys: _Keywords, /) -> Quantizer: ...
    @property
    def layout(self) -> _Layout: ...
    def quantize(
        self,
        values: _Contiguous,
        scales: _Contiguous,
        elements: _Contiguous,
        tensor_scale: float | None,
        threads: int,
        /,
    ) -> float: ...
    def dequantize(
        self,
        scales: _Contiguous,
        elements: _Contiguous,
        values: _Contiguous,
        tensor_scale: float,
        threads: int,
        /,
    ) -> None: ...

@final
class Diagnosis:
    @property
    def is_explained(self) -> bool: ...
    def json(self) -> str: ...
    def text(self, verbose: bool, /) -> str: ...
    def profile(self) -> str: ...

@final
class Report:
    @property
    def has_passed(self) -> bool: ...
    def json(self) -> str: ...
    def html(self) -> str: ...
    def junit(self) -> str: ...
    def text(self, verbose: bool, /) -> str: ...
    def verdict(self) -> str: ...
    def smallest_witness(self) -> tuple[str, str] | None: ...
    def diagnosis_of_tensors(self) -> Diagnosis: ...

def names_quantizer(keywords: _Keywords, /) -> bool: ...
def check(
    subject: object, keywords: _Keywords, on_progress: _OnProgress, /
) -> tuple[Report, bytes]: ...
def check_quantizer(
    subject: object, keywords: _Keywords, on_progress: _OnProgress, /
) -> Report: ...
def diagnose_quantizer(
    subject: object, keywords: _Keywords, on_progress: _OnProgress, /
) -> Diagnosis: ...
def check_arrays(
    original: object, rounded: object, keywords: _Keywords, on_progress: _OnProgress, /
) -> Report: ...
def check_matmul(
    a: object,
    b: object,
    result: object,
    c: object | None,
    keywords: _Keywords,
    on_progress: _OnProgress,
    /,
) -> Report: ...
def replay(keywords: _Keywords, on_progress: _OnProgress, /) -> Report: ...
def diagnose(
    subject: object | None, keywords: _Keywords, on_progress: _OnProgress, /
) -> Diagnosis: ...
