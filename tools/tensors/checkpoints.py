"""Pairs of checkpoints, named and laid out as the published ones are."""

# mypy: disable-error-code="import-not-found"

from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from tensors import recipes
from tensors.recipes import E4M3

E8M0 = torch.float8_e8m0fnu
FP4 = torch.float4_e2m1fn_x2


@dataclass
class Pair:
    originals: dict[str, Tensor] = field(default_factory=dict)
    quantised: dict[str, Tensor] = field(default_factory=dict)

    def add(self, name: str, original: Tensor, parts: dict[str, Tensor]) -> None:
        """In the keys of `parts`, {} stands for `name`, and @ for it without '.weight'."""
        self.originals[name] = original.contiguous().clone()
        for pattern, part in parts.items():
            key = pattern.replace("{}", name).replace("@", name.removesuffix(".weight"))
            self.quantised[key] = part.contiguous().clone()

    def save(self, stem: Path) -> Path:
        """Returns the quantised file. Its originals are beside it, where verify looks for them."""
        provenance = {"producer": f"PyTorch {torch.__version__}"}
        save_file(self.originals, stem.with_suffix(".inputs.safetensors"), provenance)
        save_file(self.quantised, stem.with_suffix(".safetensors"), provenance)
        return stem.with_suffix(".safetensors")


def weights(*shape: int, dtype: torch.dtype = torch.bfloat16) -> Tensor:
    """Normally distributed, with a block of zeros and a -0."""
    x = torch.randn(shape) * 0.02
    x.view(-1)[32:64] = 0
    x.view(-1)[5] = -0.0
    return x.to(dtype)


def add_casts(pair: Pair, rows: int) -> None:
    x = weights(rows, 64, dtype=torch.float32) * 100
    x[0, :4] = torch.tensor([torch.inf, torch.nan, 1e6, -1e-9])
    for dtype in (torch.float16, torch.bfloat16, E4M3, torch.float8_e5m2, torch.float8_e4m3fnuz):
        pair.add(f"cast.{str(dtype).removeprefix('torch.')}", x, {"{}": x.to(dtype)})
    narrow = x.bfloat16()
    narrow[0, 6] = 3
    pair.add("cast.e8m0", narrow, {"{}": narrow.to(E8M0)})
    finite = x.nan_to_num()
    pair.add("cast.f4", finite, {"{}": recipes.pack_nibbles(recipes.fp4_codes(finite)).view(FP4)})
    pair.add("norm.scale", narrow[0], {"{}": narrow[0]})


def add_fp8(pair: Pair, rows: int) -> None:
    x = weights(rows, 160)
    elements, scales = recipes.fp8(x, (rows, 160), "f32-division")
    pair.add("fp8.tensor.weight", x, {"{}": elements, "{}_scale": scales.reshape(())})
    elements, scales = recipes.fp8(x, (1, 160), "bf16-division")
    pair.add("fp8.row.weight", x, {"{}": elements, "{}_scale": scales})
    elements, scales = recipes.fp8(x, (1, 160), "f32-reciprocal")
    pair.add("fp8.torchao.weight", x, {"@._weight_qdata": elements, "@._weight_scale": scales})
    elements, scales = recipes.fp8(x, (1, 128), "power-of-two")
    pair.add("fp8.ue8m0.weight", x, {"{}": elements, "@.scale": scales.to(E8M0)})
    static = torch.tensor([0.0003])
    pair.add("fp8.static.weight", x, {"{}": (x.float() / static).to(E4M3), "{}_scale": static})
    x = weights(128 + rows, 130)
    elements, scales = recipes.fp8(x, (128, 128), "f32-multiplier")
    pair.add("fp8.deepseek.weight", x, {"{}": elements, "{}_scale_inv": scales})


