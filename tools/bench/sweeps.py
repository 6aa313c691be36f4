"""What a sweep of 2^32 inputs costs."""

from pathlib import Path

from .figures import Cost, Figure, cost_of
from .kernels import Timings


def measure(build: Path) -> list[Figure]:
    def sweep(flags: str, *more: str | Path) -> Cost:
        return cost_of([build / "verify", "sweep", "--from", "f32", *flags.split(), *more], 2)

    bare = Timings(build, "f16c/sweep", 2).seconds.get("f16c/sweep")
    cases = ["f16", "bf16", "f8e4m3fn", "f4e2m1fn", "f8e8m0fnu", "tf32", "f16 --round rto"]
    costs = {case: sweep(f"--to {case}") for case in cases}
    figures = [
        Figure(f"sweep to {case} / bare F16C", [cost.cpu_seconds / bare] if bare else [], 2)
        for case, cost in costs.items()
    ]
    library = build / "tools/bench/libbench_library.so"
    hosted = sweep("--to f8e4m3fn --symbol f32_to_f8e4m3fn --lib", library)
    return [
        *figures,
        Figure("sweep, MB", [cost.megabytes for cost in costs.values()], 200),
        Figure(
            "--lib sweep / in process", [hosted.cpu_seconds / costs["f8e4m3fn"].cpu_seconds], 1.5
        ),
    ]
