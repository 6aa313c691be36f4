"""Converts to narrow floating-point formats, and checks other code that does.

The keys of a conversion are keyword arguments, with `source` for `from` and `_` for `-`.
"""

import importlib
from typing import TYPE_CHECKING, Any

# Each name is imported when it is first used, so that the verify command does not wait for numpy.
_HOMES = {
    "Diagnosis": "_reports",
    "Quantized": "_blocks",
    "Report": "_reports",
    "check": "_checks",
    "check_matmul": "_checks",
    "check_quantizer": "_checks",
    "convert": "_convert",
    "dequantize": "_blocks",
    "diagnose": "_checks",
    "quantize": "_blocks",
    "replay": "_checks",
}

__all__ = [
    "Diagnosis",
    "Quantized",
    "Report",
    "check",
    "check_matmul",
    "check_quantizer",
    "convert",
    "dequantize",
    "diagnose",
    "quantize",
    "replay",
    "testing",
]

if TYPE_CHECKING:
    from . import testing
    from ._blocks import Quantized, dequantize, quantize
    from ._checks import check, check_matmul, check_quantizer, diagnose, replay
    from ._convert import convert
    from ._reports import Diagnosis, Report

    __version__: str
else:

    def __getattr__(name: str) -> Any:
        if name == "testing":
            return importlib.import_module(".testing", __name__)
        if name == "__version__":
            return importlib.import_module("._core", __name__).version
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module("." + _HOMES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
