"""Ratios from the Google Benchmark program."""

import fnmatch
import json
import subprocess
from pathlib import Path

from .figures import Figure


class Timings:
    """Seconds by benchmark name: the least of some runs, which are shuffled among each other."""

    def __init__(self, build: Path, pattern: str, repeats: int = 5) -> None:
        command = [
            str(build / "tools/bench/bench_kernels"),
            f"--benchmark_filter={pattern}",
            f"--benchmark_repetitions={repeats}",
            "--benchmark_enable_random_interleaving=true",
            "--benchmark_format=json",
        ]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        self.target: str = report["context"]["target"]
        self.seconds: dict[str, float] = {}
        for run in report["benchmarks"]:
            if run["run_type"] == "iteration" and not run.get("error_occurred"):
                name, seconds = run["name"].split("/iterations")[0], run["cpu_time"] / 1e9
                self.seconds[name] = min(seconds, self.seconds.get(name, seconds))

    def against_copy(self, *patterns: str) -> list[float]:
        ratios = []
        for name, seconds in self.seconds.items():
            if any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
                sizes = [bytes_of(format_name) for format_name in name.split("/")[1:3]]
                ratios.append(seconds / self.seconds[f"copy/{sizes[0]}/{sizes[1]}"])
        return ratios

    def ratio(self, ours: str, theirs: str) -> list[float]:
        return [self.seconds[ours] / self.seconds[theirs]] if theirs in self.seconds else []


def bytes_of(format_name: str) -> int:
    return {"f64": 8, "f32": 4, "f16": 2, "bf16": 2}.get(format_name, 1)


def measure(build: Path) -> list[Figure]:
    timings = Timings(build, "^(bulk|avx2|copy|eigen|scalar|cuda|f16c/f16)")
    copy = timings.against_copy
    deterministic = "r??"
    figures = [
        Figure("16 bits or fewer to f32 / copy", copy("bulk/*/f32/rne"), 1.25),
        Figure("f32 to f16 and bf16, rne / copy", copy("bulk/f32/*f16/rne"), 1.25),
        Figure("f32 to one byte, any mode / copy", copy(f"bulk/f32/f[468]*/{deterministic}"), 1.5),
        Figure("f32 to f16 and bf16, any mode / copy", copy(f"bulk/f32/*f16/{deterministic}"), 1.5),
        Figure("f64 to 16 bits or fewer, rne and rup / copy", copy("bulk/f64/*"), 1.3),
        Figure("f32 to FP8, limited to AVX2 / copy", copy("avx2/*"), 3),
        Figure("f16 and bf16 to FP8 / copy", copy("bulk/*f16/f8*")),
        Figure("f32 to 16 bits or fewer, seeded src / copy", copy("bulk/f32/*/src")),
    ]
    for peer, name in (("f16c/f16", "bare F16C"), ("eigen/f16", "Eigen"), ("eigen/bf16", "Eigen")):
        to = peer.split("/")[1]
        figures.append(
            Figure(f"f32 to {to} / {name}", timings.ratio(f"bulk/f32/{to}/rne", peer), 1)
        )
    for to in ("f16", "bf16", "f8e4m3fn"):
        ratio = timings.ratio(f"scalar/{to}", f"cuda/{to}")
        figures.append(Figure(f"one scalar call to {to} / CUDA's host function", ratio, 1))
    print(f"Highway's target is {timings.target}.")
    return figures
