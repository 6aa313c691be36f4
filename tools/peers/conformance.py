"""Writes the conformance page: what each peer does when no profile excuses it."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from .check import dependences
from .manifest import Peer
from .subjects import Report, Subject, subjects_of
from .tally import Tally, for_each_peer
from .workspace import Workspace

COLUMNS = ("From f32", "From f64", "To f32", "To f16")
OPERATIONS = ("add", "sub", "mul", "div", "sqrt", "fma")

INTRODUCTION = """\
# Conformance

This page compares real converters with the exact result. `{command}` writes it, by
sweeping each installed [peer](peers.md) with no profile and diagnosing any difference.
{places}

A conversion is `rne` and `nosat` unless its row says otherwise. Converters with the same results
share a row. In the cells:

- "Sampled" means that only the [edges](sweeps.md#coverage) were tried.
- † marks a different answer to an [unspecified case](semantics.md#zero-sign-and-nan).
- A bold name is a [fault](diagnosis.md#faults) or a [key](#keys), followed by a witness in hex. The
  result after "not" is what the converter would give without that one deviation.
- **Order matters** means that one input gave two results in different batches.
- **No rule fits** means that no model explains it. A remark in brackets is not from `verify`.
- "Depends on" names a [probe](sweeps.md#probes) that [changed the results](#dependences).
"""

ARITHMETIC = """\
`{command}` writes this table. Results are in the format of the operands.
"All inputs" is every combination of operands, and "sampled" is the
[directed ones](sweeps.md#arithmetic). An empty cell was not run.{not_run}

"""


@dataclass
class Page:
    """Sections by narrow format, then rows by library, then cells by column."""

    sections: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    dependences: dict[tuple[str, str], str] = field(default_factory=dict)
    devices: set[str] = field(default_factory=set)


def _place_of(subject: Subject) -> tuple[str, str] | None:
    """The section and the column, if the page has them for this conversion."""
    source, target = subject.conversion.source, subject.conversion.target
    if subject.conversion.op != "convert":
        return None
    if source in ("f32", "f64"):
        return target, f"From {source}"
    return (source, f"To {target}") if f"To {target}" in COLUMNS else None


def _library_of(subject: Subject) -> str:
    return subject.peer.title.format(version=subject.provenance["version"])


def _bits(report: Report, *keys: str) -> list[str]:
    return [f"`{report[key].replace('0x', '')}`" for key in keys]


def _witness_text(witness: Report) -> str:
    given, observed, expected = _bits(witness, "input", "observed", "expected")
    return f"{given} gives {observed}, not {expected}"


def _diagnosed_lines(subject: Subject, sweep: Report, page: Page) -> list[str]:
    diagnosis = subject.run(["diagnose", *subject.arguments()])["diagnosis"]
    if conflict := diagnosis["conversions"][0].get("conflict"):
        given, first, second = _bits(conflict, "input", "first", "second")
        return [f"**order matters**: {given} gives {first} or {second}, by what comes before it"]
    models = diagnosis["models"]
    if diagnosis["explained"] < diagnosis["of"] or not models or not models[0]["causes"]:
        note = subject.conversion.unmodelled
        line = f"**no rule fits**: {_witness_text(sweep['failures'][0])}"
        return [line, f"({note})"] if note else [line]
    lines = []
    for cause in models[0]["causes"]:
        if "=" in cause["name"]:  # The manual already defines the faults.
            page.keys[cause["name"]] = cause["rule"]
        if "witness" in cause:
            lines.append(f"**{cause['name']}**: {_witness_text(cause['witness'])}")
        else:
            lines.append(f"**{cause['name']}**")
    return lines


def _cell(subject: Subject, page: Page, *, exhaustive: bool) -> str:
    is_fast = subject.conversion.op == "convert" and subject.conversion.target in subject.peer.fast
    arguments = subject.sweep_arguments(exhaustive=exhaustive or is_fast)
    sweep = subject.run([*arguments, "--profile", "none"])
    summary = sweep["summary"]
    if summary["mismatch"]:
        lines = _diagnosed_lines(subject, sweep, page)
    else:
        is_whole = sweep["coverage"] == "exhaustive"
        extent = "all inputs" if is_whole else f"{summary['checked']:,} sampled"
        lines = [f"exact on {extent}{' †' if summary['unspecified'] else ''}"]
    if dependences(sweep):
        lines.append(f"depends on {', '.join(probe['probe'] for probe in dependences(sweep))}")
    for probe in dependences(sweep):
        witness = f"{subject.conversion}: {probe['witness']}"
        page.dependences.setdefault((_library_of(subject), probe["probe"]), witness)
    return "<br>".join(lines)


def _table(heading: str, columns: list[str], rows: list[list[str]], preface: str = "") -> str:
    lines = [
        "| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in [columns, *rows]
    ]
    lines.insert(1, "|---" * len(columns) + "|")
    return f"\n## {heading}\n\n{preface}" + "\n".join(lines) + "\n"


def _merged(rows: list[list[str]]) -> list[list[str]]:
    """Joins the rows that differ only in their first cell."""
    names: dict[tuple[str, ...], list[str]] = {}
    for name, *cells in rows:
        names.setdefault(tuple(cells), []).append(name)
    return [["<br>".join(each), *cells] for cells, each in names.items()]


def _text_of(page: Page, tally: Tally, *, exhaustive: bool) -> str:
    places = "All of it ran on a CPU."
    if page.devices:
        places = f"GPU code ran on {' and '.join(sorted(page.devices))}."
    command = "tools/dev peers --table" + (" --exhaustive" if exhaustive else "")
    text = INTRODUCTION.format(command=command, places=places)
    for name, rows in page.sections.items():
        columns = [column for column in COLUMNS if any(column in row for row in rows.values())]
        cells = [[library, *(row.get(c, "") for c in columns)] for library, row in rows.items()]
        text += _table(name, ["Library", *columns], _merged(cells))
    text += _table("Keys", ["Key", "Means"], [list(key) for key in sorted(page.keys.items())])
    found = [[*key, witness] for key, witness in page.dependences.items()]
    text += _table("Dependences", ["Library", "On", "For example"], _merged(found))
    if tally.skipped:
        text += _table("Not run", ["Peer", "Because"], [[p.name, why] for p, why in tally.skipped])
    return text


def _parts_of(path: Path) -> tuple[str, str, str]:
    """The conversions, the arithmetic and the quantisers. Each comes from its own command."""
    rest, *quantisers = (path.read_text() if path.exists() else "").partition("\n## Quantisers")
    conversions, *arithmetic = rest.partition("\n## Arithmetic")
    return conversions, "".join(arithmetic), "".join(quantisers)


def write_table(workspace: Workspace, peers: list[Peer], path: Path, *, exhaustive: bool) -> Tally:
    """After an error the old page is kept, since the new one would silently lack rows."""
    page = Page()

    def add_peer(peer: Peer) -> bool:
        for subject in subjects_of(workspace, peer):
            if place := _place_of(subject):
                print(f"tools/dev: {peer.name}: {subject.conversion}", file=sys.stderr)
                row = ", ".join(filter(None, (_library_of(subject), subject.conversion.variant())))
                cells = page.sections.setdefault(place[0], {}).setdefault(row, {})
                cells[place[1]] = _cell(subject, page, exhaustive=exhaustive)
            if subject.provenance["origin"] == "device":
                page.devices.add(subject.provenance["device"])
        return True

    tally = for_each_peer([peer for peer in peers if peer.title], add_peer)
    if tally.status() == 0:
        _, arithmetic, quantisers = _parts_of(path)
        path.write_text(_text_of(page, tally, exhaustive=exhaustive) + arithmetic + quantisers)
    return tally


def write_arithmetic(
    workspace: Workspace, peers: list[Peer], path: Path, *, exhaustive: bool
) -> Tally:
    """Replaces that section alone, and only if there was no error."""
    rows: dict[str, dict[str, dict[str, str]]] = {}  # By format, then library, then operation.

    def add_peer(peer: Peer) -> bool:
        for subject in subjects_of(workspace, peer):
            operation = subject.conversion
            if operation.op != "convert":
                print(f"tools/dev: {peer.name}: {operation}", file=sys.stderr)
                cell = _cell(subject, Page(), exhaustive=exhaustive)
                label = f"{operation.variant()}: " if operation.variant() else ""
                cells = rows.setdefault(operation.source, {}).setdefault(_library_of(subject), {})
                cells[operation.op] = "<br>".join(
                    filter(None, (cells.get(operation.op), label + cell))
                )
        return True

    tally = for_each_peer([peer for peer in peers if peer.title and peer.operations], add_peer)
    if tally.status() == 0:
        table = [
            [library, name, *(cells.get(op, "") for op in OPERATIONS)]
            for name, libraries in rows.items()
            for library, cells in libraries.items()
        ]
        preface = ARITHMETIC.format(
            command="tools/dev peers --arithmetic" + (" --exhaustive" if exhaustive else ""),
            not_run="".join(f"\nNot run: {peer.name} ({why})." for peer, why in tally.skipped),
        )
        section = _table("Arithmetic", ["Library", "Format", *OPERATIONS], _merged(table), preface)
        conversions, _, quantisers = _parts_of(path)
        path.write_text(conversions + section + quantisers)
    return tally
