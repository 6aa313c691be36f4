"""Prints the table in docs/performance.md."""

import sys
from pathlib import Path

from . import arithmetic, blocks, kernels, matmul, peers, python, replay, sweeps, tensors

PARTS = {
    "kernels": kernels.measure,
    "peers": peers.measure,
    "python": python.measure,
    "blocks": blocks.measure,
    "sweeps": sweeps.measure,
    "arithmetic": arithmetic.measure,
    "matmul": matmul.measure,
    "replay": replay.measure,
    "tensors": tensors.measure,
}


def main(build: str, *names: str) -> None:
    for name in names:
        if name not in PARTS:
            sys.exit(f"there is no benchmark '{name}'; use {', '.join(PARTS)}")
    for name in names or PARTS:
        figures = PARTS[name](Path(build))
        print(f"\n| {name.capitalize()} | Measured | Target | |\n|---|---|---|---|")
        print("\n".join(figure.row() for figure in figures), flush=True)


main(*sys.argv[1:])
