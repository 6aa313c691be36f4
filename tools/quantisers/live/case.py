"""A tool's function, with what it claims to do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

SOURCES = ("f32", "bf16")
TILE = 128
FP8_CLAIMS: dict[str, dict[str, Any]] = {
    "fp8-tensor": {"to": "f8e4m3fn", "block": "tensor"},
    "fp8-row": {"to": "f8e4m3fn", "block": "row"},
    "fp8-block": {"to": "f8e4m3fn", "block": f"{TILE},{TILE}"},
}


@dataclass(frozen=True)
class Case:
    name: str
    # From a PyTorch matrix to its scales, its elements and, for NVFP4, its tensor scale.
    quantise: Callable[[Any], tuple[Any, ...]]
    claim: dict[str, Any]
