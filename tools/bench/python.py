"""The Python package against the C call and its peers, if tools/dev has installed them."""

import json
import subprocess
from pathlib import Path

from quantisers.catalogue import PYTHON, TOOLS
from quantisers.workspace import UnavailableError, Workspace, say

from .figures import Figure


def measure(build: Path) -> list[Figure]:
    workspace = Workspace(build / "quantisers")
    try:
        workspace.install(*next(tool for tool in TOOLS if tool.name == "torchao").packages)
        workspace.install("ml-dtypes")
    except UnavailableError as error:
        say(str(error))
        return [Figure("the Python package", [])]
    python = workspace.require_prefix(PYTHON) / "bin/python"
    command = [str(python), "-m", "bench.package_timing", str(build / "libhalfulp.so")]
    environment = workspace.environment()
    run = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return [Figure(**json.loads(line)) for line in run.stdout.splitlines()]
