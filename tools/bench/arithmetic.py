"""What a sweep of all 2^32 f16 sums or products costs, against a loop that only computes them."""

import subprocess
import tempfile
from pathlib import Path

from .figures import Figure, cost_of

SOURCE = r"""
#include <immintrin.h>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

static __m256 load(const std::uint16_t* x) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(x)));
}

extern "C" __attribute__((noipa)) void operate(const std::uint16_t* a, const std::uint16_t* b,
                                                  const void*, std::uint16_t* out, std::size_t n) {
  std::size_t i = 0;
  for (; i + 8 <= n; i += 8)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                     _mm256_cvtps_ph(load(a + i) OPERATOR load(b + i), 0));
  for (; i < n; ++i) out[i] = _cvtss_sh(_cvtsh_ss(a[i]) OPERATOR _cvtsh_ss(b[i]), 0);
}

int main() {
  constexpr unsigned block = 2048;
  alignas(64) static std::uint16_t a[block], b[1 << 16], out[block];
  for (unsigned i = 0; i < 1 << 16; ++i) b[i] = i;
  for (unsigned first = 0; first < 1 << 16; ++first) {
    for (std::uint16_t& each : a) each = first;
    for (unsigned start = 0; start < 1 << 16; start += block) {
      operate(a, b + start, nullptr, out, block);
      asm volatile("" : : "r"(out) : "memory");
    }
  }
}
"""


def ratio_for(build: Path, op: str, operator: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        loop, library = Path(folder, "loop"), Path(folder, "library.so")
        compiler = ["c++", "-O3", "-march=native", f"-DOPERATOR={operator}", "-xc++", "-"]
        for output in (["-o", str(loop)], ["-fPIC", "-shared", "-o", str(library)]):
            subprocess.run([*compiler, *output], input=SOURCE, text=True, check=True)
        flags = f"sweep --op {op} --from f16 --to f16 --complete --symbol operate --lib".split()
        sweep = cost_of([build / "verify", *flags, library], 2)
        return sweep.cpu_seconds / cost_of([loop], 2).cpu_seconds


def measure(build: Path) -> list[Figure]:
    has_f16c = "f16c" in Path("/proc/cpuinfo").read_text()
    return [
        Figure(
            f"--lib sweep of f16 {op} / bare F16C",
            [ratio_for(build, op, operator)] if has_f16c else [],
            4,
        )
        for op, operator in (("add", "+"), ("mul", "*"))
    ]
