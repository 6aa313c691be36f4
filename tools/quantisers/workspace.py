"""Installs the tools, and runs work in the Python that has them."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .catalogue import CONSTRAINTS, PREFIXES, PYTHON, Tool

ROOT = Path(__file__).resolve().parents[2]
LOWEST_PRIORITY = ("nice", "-n", "19")


class UnavailableError(Exception):
    """Something could not be installed, fetched or run, so what needs it is skipped."""


def say(message: str) -> None:
    print(f"tools/dev: {message}", file=sys.stderr, flush=True)


def last_line(text: str) -> str:
    return next((line.strip() for line in reversed(text.splitlines()) if line.strip()), "")


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def require_prefix(self, name: str) -> Path:
        """tools/dev has tried to install it, and left what it said in a log."""
        prefix, log = self.folder / name, self.folder / f"{name}.log"
        if not (prefix / ".complete").exists():
            said = last_line(log.read_text(errors="replace")) if log.exists() else ""
            raise UnavailableError(said.removeprefix("tools/dev: ") or f"{name} is not installed")
        return prefix

    def install(self, *packages: str) -> None:
        prefix = self.require_prefix(PYTHON)
        stamp = prefix / f".installed-{packages[0]}"
        wanted = " ".join(packages) + "\n" + CONSTRAINTS.read_text()
        if stamp.exists() and stamp.read_text() == wanted:
            return
        if os.environ.get("HALFULP_NO_INSTALL", "0") not in ("", "0"):
            raise UnavailableError(f"HALFULP_NO_INSTALL forbids installing {' '.join(packages)}")
        say(f"installing {' '.join(packages)} from PyPI into {prefix}")
        command = [str(prefix / "bin/uv"), "pip", "install", "--quiet"]
        command += ["--python", str(prefix / "bin/python"), "-c", CONSTRAINTS.name, *packages]
        result = subprocess.run(
            [*LOWEST_PRIORITY, *command],
            cwd=CONSTRAINTS.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise UnavailableError(f"could not install it: {' '.join(result.stderr.split())}")
        stamp.write_text(wanted)

    def install_basics(self) -> None:
        self.install("transformers", "accelerate", "gguf")

    def install_tool(self, tool: Tool) -> None:
        for name in tool.prefixes:
            self.require_prefix(name)
        self.install_basics()
        self.install(*tool.packages, *tool.also_needs)

    def environment(self) -> dict[str, str]:
        programs = [str(self.folder / name / "bin") for name in PREFIXES]
        return os.environ | {
            "PATH": os.pathsep.join([*programs, os.environ.get("PATH", os.defpath)]),
            "PYTHONPATH": os.pathsep.join(map(str, (ROOT / "tools", self.folder / "package"))),
            "PYTHONPYCACHEPREFIX": str(self.folder / "cache/python"),
            "TORCH_EXTENSIONS_DIR": str(self.folder / "cache/torch"),
            # The tools' arithmetic depends on the device, and the results are for the CPU.
            "CUDA_VISIBLE_DEVICES": "",
            "OMP_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
            "MAX_JOBS": "1",
        }

    def run_worker(self, log: Path, *arguments: str | Path) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        python = self.require_prefix(PYTHON) / "bin/python"
        with log.open("w") as output:
            status = subprocess.run(
                [*LOWEST_PRIORITY, python, "-m", "quantisers.worker", *arguments],
                cwd=log.parent,
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                check=False,
            ).returncode
        if status < 0:
            raise UnavailableError(f"signal {-status} ended it; see logs/{log.name}")
        if status > 0:
            said = last_line(log.read_text(errors="replace"))
            raise UnavailableError(f"{said}; see logs/{log.name}")
