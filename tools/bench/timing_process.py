"""Runs a module that times the Python package, in the Python that has the package's peers."""

import json
import subprocess

from quantisers.catalogue import PYTHON
from quantisers.workspace import Workspace

from .figures import Figure


def figures_from(workspace: Workspace, module: str, library: str) -> list[Figure]:
    """The module is given the path of a shared library, and prints a figure on each line."""
    command = [str(workspace.require_prefix(PYTHON) / "bin/python"), "-m", module, library]
    run = subprocess.run(command, env=workspace.environment(), stdout=subprocess.PIPE, check=True)
    return [Figure(**json.loads(line)) for line in run.stdout.splitlines()]
