"""What runs in the Python that has the tools and the halfulp package."""

# mypy: disable-error-code="import-not-found"

import importlib
import json
import traceback
from pathlib import Path

import halfulp

from .case import SOURCES


def check_tool(tool: str, folder: Path) -> None:
    """Leaves each check's report in the folder, as text and as JSON."""
    for case in importlib.import_module(f"{__package__}.{tool.replace('-', '_')}").CASES:
        for source in SOURCES:
            try:
                report = halfulp.check_quantizer(
                    case.quantise, source=source, array="torch", **case.claim
                )
                text, record = str(report), report.to_dict()
            except Exception as error:
                text = traceback.format_exc()
                record = {"result": "error", "errors": [{"message": repr(error)}]}
            (folder / f"{case.name} from {source}.txt").write_text(text)
            (folder / f"{case.name} from {source}.json").write_text(json.dumps(record))
