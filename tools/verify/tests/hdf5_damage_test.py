"""Cut and damaged HDF5 files get a verdict or an error, and a large one needs little memory."""

import json
import random
import resource
import struct
from pathlib import Path
from typing import Any

from hdf5_files import HALVES, INPUTS, h5py, np, save
from scripting import ScratchTest, main, verify

MIB = 1 << 20


def write_sample(path: Path, values: Any, version: str) -> bytes:
    table = np.zeros(6, [("id", "i4"), ("v", values.dtype, (2,))])
    table["v"][:, 1] = values
    save(path, {"g/plain": values, "g@a": values, "table": table}, libver=version)
    with h5py.File(path, "a", libver=version) as file:
        file.create_dataset("gzip", data=values.reshape(2, 3), chunks=(1, 2), compression=4)
        file.create_dataset("sequences", (2,), h5py.vlen_dtype(values.dtype))[1] = values
    return path.read_bytes()


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (160 * MIB, 160 * MIB))


class Damage(ScratchTest):
    def replay(self, copies: list[bytes]) -> set[str]:
        """Returns the copies that have errors. A sound file after them must still be checked."""
        source = self.folder / "source.h5"
        write_sample(source, INPUTS, "earliest")
        paths = [self.write(f"{index}.h5", content) for index, content in enumerate(copies)]
        write_sample(self.folder / "sound.h5", HALVES, "earliest")
        run = verify(*paths, self.folder / "sound.h5", "--inputs", source, "--json", timeout=900)
        self.assertIn(run.returncode, (0, 1, 2))
        self.assertNotIn("HDF5-DIAG", run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(len(report["files"]), len(copies) + 1)
        self.assertEqual(report["files"][-1]["summary"]["match"], 36)
        return {
            str(path) for path in paths if f"{path}:" in run.stderr or f"{path} /" in run.stderr
        }

    def test_each_cut_is_an_error(self) -> None:
        for version in ("earliest", "latest"):
            whole = write_sample(self.folder / "whole.h5", HALVES, version)
            sizes = range(0, len(whole), len(whole) // 50)
            self.assertEqual(len(self.replay([whole[:size] for size in sizes])), len(sizes))

    def test_changed_bytes(self) -> None:
        chance = random.Random(1)
        for version in ("earliest", "latest"):
            whole = write_sample(self.folder / "whole.h5", HALVES, version)
            in_use = [at for at in range(len(whole)) if any(whole[max(at - 2, 0) : at + 1])]
            copies = []
            for at in chance.sample(in_use, 150):
                changed = whole[at] ^ chance.choice((1, 0x10, 0x80, 0xFF))
                copies.append(whole[:at] + bytes([changed]) + whole[at + 1 :])
            self.assertGreater(len(self.replay(copies)), 30)

    def test_heaps_that_make_libhdf5_hang_or_crash(self) -> None:
        whole = write_sample(self.folder / "whole.h5", HALVES, "earliest")
        first_object = whole.index(b"GCOL") + 16
        # Free space of no size, and a sequence that is far longer than its heap.
        for header in (bytes(16), struct.pack("<HHIQ", 1, 0, 0, 1 << 28)):
            self.write("a.h5", whole[:first_object] + header + whole[first_object + 16 :])
            run = verify("a.h5", cwd=self.folder, timeout=900)
            self.assertEqual(run.returncode, 2)
            self.assertRegex(run.stderr, r"^a.h5 /sequences: error: .*damaged")
            self.assertIn("30 values checked", run.stdout)

    def test_a_large_dataset_is_streamed(self) -> None:
        shape = (1 << 12, 1 << 13)
        for name, size in (("a.h5", "f2"), ("s.h5", "f8")):
            with h5py.File(self.folder / name, "w") as file:
                dataset = file.create_dataset("x", shape, size, chunks=(256, 512), compression=1)
                for row in range(0, shape[0], 256):
                    dataset[row : row + 256] = np.full((256, shape[1]), 1 + row / 4096, size)
                dataset[-1, -1] = int(size[1])
        run = verify("a.h5", "--inputs", "s.h5", cwd=self.folder, preexec_fn=cap_memory)
        self.assertIn("/x[4095,8191]: mismatch", run.stdout, run.stderr)
        self.assertIn(f"{2**25 - 1:,} match", run.stdout)


if __name__ == "__main__":
    main()
