"""A line on standard error that says how far long work has come."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_QUIET_SECONDS = 1.5
_BAR_WIDTH = 30


def _is_watched() -> bool:
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    return is_terminal or type(sys.stderr).__module__.startswith("ipykernel")


class _Bar:
    def __init__(self, quiet_seconds: float) -> None:
        self.next_time = time.monotonic() + quiet_seconds
        self.width = 0

    def show(self, task: str, share: float) -> None:
        if time.monotonic() < self.next_time:
            return
        self.next_time = time.monotonic() + 0.2
        name = "".join(c if c.isprintable() else "?" for c in task[:24])
        share = min(share, 1)
        self._draw(f"{name} [{'#' * int(share * _BAR_WIDTH):{_BAR_WIDTH}}] {share:4.0%}")

    def erase(self) -> None:
        if self.width > 0:
            self._draw("")
            print(end="\r", file=sys.stderr, flush=True)

    def _draw(self, line: str) -> None:
        # Notebooks know no escape for clearing a line, so spaces cover the last one.
        self.width = max(self.width, len(line))
        print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Callable[[str, float], None] | None]:
    """By default it shows only on a terminal or in a notebook, and only once the work is long."""
    bar = _Bar(0 if wanted else _QUIET_SECONDS)
    try:
        yield bar.show if (_is_watched() if wanted is None else wanted) else None
    finally:
        bar.erase()
