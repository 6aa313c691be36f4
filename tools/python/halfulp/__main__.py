"""Runs the verify program that is in this package."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    program = os.path.join(os.path.dirname(__file__), "bin", "verify")
    # The interpreter of --python must see the packages that are installed beside halfulp.
    if not os.environ.get("PYTHON"):
        os.environ["PYTHON"] = sys.executable
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, ["verify", *sys.argv[1:]])
    except OSError as error:
        print(f"verify: error: cannot run {program}: {error.strerror}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
