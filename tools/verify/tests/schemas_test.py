"""Holds the JSON that we ship, and the JSON that verify writes, to docs/schemas."""

import json
import shutil

from scripting import ROOT, STORED, ScratchTest, main, report_of, skip, verify

try:
    from jsonschema import Draft202012Validator as Validator
except ImportError:
    skip("it needs Python's jsonschema")

FIRST = STORED / "1"
DOT = "schema,op,from,to,a,b,output\n2,dot,f16,f32,3c00 4000,3c00 4000,40a00000\n"
TENSORS = ROOT / "differential/tests/data"


def closed(node):
    """Users' files may have more keys than a schema lists, but ours may not."""
    if not isinstance(node, dict):
        return node
    copy = {key: closed(value) for key, value in node.items()}
    if copy.get("type") == "object" and "properties" in copy and "$ref" not in copy:
        copy.setdefault("additionalProperties", False)
    return copy


def faults_in(form, document):
    schema = json.loads((ROOT / f"docs/schemas/{form}.schema.json").read_text())
    Validator.check_schema(schema)
    errors = Validator(closed(schema)).iter_errors(document)
    return [f"{list(error.path)}: {error.message}"[:300] for error in errors]


class Schemas(ScratchTest):
    def assert_fit(self, form, documents):
        self.assertTrue(documents)
        for number, document in enumerate(documents):
            self.assertEqual(faults_in(form, document), [], f"{form} {number}")

    def test_files_that_we_keep(self):
        patterns = {
            "inputs": ["corpus/**/*.inputs.json", "**/stored/*/*.inputs.json"],
            "profile": ["corpus/profiles/*.json", "**/stored/*/*profile.json"],
            "report": ["**/stored/*/report.json", "**/stored/*/shard-*.json"],
            "diagnosis": ["**/stored/*/diagnosis.json"],
            "record": ["**/stored/**/*.provenance.json"],
        }
        for form, globs in patterns.items():
            for pattern in globs:
                paths = (ROOT if pattern.startswith("corpus") else ROOT / "tools").glob(pattern)
                self.assert_fit(form, [json.loads(path.read_text()) for path in paths])

    def test_reports(self):
        keys = "# producer: libhdf5\n# version: 2.2.0\n# from: f32\n# to: f16\n"
        stale = self.write("stale.csv", keys + "input,output\n3f801000,3c00\n")
        flags = self.write("f32_to_f16.txt", "00000001 0000 01\n")
        sweep = ["sweep", "--from", "f8e5m2", "--to", "f4e2m1fn"]
        commands = [
            [ROOT / "corpus/hip", stale, flags, "missing.csv", "--strict"],
            [FIRST / "pairs.csv", "--tolerance", "1"],
            [ROOT / "corpus/hip", "--ignore", "host-*"],
            [TENSORS],
            [
                TENSORS / "faults.safetensors",
                "--inputs",
                TENSORS / "conventions.inputs.safetensors",
            ],
            sweep,
            [self.write("dot.csv", DOT), "--accumulate", "f32"],
            [*sweep, "--round", "stochastic"],
            [self.write("runs.csv", "# schema: 2\n" + keys + "input,input_last,output\n0,9,0\n")],
            [*sweep, "--text-cmd", "tac", "--profile", "hip"],
            [*sweep, "--cmd", "false"],
            ["merge", FIRST / "shard-1.json"],
            ["add", FIRST / "dump.ddl", "--corpus", self.folder / "corpus"],
        ]
        reports = [report_of(*command) for command in commands]
        self.assert_fit("report", reports)
        schema = json.loads((ROOT / "docs/schemas/report.schema.json").read_text())
        shown = {key for report in reports for key, value in report.items() if value != []}
        self.assertEqual(shown, set(schema["properties"]))

    def test_diagnoses_and_the_profiles_that_they_save(self):
        profile = self.folder / "saved.json"
        commands = [
            [FIRST / "ties.csv", "--save-profile", profile],
            [FIRST / "pairs.csv"],
            [self.write("dot.csv", DOT), "--unit", "volta"],
            [self.write("both.csv", "from,to,input,output\nf32,f16,0,0\nf32,f16,0,7\n")],
            [TENSORS / "faults.safetensors"],
            ["missing.csv"],
        ]
        self.assert_fit("diagnosis", [report_of("diagnose", *command) for command in commands])
        self.assert_fit("profile", [json.loads(profile.read_text())])

    def test_records(self):
        verify("add", FIRST / "dump.ddl", "--printf", "%g", "--corpus", self.folder)
        paths = self.folder.rglob("*.provenance.json")
        self.assert_fit("record", [json.loads(path.read_text()) for path in paths])

    def test_the_schemas_and_verify_refuse_the_same_mistakes(self):
        by_profile = ("profile", "profile.json", ["pairs.csv", "--profile", "profile.json"])
        by_inputs = ("inputs", "dump.inputs.json", ["dump.ddl"])
        by_merge = ("report", "shard-1.json", ["merge", "shard-1.json", "shard-2.json"])
        mistakes = [
            (by_profile, '"unless"', '"unles"'),
            (by_profile, '"kind": "fault"', '"kind": "policy"'),
            (by_profile, '"ones"', '"twos"'),
            (by_profile, '"id": "mylib/flushes",', ""),
            (by_inputs, '"stored": ["3c"', '"input": [], "stored": ["3c"'),
            (by_inputs, '"be"', '"xe"'),
            (by_inputs, '"be"', "190"),
            (by_inputs, '"expected"', '"gpu"'),
            (by_merge, '"mismatch": 1', '"mismatch": -1'),
            (by_merge, '"shard_count": 2,', ""),
        ]
        for number, ((form, name, arguments), right, wrong) in enumerate(mistakes):
            with self.subTest(right=right, wrong=wrong):
                path = shutil.copytree(FIRST, self.folder / str(number)) / name
                path.write_text(path.read_text().replace(right, wrong, 1))
                self.assertNotEqual(faults_in(form, json.loads(path.read_text())), [])
                self.assertEqual(verify(*arguments, cwd=path.parent).returncode, 2)


if __name__ == "__main__":
    main()
