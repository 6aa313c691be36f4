"""compressed-tensors' calculate_qparams and compressors."""

# mypy: disable-error-code="import-not-found"

from functools import partial
from typing import Any

from compressed_tensors.compressors.mxfp4.base import MXFP4PackedCompressor
from compressed_tensors.compressors.mxfp8.base import MXFP8QuantizationCompressor
from compressed_tensors.compressors.naive_quantized.base import FloatQuantizationCompressor
from compressed_tensors.compressors.nvfp4.base import NVFP4PackedCompressor
from compressed_tensors.quantization import preset_name_to_scheme
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam

from .case import FP8_CLAIMS, Case

RECIPE = {"recipe": "compressed-tensors"}
FP8_PRESETS = {"fp8-tensor": "FP8", "fp8-row": "FP8_DYNAMIC", "fp8-block": "FP8_BLOCK"}


def _extremes(x: Any, weights: Any) -> tuple[Any, Any]:
    """What llmcompressor's default observer gives."""
    if weights.strategy == "tensor":
        return x.min(), x.max()
    rows, columns = weights.block_structure or (1, weights.group_size or x.shape[1])
    tiles = x.unflatten(1, (-1, columns)).unflatten(0, (-1, rows))
    return tiles.amin((1, 3)), tiles.amax((1, 3))


def _quantise(preset: str, compressor: Any, x: Any) -> tuple[Any, ...]:
    scheme = preset_name_to_scheme(preset, ["Linear"])
    state = {"weight": x}
    if preset == "NVFP4":
        state["weight_global_scale"] = generate_gparam(x.min(), x.max())
    inverse = state.get("weight_global_scale")
    extremes = _extremes(x, scheme.weights)
    state["weight_scale"], _ = calculate_qparams(*extremes, scheme.weights, inverse)
    state = compressor.compress(state, scheme)
    stored = state["weight_scale"], state.get("weight_packed", state.get("weight"))
    return stored if inverse is None else (*stored, inverse)


CASES = [
    *(
        Case(name, partial(_quantise, preset, compressor), {"format": name} | RECIPE)
        for name, preset, compressor in (
            ("mxfp4", "MXFP4", MXFP4PackedCompressor),
            ("mxfp8e4m3", "MXFP8", MXFP8QuantizationCompressor),
            ("nvfp4", "NVFP4", NVFP4PackedCompressor),
        )
    ),
    *(
        Case(
            name, partial(_quantise, FP8_PRESETS[name], FloatQuantizationCompressor), claim | RECIPE
        )
        for name, claim in FP8_CLAIMS.items()
    ),
]
