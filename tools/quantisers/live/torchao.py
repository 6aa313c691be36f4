"""torchao's to_mx, nvfp4_quantize and Float8Tensor."""

# mypy: disable-error-code="import-not-found"

from functools import partial
from typing import Any

import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import nvfp4_quantize, per_tensor_amax_to_scale
from torchao.quantization import Float8Tensor, PerBlock, PerRow, PerTensor

from .case import FP8_CLAIMS, TILE, Case

ELEMENTS = {"mxfp4": torch.float4_e2m1fn_x2, "mxfp8e4m3": torch.float8_e4m3fn}
GRANULARITIES = {
    "fp8-tensor": PerTensor(),
    "fp8-row": PerRow(),
    "fp8-block": PerBlock([TILE, TILE]),
}


def mx(block_format: str, rule: str, x: Any) -> Any:
    return to_mx(x, ELEMENTS[block_format], 32, ScaleCalculationMode(rule))


def nvfp4(x: Any) -> tuple[Any, ...]:
    tensor_scale = per_tensor_amax_to_scale(x.abs().max())
    return *nvfp4_quantize(x, 16, tensor_scale), tensor_scale


def _fp8(granularity: Any, x: Any) -> tuple[Any, ...]:
    quantised = Float8Tensor.from_hp(x, granularity=granularity)
    return quantised.scale, quantised.qdata


CASES = [
    *(
        Case(f"{name}-{rule}", partial(mx, name, rule), {"format": name, "scale": rule})
        for name in ELEMENTS
        for rule in ("floor", "ceil", "rceil", "even")
    ),
    Case("nvfp4", nvfp4, {"format": "nvfp4", "recipe": "torchao"}),
    *(
        Case(name, partial(_fp8, GRANULARITIES[name]), claim | {"recipe": "torchao"})
        for name, claim in FP8_CLAIMS.items()
    ),
]
