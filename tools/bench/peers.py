"""Ratios to the Python peers, if tools/dev peers has installed them."""

import json
import subprocess
from pathlib import Path

from .figures import Figure

SPEEDUPS = {
    "f32 to f8e4m3fn": 3,
    "f8e4m3fn to f32": 8,
    "f32 to f4e2m1fn": 40,
    "f32 to f16": 1,
    "f32 to bf16": 1,
}


def measure(build: Path) -> list[Figure]:
    python = build / "peers/python/bin/python"
    if not python.exists():
        return [Figure("PyTorch and ml_dtypes / halfulp", [])]
    script = Path(__file__).with_name("python_peers.py")
    command = [str(python), "-B", str(script), str(build / "libhalfulp.so"), *SPEEDUPS]
    times = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    figures = []
    for conversion, seconds in times.items():
        ours = seconds.pop("halfulp")
        peer = min(seconds, key=seconds.get)
        name = f"{conversion}: the faster Python peer ({peer}) / halfulp"
        figures.append(Figure(name, [seconds[peer] / ours], at_least=SPEEDUPS[conversion]))
    return figures
