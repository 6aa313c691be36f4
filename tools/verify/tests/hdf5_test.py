"""HDF5 files, written by the real library. Expected codes are literals, or come from numpy."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hdf5_files import F16, HALVES, INPUTS, ONE_WRONG, float_type, h5py, np, put_codes, save
from scripting import ScratchTest, main, verify


class Hdf5Test(ScratchTest):
    def save(self, name: str, objects: dict[str, Any], **options: Any) -> Path:
        return save(self.folder / name, objects, **options)

    def create(self, name: str, **options: Any) -> Any:
        return h5py.File(self.folder / name, "w", **options)

    def expect(self, arguments: str, status: int, *texts: str, **options: Any) -> None:
        run = verify(*arguments.split(), cwd=self.folder, **options)
        printed = run.stdout + run.stderr
        self.assertEqual(run.returncode, status, printed)
        self.assertNotIn("HDF5-DIAG", printed)
        for text in texts:
            self.assertIn(text, printed)

    def pair(self, stored: dict[str, Any], source: dict[str, Any], status: int, *texts: str) -> None:
        self.save("a.h5", stored)
        self.save("s.h5", source)
        self.expect("a.h5 --inputs s.h5 --complete", status, *texts)


class Storage(Hdf5Test):
    def test_each_layout_and_byte_order(self) -> None:
        values = np.random.default_rng(1).normal(size=(7, 33, 19)).astype("f4")
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        layouts: dict[str, dict[str, Any]] = {
            "plain": {},
            "compact": {"dcpl": compact},
            "columns": {"chunks": (7, 33, 1)},
            "gzip": {"chunks": (3, 5, 4), "compression": 4, "shuffle": True, "fletcher32": True},
            "szip": {"chunks": (4, 8, 8), "compression": "szip"},
        }
        with self.create("a.h5") as stored, self.create("s.h5", libver="latest") as source:
            for name, layout in layouts.items():
                for order, other in ("<>", "><"):
                    halves = values.astype(order + "f2")
                    halves[6, 31, 17] *= -1
                    stored.create_dataset(name + order, data=halves, **layout)
                    source.create_dataset(
                        name + order, data=values.astype(other + "f4"), chunks=(2, 33, 3)
                    )
        places = [f"a.h5 /{name}{order}[6,31,17]" for name in layouts for order in "<>"]
        run = verify("a.h5", "--inputs", "s.h5", "--json", cwd=self.folder)
        report = json.loads(run.stdout)
        self.assertEqual(sorted(each["location"] for each in report["failures"]), sorted(places))
        self.assertEqual(report["summary"]["match"], 10 * (values.size - 1))

    def test_attributes_and_odd_spaces(self) -> None:
        def objects(values: Any) -> dict[str, Any]:
            odd = {"one": values[5], "none": values[:0], "null": h5py.Empty(values.dtype)}
            owned = {f"{owner}@a": values for owner in ("/", "/g", "/g/d", "/n")}
            others = {"g/d": values, "g/a": values[:2], "n": [1, 2], "text": "nan"}
            return others | odd | owned | {f"/g@{name}": each for name, each in odd.items()}

        self.pair(objects(HALVES), objects(INPUTS), 0, "34 match")
        self.pair(objects(ONE_WRONG), objects(INPUTS), 1, "7 mismatch", "/@a[5]:", "/g@one:")

    def test_the_format_comes_from_the_fields(self) -> None:
        cases = {
            "bf16": (float_type(8, 7, 2), "u2", [0x3FC0, 0xBF80]),
            "f8e5m2": (float_type(5, 2, 1), "u1", [0x3E, 0xBC]),
            "f8e4m3fn": (float_type(4, 3, 1), "u1", [0x3C, 0xB8]),
            "f6e3m2fn": (float_type(3, 2, 1), "u1", [0x0E, 0x2C]),
            "f6e2m3fn": (float_type(2, 3, 1), "u1", [0x0C, 0x28]),
            "f4e2m1fn": (float_type(2, 1, 1), "u1", [0x03, 0x0A]),
            "tf32": (float_type(8, 10, 4), "u4", [0x1FE00, 0x5FC00]),
            "f16": (float_type(5, 10, 4, offset=8), "u4", [0x3E0000, 0xBC0000]),
            "custom:e=4,m=3,bias=9": (float_type(4, 3, 1, bias=9), "u1", [0x4C, 0xC8]),
        }
        self.save("s.h5", {"x": np.array([1.5, -1], "f4")})
        for name, (stored_type, size, codes) in cases.items():
            with self.subTest(name):
                with self.create("a.h5") as file:
                    put_codes(file, "x", stored_type, np.array(codes, size))
                self.expect("a.h5 --inputs s.h5 --complete --strict", 0, "2 match")
                self.expect("diagnose a.h5 --inputs s.h5 --verbose", 0, name)

    def test_padding_must_be_as_declared(self) -> None:
        with self.create("a.h5") as file:
            put_codes(file, "x", float_type(2, 1, 1), np.array([0x02, 0x12], "u1"))
        self.expect("a.h5", 1, "/x[1]", "padding bits", "1 mismatch")

    def test_floats_inside_other_types(self) -> None:
        def objects(values: Any) -> dict[str, Any]:
            real = values.dtype
            inner = [("x", real), ("v", real, (2, 2))]
            table = np.zeros(2, [("id", "i4"), ("p", inner), ("name", h5py.string_dtype())])
            table["name"] = "text"
            table["p"]["x"] = values[:2]
            table["p"]["v"] = values[2:].reshape(2, 2)
            return {"table": table, "complex": values.view([("r", real), ("i", real)])}

        self.pair(objects(HALVES), objects(INPUTS), 0, "16 match")
        wrong = ("/table.p.v[1,3]:", "/complex.i[2]:", "3 mismatch")
        self.pair(objects(ONE_WRONG), objects(INPUTS), 1, *wrong)

    def test_sequences(self) -> None:
        def write(name: str, values: Any) -> None:
            with self.create(name) as file:
                dataset = file.create_dataset("v", (4,), h5py.vlen_dtype(values.dtype))
                for index, part in enumerate((values[:2], values[:0], values[2:5], values[5:])):
                    dataset[index] = part

        write("s.h5", INPUTS)
        write("a.h5", ONE_WRONG)
        self.expect("a.h5 --inputs s.h5", 1, "/v[5]:", "5 match")
        write("a.h5", HALVES[:5])
        self.expect("a.h5 --inputs s.h5", 2, "it shows 5 values, but its inputs (s.h5) have 6")

    def test_what_cannot_be_read_is_counted(self) -> None:
        other = self.save("other.h5", {"x": HALVES})
        (self.folder / "raw").write_bytes(F16.tobytes())
        mapping = h5py.VirtualLayout((6,), "f2")
        mapping[:] = h5py.VirtualSource(str(other), "x", (6,))
        with self.create("a.h5") as file:
            file["good"] = HALVES
            file["wide"] = INPUTS.astype(np.longdouble)
            file["link"] = h5py.ExternalLink(str(other), "/x")
            file.create_virtual_dataset("virtual", mapping)
            file.create_dataset("outside", (6,), "f2", external=[(self.folder / "raw", 0, 12)])
            file.create_dataset("lzf", data=HALVES, compression="lzf")
        causes = ("virtual dataset", "external storage", "filter 32000 (lzf)", "more than 64 bits")
        self.expect("a.h5", 0, *causes, "24 values unchecked", "1 object left out", "'/link'")
        self.expect("a.h5 --strict", 1)
        self.save("b.h5", dict.fromkeys(("good", "link", "virtual", "outside", "lzf"), HALVES))
        self.expect("b.h5 --inputs a.h5", 0, "6 match", "24 values unchecked", "cannot be read")

    def test_unwritten_elements_hold_the_fill_value(self) -> None:
        self.save("s.h5", {"x": np.array([1, 1, 3, 3, 3, 5], "f4")})
        with self.create("a.h5") as file:
            file.create_dataset("x", (6,), "f2", chunks=(2,), fillvalue=3)[:2] = 1
        self.expect("a.h5 --inputs s.h5", 1, "/x[5]:", "5 match")

    def test_elements_without_a_fill_value_are_unchecked(self) -> None:
        self.save("s.h5", {"x": np.array([1, 1, 0, 0], "f4")})
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        creation.set_chunk((2,))
        creation.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
        with self.create("a.h5") as file:
            space = h5py.h5s.create_simple((4,))
            h5py.h5d.create(file.id, b"x", h5py.h5t.py_create("f2"), space, creation)
            file["x"][:2] = 1
        self.expect("a.h5 --inputs s.h5", 0, "2 match", "2 values unchecked")

    def test_a_huge_dataset_is_read_only_where_it_was_written(self) -> None:
        for name, values in (("a.h5", ONE_WRONG), ("s.h5", INPUTS)):
            with self.create(name) as file:
                dataset = file.create_dataset("x", (1 << 20, 1 << 20), values.dtype, chunks=(2, 8))
                dataset[999_999, 80:86] = values
                file.create_dataset("y", (1 << 40,), values.dtype)
        left = f"{2**41 - 16:,} values unchecked"
        self.expect("a.h5 --inputs s.h5", 1, "/x[999999,85]:", "15 match", left, timeout=60)
        with self.create("a.h5") as file:
            file.create_dataset("x", (1 << 30, 1 << 30), "f2", chunks=(2, 8))
        self.expect("a.h5", 2, "a.h5 /x", "the limit of 2^48 elements")

    def test_content_decides(self) -> None:
        stored = self.save("a.npy", {"x": ONE_WRONG}, userblock_size=1024)
        with stored.open("r+b") as file:
            file.write(b"# from: f32\ninput,output\n")
        self.save("s.bin", {"x": INPUTS}, userblock_size=512)
        self.write("a.gz", gzip.compress(stored.read_bytes()))
        self.expect("a.npy --inputs s.bin", 1, "5 match")
        self.expect("a.gz --inputs s.bin", 1, "5 match")
        with stored.open("rb") as file:
            self.expect("- --inputs s.bin:/x", 1, "5 match", stdin=file)


class Pairing(Hdf5Test):
    def test_each_object_counts_once_whatever_its_names(self) -> None:
        with self.create("a.h5") as file:
            file["g/x"] = HALVES
            file["g/y"] = HALVES
            file["second"] = file["g/x"]
            file["g/root"] = file["/"]
            file["soft"] = h5py.SoftLink("/g/y")
            file["loop"] = h5py.SoftLink("/loop")
        self.save("s.h5", {"second": INPUTS, "soft": INPUTS})
        self.expect("a.h5 --inputs s.h5 --complete", 0, "12 match")
        source = {"x": INPUTS, "y": h5py.SoftLink("/x")}
        self.pair({"x": HALVES, "y": ONE_WRONG}, source, 1, "11 match")

    def test_disagreements(self) -> None:
        x = {"x": INPUTS}
        self.pair({"x": HALVES[:5]}, x, 2, "a.h5 /x", "has 5 values, but its inputs (s.h5) have 6")
        self.pair({"x": HALVES.reshape(2, 3)}, {"x": INPUTS.reshape(3, 2)}, 2, "shape is [2,3]")
        self.pair({"x": HALVES.reshape(2, 3)}, x, 0, "6 match")
        self.pair({"x": HALVES, "y": HALVES}, x, 1, "6 values weakly checked")
        self.pair({"x": HALVES}, x | {"y": INPUTS}, 1, "1 set of inputs unused")
        self.expect("a.h5 --inputs s.h5 --complete --ignore /y", 0)
        self.pair({"z": HALVES}, x, 2, "'/z' has no inputs, while those of '/x'")
        self.pair({"x": [1, 2]}, x, 2, "nothing was checked")
        self.expect("s.h5 --inputs s.h5", 2, "cannot be its own inputs")
        self.expect("s.h5 --inputs none.h5:/x", 2, "none.h5: error: cannot open it")

    def test_integers_may_be_inputs(self) -> None:
        self.pair({"x": HALVES[:2]}, {"x": np.array([1, -2], ">i2")}, 0, "2 match")

    def test_one_source_of_all(self) -> None:
        objects = {"a": HALVES, "b": ONE_WRONG, "in": INPUTS, "a@same": HALVES, "a@gain": 2.0}
        self.save("a.h5", objects)
        self.expect("a.h5 --inputs a.h5:/in", 1, "/b[5]:", "18 match", "1 value weakly checked")
        self.expect("a.h5 --inputs a.h5:/out", 2, "a.h5 /out", "no dataset")
        self.save("s.h5", {"short": INPUTS[:2]})
        self.expect("a.h5 --inputs s.h5:/short", 2, "its inputs (s.h5) have 2")

    def test_an_inputs_file(self) -> None:
        nans = np.array([0x7E00, 0xFD01], "u2").view("f2")
        self.save("a.h5", {"x": HALVES, "y": nans, "z": nans})
        written = {"from": "f32", "input": [f"{bits:08x}" for bits in INPUTS.view("u4")]}
        for last, status, count in (("fd01", 0, "10 match"), ("fd02", 1, "1 mismatch")):
            objects = {"/x": written, "/y": {"stored": ["7e00", last]}}
            self.write("a.inputs.json", json.dumps({"version": "2.2.0", "objects": objects}))
            self.expect("a.h5", status, count, "2 values weakly checked")

    def test_a_dump_takes_the_same_inputs(self) -> None:
        if not shutil.which("h5dump"):
            self.skipTest("it needs h5dump")
        self.save("a.h5", {"x": ONE_WRONG, "x@a": HALVES})
        self.save("s.h5", {"x": INPUTS, "x@a": INPUTS})
        for name, options in (("a.ddl", []), ("part.ddl", ["-d", "/x[3;;3;]"])):
            dump = subprocess.check_output(["h5dump", *options, "a.h5"], cwd=self.folder)
            self.write(name, dump)
        self.expect("a.ddl --to f16 --inputs s.h5", 1, "/x[5]:", "11 match")
        self.expect("a.ddl --to f16 --inputs s.h5:/x", 1, "/x[5]:", "11 match")
        self.expect("part.ddl --to f16 --inputs s.h5", 1, "/x[5]:", "8 match")
        self.expect("a.ddl --to f16 --inputs a.h5 --complete", 0, "12 match")

    def test_one_version_must_explain_the_file(self) -> None:
        ties_away = {"x": np.array([2050], "f2")}
        self.pair(ties_away, {"x": np.array([2049], "f4")}, 0, "1 known", "which libhdf5 wrote it")
        self.expect("a.h5 --inputs s.h5 --strict", 1)
        self.expect("a.h5 --inputs s.h5 --profile none", 1, "1 mismatch")
        self.expect("add a.h5 --inputs s.h5 --corpus c --provenance version=1.10", 1, "1 mismatch")
        mixed = {"x": np.array([2050, np.inf], "f2")}
        self.pair(mixed, {"x": np.array([2049, 65505], "f4")}, 1, "none gives both")

    def test_a_right_code_that_libhdf5_takes_for_infinity_is_known(self) -> None:
        self.save("s.h5", {"x": np.array([256, 288, 1], "f4")})
        with self.create("a.h5") as file:
            put_codes(file, "x", float_type(4, 3, 1), np.array([0x78, 0x79, 0x38], "u1"))
        self.expect("a.h5 --inputs s.h5", 0, "2 match, 1 known", "ieee-top-exponent")
        self.expect("a.h5 --inputs s.h5 --profile none --strict", 0, "3 match")

    def test_folders(self) -> None:
        self.save("a.h5", {"x": HALVES})
        self.save("a.inputs.h5", {"x": INPUTS})
        self.expect(". --complete", 0, "6 match")
        self.save("b.h5", {"x": ONE_WRONG})
        self.expect(".", 0, "b.h5: note: skipped", "1 file passed over")
        self.expect(". --inputs a.inputs.h5", 1, "11 match")
        self.expect(". --complete --ignore b.h5", 0)
        self.save("c.inputs.h5", {"x": INPUTS})
        self.expect(".", 0, "1 set of inputs unused")

    def test_add_keeps_the_inputs(self) -> None:
        for index, inputs in enumerate(("", "--inputs s.h5", "--inputs s.h5:/x")):
            self.save("a.h5", {"y" if ":" in inputs else "x": HALVES})
            source = self.save("s.h5" if inputs else "a.inputs.h5", {"x": INPUTS})
            self.expect(f"add a.h5 {inputs} --corpus c{index}", 0, f"c{index}/libhdf5/a-")
            source.unlink()
            self.expect(f"c{index} --complete", 0, "6 match")

    def test_a_report_does_not_replace_the_inputs(self) -> None:
        self.save("a.h5", {"x": HALVES})
        source = self.save("s.h5", {"x": INPUTS})
        before = source.read_bytes()
        self.expect("a.h5 --inputs s.h5:/x --junit s.h5", 2)
        self.assertEqual(source.read_bytes(), before)


class Damage(Hdf5Test):
    def test_a_cut_file_is_an_error_and_the_rest_are_checked(self) -> None:
        whole = self.save("b.h5", {"x": HALVES}).read_bytes()
        source = self.save("b.inputs.h5", {"x": INPUTS})
        shutil.copy(source, self.folder / "a.inputs.h5")
        for size in (0, 5, 50, 1000):
            self.write("a.h5", whole[:size])
            self.expect(".", 2, "a.h5: error:", "6 match")
        self.expect("a.h5", 2, "it is cut short")
        self.expect("b.h5 --inputs a.h5", 2, "a.h5: error: it is cut short")

    def test_a_damaged_chunk_is_named_and_the_other_objects_are_checked(self) -> None:
        with self.create("a.h5") as file:
            chunk = file.create_dataset("x", data=HALVES, compression=4).id.get_chunk_info(0)
            file["y"] = HALVES
        content = bytearray((self.folder / "a.h5").read_bytes())
        content[chunk.byte_offset + 5] ^= 0xFF
        self.write("a.h5", bytes(content))
        self.expect("a.h5", 2, "a.h5 /x: error:", "damaged", "6 match")
        self.expect("a.h5 --ignore /x", 0)


class OutsideData(Hdf5Test):
    def test_files_that_libhdf5_2_wrote(self) -> None:
        if "HALFULP_EXTRA_DATA" not in os.environ:
            self.skipTest("HALFULP_EXTRA_DATA is not set")
        (self.folder / "data").symlink_to(os.environ["HALFULP_EXTRA_DATA"])
        for inputs in ("data/h5/source.h5", "data/h5/source.h5:/bf16"):
            counts = "8,400 values checked in 1 file: 6,709 match, 1,691 known"
            self.expect(f"data/h5/narrow.h5 --inputs {inputs} --complete", 0, counts)
            self.expect(f"data/h5/wrong.h5 --inputs {inputs}", 1, "unspecified, 1 mismatch")
        self.expect("data/h5dump/complex.h5", 0)


if __name__ == "__main__":
    main()
