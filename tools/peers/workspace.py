"""Where each peer is installed, whether it can run, and how it is built."""

import hashlib
import os
import platform
import shutil
import string
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .errors import PeersError, UnavailableError
from .manifest import Peer

TOOLS = Path(__file__).resolve().parent.parent


def _has_debian_package(name: str) -> bool:
    if shutil.which("dpkg-query") is None:
        return True  # Only the build can tell.
    command = ["dpkg-query", "-W", "-f", "${db:Status-Status}\n", name]
    status = subprocess.run(command, capture_output=True, text=True, check=False)
    return "installed" in status.stdout.split()


def require_cpu(peer: Peer) -> None:
    features = Path("/proc/cpuinfo").read_text().split() if peer.cpu else []
    for feature in peer.cpu:
        if feature not in features:
            raise UnavailableError(f"this CPU has no {feature}")


@dataclass(frozen=True)
class Workspace:
    verify: Path
    corpus: Path
    folder: Path

    def products(self, peer: Peer) -> Path:
        return self.folder / "built" / peer.name

    def environment(self, peer: Peer) -> dict[str, str]:
        variables = {"CXX": "g++", "CUDA_HOME": "/usr/local/cuda", **os.environ, **peer.environment}
        variables |= {"TOOLS": str(TOOLS), "HALFULP_CORPUS": str(self.corpus)}
        if peer.prefix:
            variables["PREFIX"] = str(self.folder / peer.prefix)
        if peer.prefix and peer.module:
            variables["PYTHON"] = str(self.folder / peer.prefix / "bin/python")
        return variables

    def require_installed(self, peer: Peer) -> None:
        if peer.machine not in ("", platform.machine()):
            raise UnavailableError(f"it is only for {peer.machine}")
        for template in peer.paths:
            path = string.Template(template).substitute(self.environment(peer))
            if not Path(path).exists():
                raise UnavailableError(f"there is no {template}")
        missing = [name for name in peer.debian if not _has_debian_package(name)]
        if peer.prefix and not (self.folder / peer.prefix / ".complete").exists():
            missing.append(f"build/peers/{peer.prefix}")
        if missing:
            raise UnavailableError(f"not installed: {', '.join(missing)}")

    def build(self, peer: Peer) -> None:
        """Runs the peer's build commands, unless nothing that they read has changed."""
        self.require_installed(peer)
        script = (TOOLS / "peers/recipes.sh").read_text() + peer.build
        environment = self.environment(peer)
        fingerprint = _fingerprint(script, environment)
        products = self.products(peer)
        stamp = products / ".built-from"
        if not peer.build or (stamp.exists() and stamp.read_text() == fingerprint):
            return
        print(f"tools/dev: building {peer.name}", file=sys.stderr)
        shutil.rmtree(products, ignore_errors=True)
        products.mkdir(parents=True)
        result = subprocess.run(
            ["bash", "-euc", script],
            cwd=products,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise PeersError(f"the build failed:\n{result.stdout.rstrip()}")
        stamp.write_text(fingerprint)


def _fingerprint(script: str, environment: dict[str, str]) -> str:
    digest = hashlib.sha256(script.encode())
    for name in ("CXX", "CUDA_HOME", "PREFIX", "NVCCFLAGS", "HIPFLAGS"):
        digest.update(f"{name}={environment.get(name)}\n".encode())
    for folder in ("capture", "peers/adapters"):
        for path in sorted((TOOLS / folder).rglob("*.*")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
