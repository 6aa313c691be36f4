"""Has each tool checked, and reads the reports."""

import json
import shutil
from collections.abc import Iterator
from typing import Any

from ..catalogue import Tool
from ..verdicts import Row, Verdict
from ..workspace import UnavailableError, Workspace, say


def _verdict(report: Any) -> Verdict:
    probes: dict[str, set[str]] = {}
    for tensor in report.get("tensors", []):
        if tensor["summary"]["mismatch"]:
            models = tensor.get("models") or [{"faults": []}]
            fault = " and ".join(models[0]["faults"]) or "mismatches"
            probes.setdefault(fault, set()).add(tensor["name"].partition(".")[0])
    remarks = [f"{fault} in {', '.join(sorted(names))}" for fault, names in probes.items()]
    remark = "; ".join(remarks + [error["message"] for error in report.get("errors", [])[:1]])
    summary = report.get("summary", {})
    return Verdict(report["result"], remark, summary.get("checked"), summary.get("unchecked"))


def rows_of(workspace: Workspace, tool: Tool) -> Iterator[Row]:
    folder = workspace.folder / "live" / tool.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        workspace.install_tool(tool)
    except UnavailableError as error:
        yield tool, "all", Verdict("skipped", str(error))
        return
    say(f"checking {tool.name}'s functions")
    try:
        workspace.run_worker(folder.parent / f"logs/{tool.name}.log", "live", tool.name, folder)
    except UnavailableError as error:
        yield tool, "all", Verdict("error", str(error))
    for path in sorted(folder.glob("*.json")):
        yield tool, path.stem, _verdict(json.loads(path.read_text()))
