"""Turns a peer into the things that verify is run on."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from .errors import PeersError, UnavailableError
from .manifest import Conversion, Peer
from .workspace import Workspace, require_cpu

Report = dict[str, Any]

_READ_ADAPTER_VERSIONS = """
import ctypes, sys
for symbol in ("peer_version", "peer_compiler"):
    function = ctypes.CDLL(sys.argv[1])[symbol]
    function.restype = ctypes.c_char_p
    print(function().decode())
"""


def run_verify(
    workspace: Workspace, peer: Peer, arguments: list[str], text: str | None = None
) -> Report:
    """The JSON report of a run that reached a verdict, whichever that is."""
    command = [str(workspace.verify), *arguments, "--json"]
    result = subprocess.run(
        command,
        env=workspace.environment(peer),
        input=text or "",
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode not in (0, 1):
        output = result.stderr.strip() or result.stdout.strip()
        raise PeersError(f"status {result.returncode} from {shlex.join(command)}\n{output}")
    report: Report = json.loads(result.stdout)
    return report


@dataclass(frozen=True)
class Subject:
    """One conversion of one peer, ready to run."""

    workspace: Workspace
    peer: Peer
    conversion: Conversion
    route: list[str]
    provenance: dict[str, str]

    def arguments(self) -> list[str]:
        conversion = self.conversion
        keys = ["--from", conversion.source, "--to", conversion.target]
        keys += ["--round", conversion.round, "--overflow", conversion.overflow]
        keys += [] if conversion.op == "convert" else ["--op", conversion.op]
        # Importing PyTorch from a cold disk takes longer than the default allows.
        return [*keys, *self.route, "--timeout", "120"]

    def sweep_arguments(self, *, exhaustive: bool) -> list[str]:
        """Up to 16 bits of input are always covered in full, and over 32 never can be."""
        width = re.match(r"b?f(\d+)", self.conversion.source)
        bits = self.conversion.operand_count() * (int(width[1]) if width else 0)
        is_sampled = bits > (32 if exhaustive else 16)
        arguments = ["sweep", *self.arguments(), "--cover", "edges" if is_sampled else "all"]
        for key, value in self.provenance.items():
            if value:
                arguments += ["--provenance", f"{key}={value}"]
        return arguments

    def run(self, arguments: list[str]) -> Report:
        return run_verify(self.workspace, self.peer, arguments)


def run_capture(workspace: Workspace, peer: Peer, command: str) -> str:
    result = subprocess.run(
        [workspace.products(peer) / "capture", command],
        env=workspace.environment(peer),
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode == 0:
        return result.stdout
    if "cannot find a GPU" in result.stderr:
        raise UnavailableError("it builds, but finds no GPU")
    raise PeersError(f"status {result.returncode} from its capture: {result.stderr.strip()}")


def _capture_subject(workspace: Workspace, peer: Peer, line: str) -> Subject:
    words = shlex.split(line)
    pairs = list(zip(words[::2], words[1::2], strict=True))
    flags = dict(pairs)
    provenance = dict(value.split("=", 1) for flag, value in pairs if flag == "--provenance")
    conversion = Conversion(
        flags["--from"],
        flags["--to"],
        flags["--round"],
        flags["--overflow"],
        provenance["function"],
    )
    # A line ends with the flag that reaches the converter.
    return Subject(workspace, peer, conversion, words[-2:], provenance)


def _ask_versions(workspace: Workspace, peer: Peer, adapter: str) -> dict[str, str]:
    """Asks in a new process, since a peer's libraries may clash with those loaded in this one."""
    environment = workspace.environment(peer)
    if peer.module:
        program = f"import {peer.module}; print({peer.module}.__version__)"
        command = [environment.get("PYTHON", sys.executable), "-c", program]
    else:
        command = [sys.executable, "-I", "-S", "-c", _READ_ADAPTER_VERSIONS, adapter]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise PeersError(f"cannot load it:\n{result.stderr.rstrip()}")
    return dict(zip(("version", "compiler"), result.stdout.splitlines(), strict=False))


def subjects_of(workspace: Workspace, peer: Peer) -> list[Subject]:
    """Builds the peer if need be. Versions are asked of the peer, never assumed."""
    workspace.build(peer)
    require_cpu(peer)
    if peer.capture:
        lines = run_capture(workspace, peer, "sweeps").splitlines()
        return [_capture_subject(workspace, peer, line) for line in lines]

    adapter = str(workspace.products(peer) / "adapter.so")
    provenance = {"producer": peer.producer, "origin": "host"}
    provenance |= _ask_versions(workspace, peer, adapter)

    def route(conversion: Conversion) -> list[str]:
        if peer.module:
            return ["--import", peer.module, "--python", conversion.python]
        if conversion.filter:
            return ["--cmd", shlex.quote(str(workspace.products(peer) / conversion.filter))]
        return ["--lib", adapter, "--symbol", conversion.symbol]

    return [
        Subject(workspace, peer, each, route(each), provenance | {"function": each.function})
        for each in (*peer.conversions, *peer.operations)
    ]
