"""Cut and damaged HDF5 files get a verdict or an error, and a large one needs little memory."""

import json
import random
import resource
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
    def replay(self, copies: list[bytes]) -> list[dict[str, Any]]:
        """The report of each copy, and then of a sound file after them."""
        source = self.folder / "source.h5"
        write_sample(source, INPUTS, "earliest")
        paths = [self.write(f"{index}.h5", content) for index, content in enumerate(copies)]
        write_sample(self.folder / "sound.h5", HALVES, "earliest")
        run = verify(*paths, self.folder / "sound.h5", "--inputs", source, "--json", timeout=900)
        self.assertIn(run.returncode, (0, 1, 2))
        self.assertNotIn("HDF5-DIAG", run.stderr)
        files: list[dict[str, Any]] = json.loads(run.stdout)["files"]
        self.assertEqual(len(files), len(copies) + 1)
        self.assertEqual(files.pop()["match"], 36)
        return files

    def test_each_cut_is_an_error(self) -> None:
        for version in ("earliest", "latest"):
            whole = write_sample(self.folder / "whole.h5", HALVES, version)
            sizes = range(0, len(whole), len(whole) // 50)
            for file in self.replay([whole[:size] for size in sizes]):
                self.assertTrue(file["errors"], file)

    def test_changed_bytes(self) -> None:
        chance = random.Random(1)
        for version in ("earliest", "latest"):
            whole = write_sample(self.folder / "whole.h5", HALVES, version)
            in_use = [at for at in range(len(whole)) if any(whole[max(at - 2, 0) : at + 1])]
            copies = []
            for at in chance.sample(in_use, 200):
                changed = whole[at] ^ chance.choice((1, 0x10, 0x80, 0xFF))
                copies.append(whole[:at] + bytes([changed]) + whole[at + 1 :])
            files = self.replay(copies)
            self.assertGreater(sum(bool(file["errors"]) for file in files), 50)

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
