"""What the scripts that test verify share. Each is given verify's path as its first argument."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

VERIFY = str(Path(sys.argv[1]).resolve())
ROOT = Path(__file__).resolve().parents[3]
STORED = Path(__file__).resolve().parent / "stored"
SKIPPED = 77


def skip(reason):
    """Ends the script. Call it before any test, since unittest takes an exit in one as an error."""
    print(f"SKIPPED: {reason}")
    sys.exit(SKIPPED)


def verify(*arguments, **options):
    command = [VERIFY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def report_of(*arguments, **options):
    return json.loads(verify(*arguments, "--json", **options).stdout)


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


def main():
    unittest.main(argv=sys.argv[:1])
