"""Sweeps a peer with its profile."""

import shlex

from .captures import first_difference, take_capture
from .manifest import Peer
from .subjects import Report, Subject, run_verify, subjects_of
from .workspace import Workspace


def dependences(report: Report) -> list[Report]:
    return [probe for probe in report.get("probes", []) if probe["result"] == "dependent"]


def _describe(report: Report) -> str:
    summary = report["summary"]
    parts = [f"{summary['checked']:,} checked"]
    parts += [f"{known['count']:,} {known['id']}" for known in report["deviations"]]
    parts += [f"{summary[key]:,} {key}" for key in ("unspecified", "mismatch") if summary[key]]
    parts += [f"depends on {probe['probe']}" for probe in dependences(report)]
    parts += [f"{entry['id']} is stale" for entry in report["stale"]]
    return ", ".join(parts)


def _print_line(peer: Peer, what: object, verdict: str, details: str) -> None:
    print(f"{verdict:<7} {peer.name}: {what}: {details}", flush=True)


def _check_subject(subject: Subject, *, exhaustive: bool) -> bool:
    arguments = subject.sweep_arguments(exhaustive=exhaustive)
    report = subject.run(arguments)
    has_passed: bool = report["result"] == "pass"
    unmodelled = subject.conversion.unmodelled
    is_as_expected = has_passed != bool(unmodelled)
    details = _describe(report)
    if unmodelled:
        details += f"; expected to fail, as {unmodelled}"
    verdict = "FAIL" if not is_as_expected else "faulty" if unmodelled else "pass"
    _print_line(subject.peer, subject.conversion, verdict, details)
    if not is_as_expected:
        python = subject.workspace.environment(subject.peer).get("PYTHON")
        setting = f"PYTHON={shlex.quote(python)} " if python and subject.peer.module else ""
        print(f"        {setting}{shlex.join([str(subject.workspace.verify), *arguments])}")
    return is_as_expected


def _check_capture(workspace: Workspace, peer: Peer) -> bool:
    """Replays a fresh capture, and compares it with the corpus's from the same version."""
    path, text = take_capture(workspace, peer)
    report = run_verify(workspace, peer, ["replay", "-"], text)
    has_passed: bool = report["result"] == "pass"
    _print_line(peer, "a fresh capture", "pass" if has_passed else "FAIL", _describe(report))
    name = f"corpus/{path.relative_to(workspace.corpus)}"
    if not path.exists():
        _print_line(peer, name, "skipped", "there is no such file to compare it with")
        return has_passed
    line = first_difference(path.read_text(), text)
    if line is None:
        _print_line(peer, name, "pass", "a fresh capture is the same")
    else:
        _print_line(peer, name, "FAIL", f"a fresh capture differs at line {line}")
    return has_passed and line is None


def check_peer(workspace: Workspace, peer: Peer, *, exhaustive: bool) -> bool:
    subjects = subjects_of(workspace, peer)
    results = [_check_capture(workspace, peer)] if peer.capture else []
    results += [_check_subject(subject, exhaustive=exhaustive) for subject in subjects]
    return all(results)
