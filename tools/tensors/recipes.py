"""Quantisers in PyTorch, with the arithmetic of the tools that publish checkpoints."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Callable

import torch
from torch import Tensor

E4M3 = torch.float8_e4m3fn
# The largest value and the mantissa bits of each MX element.
ELEMENTS = {"mxfp8e4m3": (448.0, 3), "mxfp8e5m2": (57344.0, 2), "mxfp4": (6.0, 1)}


def fp4_codes(x: Tensor) -> Tensor:
    """PyTorch has no cast to FP4, so this counts the midpoints that each value has passed."""
    magnitude = x.abs()
    codes = x.signbit().to(torch.uint8) * 8
    for lower_code, midpoint in enumerate((0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0)):
        codes += magnitude >= midpoint if lower_code % 2 else magnitude > midpoint
    return codes


def pack_nibbles(codes: Tensor) -> Tensor:
    return codes[..., 0::2] | (codes[..., 1::2] << 4)


def swap_nibbles(packed: Tensor) -> Tensor:
    return (packed >> 4) | (packed << 4)


def swizzle(scales: Tensor) -> Tensor:
    """The layout of 128 by 4 tiles that cuBLAS reads."""
    rows, columns = scales.shape
    padded = torch.nn.functional.pad(scales.view(torch.uint8), (0, -columns % 4, 0, -rows % 128))
    tiles = padded.reshape(-1, 4, 32, padded.shape[1] // 4, 4).permute(0, 3, 2, 1, 4)
    return tiles.reshape(-1, 16).view(scales.dtype)


def block_maxima(blocks: Tensor) -> Tensor:
    return blocks.abs().amax(-1, keepdim=True)


def exact_floor_log2(x: Tensor) -> Tensor:
    return torch.frexp(x)[1] - 1


def mx(
    x: Tensor,
    name: str,
    rule: str = "floor",
    maxima: Callable[[Tensor], Tensor] = block_maxima,
    floor_log2: Callable[[Tensor], Tensor] = exact_floor_log2,
) -> tuple[Tensor, Tensor]:
    """Returns the elements, with FP4 packed, and the scales as bytes."""
    top, mantissa_bits = ELEMENTS[name]
    blocks = x.float().unflatten(-1, (-1, 32))
    largest = maxima(blocks)
    exponent = floor_log2(largest) - int(exact_floor_log2(torch.tensor(top)))
    if rule != "floor":
        fraction = torch.frexp(largest)[0]
        exponent += {
            "ceil": fraction > 0.5,
            "rceil": fraction > torch.frexp(torch.tensor(top))[0],
            "even": fraction >= 1 - 2.0 ** -(mantissa_bits + 2),
        }[rule]
    exponent = torch.where(largest == 0, -127, exponent.clamp(-127, 127))
    scaled = (blocks * torch.exp2(-exponent.float())).clamp(-top, top).flatten(-2)
    scales = torch.where(largest.isfinite(), exponent + 127, 255).to(torch.uint8).squeeze(-1)
    if name == "mxfp4":
        return pack_nibbles(fp4_codes(scaled)), scales
    return scaled.to(E4M3 if name == "mxfp8e4m3" else torch.float8_e5m2), scales


def mx_values(elements: Tensor, scales: Tensor) -> Tensor:
    """The inverse of mx(), in f32."""
    if elements.dtype == torch.uint8:
        magnitudes = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        codes = torch.stack((elements & 15, elements >> 4), -1).flatten(-2)
        values = torch.cat((magnitudes, -magnitudes))[codes.int()]
    else:
        values = elements.float()
    factors = scales.view(torch.float8_e8m0fnu).float().unsqueeze(-1)
    return (values.unflatten(-1, (-1, 32)) * factors).flatten(-2)


def nvfp4(x: Tensor, recipe: str, largest: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the packed elements, the block scales and the tensor scale as the tool stores it."""
    blocks = x.unflatten(-1, (-1, 16))
    maxima = block_maxima(blocks)
    largest = x.abs().max() if largest is None else largest
    if recipe == "compressed-tensors":
        whole = (2688 / largest).float().reshape(1)
        scales = (whole * (maxima / 6)).clamp(max=448).to(E4M3).float()
        scales = torch.where(scales == 0, 0.125, scales)
        scaled = blocks / (scales / whole) + 0.0
    elif recipe == "modelopt":
        whole = largest.float() / 2688
        scales = maxima.float() / (6 * whole)
        scales = torch.where(scales == 0, 1.0, scales).to(E4M3).float()
        scaled = blocks / (scales * whole) + 0.0
    else:
        whole = largest.float() / 2688
        scales = (maxima.float() / 6 / whole).clamp(2.0**-6, 448).to(E4M3).float()
        scaled = blocks.float() * (1 / whole / scales)
    return pack_nibbles(fp4_codes(scaled).flatten(-2)), scales.squeeze(-1).to(E4M3), whole


def fp8(x: Tensor, tile: tuple[int, int], recipe: str) -> tuple[Tensor, Tensor]:
    """Returns a matrix in E4M3, and its grid of scales."""
    rows, columns = x.shape
    padded = torch.nn.functional.pad(x, (0, -columns % tile[1], 0, -rows % tile[0]))
    tiles = padded.unflatten(1, (-1, tile[1])).unflatten(0, (-1, tile[0]))
    if recipe != "bf16-division":
        tiles = tiles.float()
    largest = tiles.abs().amax((1, 3), keepdim=True).clamp(min=1e-4)
    scales = largest / 448
    if recipe == "power-of-two":
        scales = torch.exp2(torch.ceil(torch.log2(scales)))
    if recipe == "f32-multiplier":
        scaled = tiles * (448 / largest)
    elif recipe == "f32-reciprocal":
        scaled = tiles * (1 / scales)
    else:
        scaled = tiles / scales
    elements = scaled.clamp(-448, 448).to(E4M3).reshape(padded.shape)[:rows, :columns]
    return elements.contiguous(), scales.squeeze((1, 3))
