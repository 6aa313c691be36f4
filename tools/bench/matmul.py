"""What a check of a matrix product costs, if tools/dev has built the Python package."""

import os
import subprocess
from pathlib import Path

from quantisers.workspace import UnavailableError, Workspace, say

from .figures import Figure
from .timing_process import figures_from

TRIPLE_LOOP = b"""
void triple_loop(const float *a, const float *b, float *out, unsigned long n) {
  for (unsigned long i = 0; i < n; ++i)
    for (unsigned long j = 0; j < n; ++j) {
      float sum = 0;
      for (unsigned long k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      out[i * n + j] = sum;
    }
}
"""


def measure(build: Path) -> list[Figure]:
    workspace = Workspace(build / "quantisers")
    try:
        workspace.install("numpy")
    except UnavailableError as error:
        say(str(error))
        return [Figure("check_matmul", [])]
    library = str(build / "libtriple_loop.so")
    compiler = [os.environ.get("CC", "cc"), "-O3", "-march=native", "-shared", "-fPIC", "-xc", "-"]
    subprocess.run([*compiler, "-o", library], input=TRIPLE_LOOP, check=True)
    return figures_from(workspace, "bench.matmul_timing", library)
