"""The tools, their schemes, and the versions that are installed."""

from dataclasses import dataclass
from pathlib import Path

CONSTRAINTS = Path(__file__).with_name("constraints.txt")
LLAMA_CPP_BUILD = "9222"

# What micromamba installs in each folder. PyPI's PyTorch would bring gigabytes of CUDA with it.
PYTHON = "python"
LLAMA_CPP = f"llama.cpp-{LLAMA_CPP_BUILD}"
PREFIXES = {
    PYTHON: ("python=3.12", "pytorch-cpu=2.13.0", "uv=0.12"),
    LLAMA_CPP: (f"llama.cpp={LLAMA_CPP_BUILD}=cpu*",),
}


@dataclass(frozen=True)
class Tool:
    name: str
    schemes: tuple[str, ...]
    # From PyPI. Their versions are the tool's version, unless it is a program.
    packages: tuple[str, ...]
    also_needs: tuple[str, ...] = ()
    # Each is close to another scheme, and is left out to keep the fixtures small.
    without_fixture: tuple[str, ...] = ()
    program_prefix: str = ""
    reads_gguf: bool = False

    @property
    def driver(self) -> str:
        return self.name.replace("-", "_").replace(".", "_")

    def output_name(self, scheme: str) -> str:
        return f"{self.name}-{scheme}"

    @property
    def prefixes(self) -> list[str]:
        return [PYTHON, self.program_prefix] if self.program_prefix else [PYTHON]

    @property
    def version(self) -> str:
        if self.program_prefix:
            return self.program_prefix.replace("-", " ")
        pins = dict(line.split("==") for line in CONSTRAINTS.read_text().split() if "==" in line)
        return ", ".join(f"{package} {pins[package]}" for package in self.packages)


_FP8 = ("fp8-tensor", "fp8-row", "fp8-block")
_BLOCKS = ("nvfp4", "mxfp4", "mxfp8")
TOOLS = (
    Tool("llmcompressor", (*_FP8, *_BLOCKS), ("llmcompressor", "compressed-tensors")),
    Tool(
        "torchao",
        ("fp8-tensor", "fp8-row", *_BLOCKS, "mxfp4-floor"),
        ("torchao",),
        without_fixture=("fp8-tensor", "mxfp4-floor"),
    ),
    Tool(
        "modelopt",
        (*_FP8, *_BLOCKS),
        ("nvidia-modelopt",),
        also_needs=("requests",),
        without_fixture=("fp8-row",),
    ),
    Tool("mlx", _BLOCKS, ("mlx", "mlx-lm"), also_needs=("mlx[cpu]",)),
    Tool("llama.cpp", ("nvfp4", "mxfp4"), ("gguf",), program_prefix=LLAMA_CPP, reads_gguf=True),
    Tool(
        "quark",
        ("fp8-tensor", "fp8-row", "nvfp4", "mxfp4"),
        ("amd-quark",),
        without_fixture=("fp8-row",),
    ),
    Tool("comfy-kitchen", ("fp8-tensor", "nvfp4", "mxfp8"), ("comfy-kitchen",)),
)
# Those whose functions are called directly. Each has a module in live/.
LIVE_TOOLS = (
    Tool("compressed-tensors", (), ("compressed-tensors",)),
    *(tool for tool in TOOLS if tool.name in ("torchao", "modelopt")),
)
