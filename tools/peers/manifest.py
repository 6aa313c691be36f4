"""Reads peers.toml strictly: a misspelt key must not drop a conversion from the checks."""

import itertools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import PeersError


@dataclass(frozen=True)
class Conversion:
    """Or with another `op`, an operation whose operands are in `source`."""

    source: str
    target: str
    round: str = "rne"
    overflow: str = "nosat"
    op: str = "convert"
    function: str = ""
    symbol: str = ""
    python: str = ""
    filter: str = ""
    unmodelled: str = ""

    def variant(self) -> str:
        """What tells it from the peer's other conversions between the same formats."""
        words = (self.function, self.round, self.overflow)
        return ", ".join(word for word in words if word not in ("", "rne", "nosat"))

    def __str__(self) -> str:
        what = f"to {self.target}" if self.op == "convert" else self.op
        return f"{self.source} {what} {self.variant()}".strip()

    def operand_count(self) -> int:
        return {"convert": 1, "sqrt": 1, "fma": 3}.get(self.op, 2)


@dataclass(frozen=True)
class Peer:
    name: str
    title: str = ""
    producer: str = ""
    fast: list[str] = field(default_factory=list)
    debian: list[str] = field(default_factory=list)
    prefix: str = ""
    paths: list[str] = field(default_factory=list)
    machine: str = ""
    cpu: list[str] = field(default_factory=list)
    build: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    module: str = ""
    capture: str = ""
    conversions: list[Conversion] = field(default_factory=list)
    operations: list[Conversion] = field(default_factory=list)


@dataclass(frozen=True)
class Manifest:
    prefixes: dict[str, list[str] | str]
    peers: list[Peer]

    def choose(self, names: list[str]) -> list[Peer]:
        by_name = {peer.name: peer for peer in self.peers}
        for name in names:
            if name not in by_name:
                raise PeersError(f"there is no peer '{name}'; use one of {', '.join(by_name)}")
        return [by_name[name] for name in dict.fromkeys(names)] or self.peers


def _expand(group: dict[str, Any], spellings: dict[str, str]) -> list[Conversion]:
    """One conversion for each combination of the group's lists."""
    keys = ("from", "to", "round", "overflow", "op")
    rest = {"round": "rne", "overflow": "nosat", "op": "convert", "python": ""} | group
    axes = [rest.pop(key) for key in keys]
    templates = {"symbol": rest.pop("symbol", "{from}_to_{to}"), "python": rest.pop("python")}
    conversions = []
    for values in itertools.product(*([axis] if isinstance(axis, str) else axis for axis in axes)):
        spelt = [spellings.get(value, value) for value in values]
        words = dict(zip(keys, spelt, strict=True))
        routes = {key: template.format_map(words) for key, template in templates.items()}
        conversions.append(Conversion(*values, **(rest | routes)))
    return conversions


def _expand_operations(group: dict[str, Any], spellings: dict[str, str]) -> list[Conversion]:
    """Their results are in the format of their operands."""
    formats = [group["from"]] if isinstance(group["from"], str) else group["from"]
    defaults = {"op": group["op"], "symbol": "{from}_{op}"}
    return [
        operation
        for name in formats
        for operation in _expand(defaults | group | {"from": name, "to": name}, spellings)
    ]


def _read_peer(entry: dict[str, Any], prefixes: dict[str, list[str] | str]) -> Peer:
    spellings = entry.pop("spellings", {})
    for key, expand in (("conversions", _expand), ("operations", _expand_operations)):
        entry[key] = [each for group in entry.get(key, []) for each in expand(group, spellings)]
    peer = Peer(**entry)
    if peer.prefix and peer.prefix not in prefixes:
        raise ValueError(f"[prefixes] has no '{peer.prefix}'")
    if bool(peer.capture) == bool(peer.conversions):
        raise ValueError("it needs either conversions or a capture")
    return peer


def load(path: Path) -> Manifest:
    try:
        document = tomllib.loads(path.read_text())
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise PeersError(f"{path}: {error}") from error
    prefixes = document.get("prefixes", {})
    peers = []
    for number, entry in enumerate(document.get("peer", []), start=1):
        place = f"{path}: peer {entry.get('name', number)}"
        try:
            peers.append(_read_peer(entry, prefixes))
        except KeyError as error:
            raise PeersError(f"{place}: a conversion has no {error}") from error
        except (TypeError, ValueError) as error:
            raise PeersError(f"{place}: {error}") from error
    return Manifest(prefixes, peers)
