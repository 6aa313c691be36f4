import ctypes
import ctypes.util
import platform
import subprocess
import sys

import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def verify():
    """Runs the package's own program."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "halfulp", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture
def hostile_environment():
    """Returns a context in which this thread rounds upward and flushes subnormals to zero."""
    if platform.machine() != "x86_64":
        pytest.skip("the layout of fenv_t is that of x86-64")
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    mxcsr = 7

    class Hostile:
        def __enter__(self):
            self.usual = (ctypes.c_uint32 * 8)()
            libm.fegetenv(self.usual)
            changed = (ctypes.c_uint32 * 8)(*self.usual)
            changed[mxcsr] |= 0xC040
            libm.fesetenv(changed)

        def __exit__(self, *_):
            left = (ctypes.c_uint32 * 8)()
            libm.fegetenv(left)
            libm.fesetenv(self.usual)
            assert left[mxcsr] & 0xE040 == 0xC040, "the caller's modes were not put back"

    return Hostile()
