"""python -m tensors [--write-samples FOLDER], from tools/."""

import argparse
import importlib.util
import sys
import unittest
from pathlib import Path

SKIPPED = 77
LIBRARIES = ("ml_dtypes", "numpy", "safetensors", "torch")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tensors")
    parser.add_argument(
        "--write-samples",
        type=Path,
        metavar="FOLDER",
        help="write the small files that the C++ tests read, and run nothing",
    )
    folder = parser.parse_args().write_samples
    missing = [name for name in LIBRARIES if importlib.util.find_spec(name) is None]
    if missing:
        print(f"SKIPPED: {sys.executable} lacks {', '.join(missing)}")
        return SKIPPED
    if folder is None:
        tests = unittest.defaultTestLoader.loadTestsFromName("tensors.test_libraries")
        return 0 if unittest.TextTestRunner(verbosity=2).run(tests).wasSuccessful() else 1

    from tensors import checkpoints

    checkpoints.conventions(rows=3).save(folder / "conventions")
    checkpoints.faults(rows=3).save(folder / "faults")
    return 0


sys.exit(main())
