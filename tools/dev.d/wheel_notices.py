"""Prints the licences of what the wheel holds: wheel_notices.py LIBRARIES BINARY...

LIBRARIES, which CMake writes, has each library's Debian and conda-forge names on a line. Whatever
else the binaries load is found with ldd.
"""

import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

# Every Linux has these, so auditwheel leaves them out.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def loaded_libraries(binaries: list[str]) -> set[Path]:
    paths = map(Path, re.findall(r"=> (/.*) \(0x", output_of("ldd", *binaries)))
    return {path for path in paths if not SYSTEM_LIBRARY.match(path.name)}


def debian_owner(library: Path) -> str:
    # dpkg knows a file under /lib or under /usr/lib, though they are one folder.
    path = str(library.resolve())
    owner = output_of("dpkg-query", "--search", path, path.removeprefix("/usr")).partition(":")[0]
    return owner or sys.exit(f"no package owns {library}, so its licence is not known")


def debian_licences(packages: set[str], libraries: set[Path]) -> dict[str, str]:
    # libaec is linked with Debian's static libhdf5, so ldd does not show it.
    names = packages | {"libaec-dev"} | set(map(debian_owner, libraries))
    texts = {name: Path("/usr/share/doc", name, "copyright").read_text() for name in names}
    for common in Path("/usr/share/common-licenses").iterdir():
        cited = re.compile(re.escape(str(common)) + r"(?![-\w])")
        if any(cited.search(texts[name]) for name in names):
            texts[str(common)] = common.read_text()
    return texts


def conda_licence(record: dict[str, Any]) -> str:
    files = sorted(Path(record["extracted_package_dir"], "info/licenses").rglob("*"))
    texts = [file.read_text(errors="replace") for file in files if file.is_file()]
    return "\n".join(texts) or sys.exit(f"conda's cache has no licence for {record['name']}")


def conda_licences(prefix: Path, packages: set[str], libraries: set[Path]) -> dict[str, str]:
    loaded = {library.resolve() for library in libraries}
    records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    return {
        record["name"]: conda_licence(record)
        for record in records
        if record["name"] in packages or any(prefix / file in loaded for file in record["files"])
    }


def nanobind_licences() -> dict[str, str]:
    files = {file.name: file for file in importlib.metadata.files("nanobind") or []}
    return {
        "nanobind": files["LICENSE"].read_text(),
        "robin-map": files["robin_map.h"].read_text().partition("*/")[0],
    }


def main(listing: str, *binaries: str) -> None:
    debian, conda = zip(*map(str.split, Path(listing).read_text().splitlines()), strict=True)
    libraries = loaded_libraries(list(binaries))
    prefix = Path(os.environ.get("CONDA_PREFIX", "/nonexistent")).resolve()
    if any(library.resolve().is_relative_to(prefix) for library in libraries):
        texts = conda_licences(prefix, set(conda), libraries)
    elif shutil.which("dpkg-query"):
        texts = debian_licences(set(debian), libraries)
    else:
        sys.exit("the libraries' licences are read from Debian or conda; use tools/environment.yml")
    print("This wheel holds code from these libraries, under these licences.")
    for name, text in sorted((texts | nanobind_licences()).items()):
        print(f"\n{'=' * 79}\n{name}\n{'=' * 79}\n\n{text.strip()}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"a licence for the wheel cannot be read: {error}")
