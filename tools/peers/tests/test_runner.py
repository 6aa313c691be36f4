"""The runner, on a small peer of its own. HALFULP_VERIFY names the verify to use."""

import contextlib
import dataclasses
import io
import json
import os
import tempfile
import unittest
from pathlib import Path

from .. import manifest
from ..captures import first_difference
from ..check import check_peer
from ..conformance import write_arithmetic, write_table
from ..errors import PeersError
from ..manifest import Conversion, Peer
from ..tally import for_each_peer
from ..workspace import TOOLS, Workspace

NARROW = Conversion("f32", "bf16", symbol="f32_to_bf16")
WIDEN = Conversion("bf16", "f32", symbol="bf16_to_f32")
EXAMPLE = Peer(
    name="example",
    title="Example {version}",
    producer="example",
    build="adapter ../tests/example.cpp -O0",
    conversions=[NARROW, WIDEN],
)
ABSENT = dataclasses.replace(EXAMPLE, name="absent", prefix="absent")


class RunnerTest(unittest.TestCase):
    folder: Path
    workspace: Workspace

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(suffix=" o'dd")))
        (cls.folder / "profiles").mkdir()
        cls.workspace = Workspace(Path(os.environ["HALFULP_VERIFY"]), cls.folder, cls.folder)

    def setUp(self) -> None:
        (self.folder / "profiles/example.json").unlink(missing_ok=True)
        self.printed = io.StringIO()
        self.enterContext(contextlib.redirect_stdout(self.printed))
        self.enterContext(contextlib.redirect_stderr(self.printed))

    def check(self, *peers: Peer) -> int:
        tally = for_each_peer(
            list(peers), lambda peer: check_peer(self.workspace, peer, exhaustive=False)
        )
        return tally.status()

    def write_profile(self, first_version: str) -> None:
        entry = {
            "id": "example/truncates",
            "kind": "policy",
            "source": "example.cpp",
            "versions": {"from": first_version},
            "model": {"round": "rtz"},
        }
        (self.folder / "profiles/example.json").write_text(json.dumps({"entries": [entry]}))

    def test_a_deviation_fails_until_a_profile_of_its_version_predicts_it(self) -> None:
        self.write_profile(first_version="1.6")
        self.assertEqual(self.check(EXAMPLE), 1)
        self.assertIn("FAIL    example: f32 to bf16: ", self.printed.getvalue())
        self.assertIn("pass    example: bf16 to f32: 65,536 checked\n", self.printed.getvalue())
        self.write_profile(first_version="1.5")
        self.assertEqual(self.check(EXAMPLE), 0)
        self.assertIn(" example/truncates\n", self.printed.getvalue())

    def test_an_unmodelled_fault_must_still_show(self) -> None:
        for conversion, status in ((NARROW, 0), (WIDEN, 1)):
            marked = dataclasses.replace(conversion, unmodelled="it truncates")
            self.assertEqual(self.check(dataclasses.replace(EXAMPLE, conversions=[marked])), status)

    def test_a_missing_peer_is_skipped_and_alone_is_no_pass(self) -> None:
        self.assertEqual(self.check(ABSENT, dataclasses.replace(EXAMPLE, conversions=[WIDEN])), 0)
        self.assertEqual(self.check(ABSENT, dataclasses.replace(EXAMPLE, cpu=["no_such_flag"])), 2)
        self.assertIn("skipped absent: not installed: build/peers/absent", self.printed.getvalue())
        self.assertIn("skipped example: this CPU has no no_such_flag", self.printed.getvalue())

    def test_a_broken_build_or_symbol_is_an_error(self) -> None:
        self.assertEqual(self.check(Peer("broken", build="echo no compiler; false")), 2)
        self.assertIn("broken: the build failed:\nno compiler", self.printed.getvalue())
        misnamed = dataclasses.replace(WIDEN, symbol="nope")
        self.assertEqual(self.check(dataclasses.replace(EXAMPLE, conversions=[misnamed])), 2)
        self.assertRegex(self.printed.getvalue(), r"example: status \d from .*--symbol nope")

    def test_the_table_ignores_profiles_and_names_the_rule(self) -> None:
        self.write_profile(first_version="1")
        path = self.folder / "page.md"
        truncating = dataclasses.replace(NARROW, round="rtz")
        peer = dataclasses.replace(EXAMPLE, conversions=[NARROW, WIDEN, truncating])
        tally = write_table(self.workspace, [peer, ABSENT], path, exhaustive=False)
        self.assertEqual(tally.status(), 0, self.printed.getvalue())
        page = path.read_text()
        self.assertRegex(
            page,
            r"\| Example 1\.5 \| \*\*[^*]*rtz\*\*: `(\w{4})\w{4}` gives `\1`, not `\w{4}` "
            r"\| exact on all inputs \|",
        )
        self.assertRegex(page, r"\| Example 1\.5, rtz \| exact on [\d,]+ sampled \|")
        self.assertIn("| absent | not installed: build/peers/absent |", page)

        broken = Peer("broken", title="Broken", build="false")
        self.assertEqual(write_table(self.workspace, [broken], path, exhaustive=False).status(), 2)
        self.assertEqual(path.read_text(), page)

    def test_arithmetic_has_a_section_that_each_command_leaves_to_the_other(self) -> None:
        path = self.folder / "arithmetic.md"
        path.write_text("# Old\n\n## Arithmetic\n\nstale\n\n## Quantisers\n\nkept\n")
        add = Conversion("bf16", "bf16", op="add", symbol="bf16_add")
        peer = dataclasses.replace(EXAMPLE, conversions=[WIDEN], operations=[add])
        for write in (write_arithmetic, write_table):
            tally = write(self.workspace, [peer], path, exhaustive=False)
            self.assertEqual(tally.status(), 0, self.printed.getvalue())
        page = path.read_text()
        self.assertRegex(page, r"\| Example 1\.5 \| bf16 \| \*\*.*`\w{4} \w{4}` gives")
        self.assertRegex(page, r"(?s)## bf16.*## Arithmetic.*## Quantisers\n\nkept\n$")
        self.assertNotIn("stale", page)

    def test_captures_may_differ_only_in_the_machine(self) -> None:
        kept = "# device: one\n# origin: host\n00,00\n"
        self.assertIsNone(first_difference(kept, kept.replace("one", "another")))
        self.assertEqual(first_difference(kept, kept.replace("host", "device")), 2)
        self.assertEqual(first_difference(kept, kept.replace("00,00", "00,01")), 3)
        self.assertEqual(first_difference(kept, kept + "01,01\n"), 4)

    def test_the_manifest_expands_lists_and_spellings(self) -> None:
        shipped = manifest.load(TOOLS / "peers/peers.toml")
        f16c, ml_dtypes = shipped.choose(["f16c", "ml_dtypes"])
        self.assertEqual(
            [conversion.symbol for conversion in f16c.conversions],
            ["f32_to_f16_rne", "f32_to_f16_rtz", "f32_to_f16_rup", "f32_to_f16_rdn", "f16_to_f32"],
        )
        self.assertEqual(ml_dtypes.conversions[0].python, "x.astype(ml_dtypes.bfloat16)")
        self.assertEqual(
            ml_dtypes.operations[0].python,
            "a.view(ml_dtypes.bfloat16) + b.view(ml_dtypes.bfloat16)",
        )
        with self.assertRaisesRegex(PeersError, "there is no peer 'f16'; use one of .*f16c"):
            shipped.choose(["f16"])

    def test_a_bad_manifest_gets_its_place_and_cause(self) -> None:
        path = self.folder / "peers.toml"
        start = '[[peer]]\nname = "a"\n'
        for text, message in (
            (start + "[[peer.conversions]]\nfrom = 'f32'", "peer a: a conversion has no 'to'"),
            (start + "[[peer.conversion]]", "peer a: .*'conversion'"),
            (start + "prefix = 'b'", r"peer a: \[prefixes\] has no 'b'"),
            (start, "peer a: it needs either conversions or a capture"),
            (start + "what\n", "peers.toml: .*line 3"),
        ):
            path.write_text(text)
            with self.assertRaisesRegex(PeersError, message):
                manifest.load(path)
