"""What runs in the Python that has the tools: python -m quantisers.worker TASK ARGUMENT...

Imports are late, since they are slow and only the chosen tools are installed. The last line of a
task that fails gives the cause.
"""

# mypy: disable-error-code="import-not-found"

import importlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from .catalogue import TOOLS
from .products import Product


def _download(name: str, output: str) -> None:
    from huggingface_hub import snapshot_download

    files = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
    snapshot_download(name, local_dir=output, allow_patterns=files, ignore_patterns=["*/*"])
    if not any(Path(output).glob("*.safetensors")):
        raise ValueError(f"{name} has no safetensors file")


def _tiny(output: str) -> None:
    from .tiny_model import write_tiny_model

    write_tiny_model(Path(output))


def _gguf(original: str, output: str) -> None:
    from .gguf_original import write_gguf

    write_gguf(Path(original), Path(output))


def _live(tool: str, folder: str) -> None:
    from .live.checks import check_tool

    check_tool(tool, Path(folder))


def _cause_of(error: Exception) -> str:
    sys.stdout.flush()
    traceback.print_exception(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def _quantise(tool_name: str, original: str, folder: str, *schemes: str) -> None:
    """One process does all of a tool's schemes, since importing it takes most of the time."""
    from .inspection import require_narrow_tensors

    tool = next(tool for tool in TOOLS if tool.name == tool_name)
    driver = importlib.import_module(f"quantisers.drivers.{tool.driver}")
    for scheme in schemes:
        product = Product(Path(folder) / tool.output_name(scheme), tool.version)
        try:
            driver.quantise(scheme, Path(original), product.path)
            require_narrow_tensors(product.path)
        except Exception as error:
            product.mark_failed(_cause_of(error))
        else:
            product.mark_made()


TASKS: dict[str, Callable[..., None]] = {
    "download": _download,
    "tiny": _tiny,
    "gguf": _gguf,
    "quantise": _quantise,
    "live": _live,
}


def main(task: str, *arguments: str) -> int:
    try:
        TASKS[task](*arguments)
    except Exception as error:
        print(_cause_of(error), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
