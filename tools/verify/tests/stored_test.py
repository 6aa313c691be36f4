"""Each folder of stored/ holds one version of the stored forms. Its files are never edited."""

import json
import shutil

from scripting import STORED, ScratchTest, main, report_of, verify

FIRST = STORED / "1"
WORDING = {"message", "reason", "rule"}


def counts(match=0, known=0, unspecified=0, mismatch=0):
    verdicts = {"match": match, "known": known, "unspecified": unspecified, "mismatch": mismatch}
    return {"checked": sum(verdicts.values()), "unchecked": 0, **verdicts}


class FirstVersion(ScratchTest):
    def assert_keeps(self, now, frozen, place="$"):
        """Keys may be added and messages reworded, but nothing else may change."""
        if isinstance(frozen, dict):
            for key, value in frozen.items():
                self.assertIn(key, now, place)
                if key not in WORDING:
                    self.assert_keeps(now[key], value, f"{place}.{key}")
        elif isinstance(frozen, list):
            self.assertEqual(len(now), len(frozen), place)
            for index, value in enumerate(frozen):
                self.assert_keeps(now[index], value, f"{place}[{index}]")
        else:
            self.assertEqual(now, frozen, place)

    def test_pairs_and_profile(self):
        report = report_of("pairs.csv", "--profile", "profile.json", cwd=FIRST)
        self.assertEqual(report["summary"], counts(match=9, known=1, unspecified=1, mismatch=1))
        self.assert_keeps(report, json.loads((FIRST / "report.json").read_text()))

    def test_inputs(self):
        report = report_of(FIRST / "dump.ddl")
        self.assertEqual((report["summary"], report["weakly_checked"]), (counts(match=7), 0))
        report = report_of(FIRST / "table.ddl")
        self.assertEqual((report["summary"], report["weakly_checked"]), (counts(match=3), 1))

    def test_reports_of_shards(self):
        report = report_of("merge", FIRST / "shard-1.json", FIRST / "shard-2.json")
        self.assertEqual(report["summary"], counts(match=15, mismatch=1))
        self.assertEqual(report["coverage"], "exhaustive")
        self.assertEqual([each["input"] for each in report["failures"]], ["0x03"])

    def test_diagnosis(self):
        now = report_of("diagnose", "ties.csv", cwd=FIRST)
        frozen = json.loads((FIRST / "diagnosis.json").read_text())
        self.assertEqual(now["diagnosis"]["models"][0]["round"], "rna")
        # Which other models fit as well depends on the faults that are known.
        for document in (now["diagnosis"], frozen["diagnosis"]):
            del document["models"][1:], document["conversions"][0]["models"][1:]
        self.assert_keeps(now, frozen)

    def test_record(self):
        report = report_of(FIRST / "corpus")
        self.assertEqual((report["summary"], report["errors"]), (counts(match=2, known=1), []))

    def test_a_newer_version_is_refused_by_name(self):
        record = next((FIRST / "corpus").rglob("*.provenance.json")).relative_to(FIRST)
        cases = {
            "pairs.csv": ["pairs.csv"],
            "dump.inputs.json": ["dump.ddl"],
            "profile.json": ["pairs.csv", "--profile", "profile.json"],
            "shard-2.json": ["merge", "shard-1.json", "shard-2.json"],
            "report.json": ["report.json"],
            str(record): ["corpus"],
        }
        for number, (name, arguments) in enumerate(cases.items()):
            with self.subTest(name):
                copy = shutil.copytree(FIRST, self.folder / str(number))
                text = (copy / name).read_text().replace("# schema: 1", "# schema: 7")
                (copy / name).write_text(text.replace('"schema": 1', '"new": [], "schema": 7'))
                run = verify(*arguments, cwd=copy)
                self.assertEqual(run.returncode, 2)
                self.assertRegex(
                    run.stderr, rf"{name}:\d+: error: schema 7 is from a newer halfulp"
                )


class SecondVersion(ScratchTest):
    def test_runs_and_operations(self):
        for name, values in (("runs.csv", 2**32), ("fma.csv", 5), ("dot.csv", 5)):
            report = report_of(STORED / "2" / name, "--complete")
            self.assertEqual((report["result"], report["summary"]), ("pass", counts(match=values)))

    def test_profiles(self):
        cases = {
            "op": ("# from: f16\n# op: fma\na,b,c,output", "520b,00e9,2ff6,3000", "3002"),
            "exception": ("# from: f32\ninput,output", "3f800000,1234", "1235"),
        }
        for name, (head, known, other) in cases.items():
            text = f"# schema: 2\n# to: f16\n{head}\n{known}\n{known[:-4]}{other}\n"
            profile = STORED / "2" / f"{name}.profile.json"
            report = report_of("replay", "-", "--profile", profile, input=text)
            self.assertEqual(report["summary"], counts(known=1, mismatch=1), name)


if __name__ == "__main__":
    main()
