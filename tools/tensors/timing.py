"""Prints PyTorch's time over libhalfulp's, for recipes that give the same bits, on one thread."""

# mypy: disable-error-code="import-not-found"

import ctypes
import json
import sys

import torch
from torch import Tensor

from bench.python_peers import COUNT, least_seconds
from tensors import recipes


def address(tensor: Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def same_bits(a: Tensor, b: Tensor) -> bool:
    return bool(torch.equal(a.view(torch.uint8), b.view(torch.uint8)))


def ratios(library: ctypes.CDLL, name: str, x: Tensor) -> dict[str, float]:
    """Both sides allocate their results, since PyTorch cannot be kept from it."""
    quantizer = ctypes.c_void_p(library.halfulp_quantizer_open(f"format={name}".encode(), None, 0))
    count, one = ctypes.c_size_t(COUNT), ctypes.c_float(1)
    elements, scales = recipes.mx(x, name)

    def quantize() -> tuple[Tensor, Tensor]:
        ours = torch.empty_like(elements), torch.empty_like(scales)
        buffers = address(ours[1]), address(ours[0])
        library.halfulp_quantize(quantizer, address(x), count, *buffers, one, ctypes.c_uint64(0))
        return ours

    def dequantize() -> Tensor:
        values = torch.empty_like(x)
        buffers = address(scales), address(elements), address(values)
        library.halfulp_dequantize(quantizer, *buffers, count, one)
        return values

    theirs = (elements, scales, recipes.mx_values(elements, scales))
    if not all(map(same_bits, (*quantize(), dequantize()), theirs)):
        sys.exit(f"halfulp and PyTorch give different {name}")
    return {
        f"f32 to {name}": least_seconds(lambda: recipes.mx(x, name), 2) / least_seconds(quantize),
        f"{name} to f32": least_seconds(lambda: recipes.mx_values(elements, scales), 2)
        / least_seconds(dequantize),
    }


def main(library_path: str) -> None:
    library = ctypes.CDLL(library_path)
    library.halfulp_quantizer_open.restype = ctypes.c_void_p
    torch.set_num_threads(1)
    torch.manual_seed(1)
    x = torch.randn(COUNT)
    print(json.dumps(ratios(library, "mxfp4", x) | ratios(library, "mxfp8e4m3", x)))


if __name__ == "__main__":
    main(*sys.argv[1:])
