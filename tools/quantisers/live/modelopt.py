"""ModelOpt's quantised tensors."""

# mypy: disable-error-code="import-not-found"

from functools import partial
from typing import Any

from modelopt.torch.quantization.qtensor import FP8QTensor, MXFP4QTensor, MXFP8QTensor, NVFP4QTensor

from .case import FP8_CLAIMS, TILE, Case

RECIPE = {"recipe": "modelopt"}
TILINGS: dict[str, dict[str, Any]] = {
    "fp8-tensor": {},
    "fp8-row": {"axis": 0},
    "fp8-block": {"block_sizes": {-1: TILE, -2: TILE}},
}


def _quantise(kind: Any, x: Any, **options: Any) -> tuple[Any, ...]:
    tensor, scales, *tensor_scale = kind.quantize(x, **options)
    return scales, tensor._quantized_data, *tensor_scale


CASES = [
    Case("mxfp4", partial(_quantise, MXFP4QTensor, block_size=32), {"format": "mxfp4"} | RECIPE),
    Case("mxfp8e4m3", partial(_quantise, MXFP8QTensor), {"format": "mxfp8e4m3"} | RECIPE),
    Case("nvfp4", partial(_quantise, NVFP4QTensor, block_size=16), {"format": "nvfp4"} | RECIPE),
    *(
        Case(name, partial(_quantise, FP8QTensor, **TILINGS[name]), claim | RECIPE)
        for name, claim in FP8_CLAIMS.items()
    ),
]
