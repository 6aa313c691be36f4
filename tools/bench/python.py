"""The Python package against the C call and its peers, if tools/dev has installed them."""

from pathlib import Path

from quantisers.catalogue import TOOLS
from quantisers.workspace import UnavailableError, Workspace, say

from .figures import Figure
from .timing_process import figures_from


def measure(build: Path) -> list[Figure]:
    workspace = Workspace(build / "quantisers")
    try:
        workspace.install(*next(tool for tool in TOOLS if tool.name == "torchao").packages)
        workspace.install("ml-dtypes")
    except UnavailableError as error:
        say(str(error))
        return [Figure("the Python package", [])]
    return figures_from(workspace, "bench.package_timing", str(build / "libhalfulp.so"))
