"""The output of real quantisers gets the status and the fault that is known of it.

With the argument `outside`, the index is that of HALFULP_EXTRA_DATA's checkpoints.
"""

import csv
import json
import os
import sys
import unittest
from pathlib import Path

from scripting import ROOT, main, skip, verify

FOLDER = ROOT / "differential/tests/tensors/real"
if "outside" in sys.argv:
    if not os.environ.get("HALFULP_EXTRA_DATA"):
        skip("HALFULP_EXTRA_DATA is not set")
    FOLDER = Path(os.environ["HALFULP_EXTRA_DATA"], "checkpoints")

# Our own index lists no verdicts. This tool divides the planted row of zeros by zero.
FAULTY = {"torchao-fp8-row --inputs original": {"status": "1", "fault": "zero-scale"}}


class Index(unittest.TestCase):
    def test_each_row(self):
        with open(FOLDER / "INDEX.tsv") as index:
            rows = list(csv.DictReader(index, delimiter="\t"))
        self.assertGreater(len(rows), 20)
        for listed in rows:
            row = {"status": "0", "fault": ""} | listed | FAULTY.get(listed["arguments"], {})
            arguments = row["arguments"].split()
            with self.subTest(row["arguments"]):
                run = verify("replay", *arguments, cwd=FOLDER)
                self.assertIn(str(run.returncode), row["status"].split("|"), run.stdout[-2000:])
                if row["fault"]:
                    found = verify("diagnose", *arguments, "--json", cwd=FOLDER)
                    self.assertIn(json.dumps(row["fault"]), found.stdout)


main()