def add_mx(pair: Pair, rows: int) -> None:
    x = weights(2, rows, 64)
    elements, scales = recipes.mx(x, "mxfp4")
    parts = {"{}_blocks": elements.unflatten(-1, (-1, 16)), "{}_scales": scales}
    pair.add("mx.gpt_oss", x, parts)
    pair.add("mx.gpt_oss_transposed", x.transpose(1, 2), parts)
    x = weights(rows, 160, dtype=torch.float32)
    x[1, 3] = torch.nan
    elements, scales = recipes.mx(x, "mxfp4", "even")
    pair.add("mx.quark.weight", x, {"{}": elements, "{}_scale": scales})
    elements, scales = recipes.mx(x, "mxfp4", "ceil")
    pair.add("mx.typed.weight", x, {"{}": elements.view(FP4), "{}_scale": scales.view(E8M0)})
    elements, scales = recipes.mx(x, "mxfp8e4m3", "rceil")
    swizzled = recipes.swizzle(scales).view(E8M0)
    pair.add("mx.torchao.weight", x, {"@._weight_qdata": elements, "@._weight_scale": swizzled})
    elements, scales = recipes.mx(x, "mxfp8e5m2")
    pair.add("mx.bytes.weight", x, {"{}": elements.view(torch.uint8), "{}_scale": scales})


def add_nvfp4(pair: Pair, rows: int) -> None:
    x = weights(rows, 160)
    names = {
        "modelopt": ("{}", "{}_scale", "{}_scale_2"),
        "compressed-tensors": ("{}_packed", "{}_scale", "{}_global_scale"),
    }
    for recipe, patterns in names.items():
        pair.add(
            f"nv.{recipe}.weight", x, dict(zip(patterns, recipes.nvfp4(x, recipe), strict=True))
        )
    shared = recipes.nvfp4(x, "modelopt", x.abs().max() * 1.7)
    pair.add("nv.fused.weight", x, dict(zip(names["modelopt"], shared, strict=True)))

    # Only values next to a tie tell this recipe from the exact one.
    x = x.float()
    _, scales, whole = recipes.nvfp4(x, "torchao")
    for column, tie in enumerate((0.75, 1.25, 1.75, 2.5, 3.5), start=6):
        blocks = x.unflatten(-1, (-1, 16))
        is_small = blocks[..., column].abs() < blocks.abs().amax(-1)
        blocks[..., column] = torch.where(
            is_small, tie * scales.float() * whole, blocks[..., column]
        )
    patterns = ("@._weight_qdata", "@._weight_scale", "@._weight_per_tensor_scale")
    pair.add("nv.torchao.weight", x, dict(zip(patterns, recipes.nvfp4(x, "torchao"), strict=True)))


def conventions(rows: int) -> Pair:
    """Every tensor is right."""
    torch.manual_seed(1)
    pair = Pair()
    for add in (add_casts, add_fp8, add_mx, add_nvfp4):
        add(pair, rows)
    return pair


def faults(rows: int) -> Pair:
    """Each tensor is named after its fault."""
    torch.manual_seed(2)
    pair = Pair()

    def add(name: str, x: Tensor, parts: tuple[Tensor, Tensor]) -> None:
        pair.add(name, x, {"{}": parts[0], "{}_scale": parts[1]})

    x = weights(rows, 128, dtype=torch.float32)
    x[0, :2] = torch.tensor([1.0, 6.0])
    x[1, 0] = torch.tensor(0x3FFFFFFF, dtype=torch.int32).view(torch.float32)
    x[1, 32] = torch.tensor(256.0).nextafter(torch.tensor(0.0))
    x[2, 70] = torch.nan
    add("float-log2", x, recipes.mx(x, "mxfp8e4m3", floor_log2=lambda a: a.log2().floor()))
    add(
        "max-via-bf16",
        x,
        recipes.mx(x, "mxfp8e4m3", maxima=lambda b: recipes.block_maxima(b).bfloat16().float()),
    )
    add(
        "nan-dropped-from-max",
        x,
        recipes.mx(x, "mxfp8e4m3", maxima=lambda b: recipes.block_maxima(b.nan_to_num())),
    )
    elements, scales = recipes.mx(x, "mxfp4")
    add("swapped-nibbles", x, (recipes.swap_nibbles(elements), scales))
    return pair
