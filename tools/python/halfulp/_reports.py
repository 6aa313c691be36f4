"""What checks and diagnoses return. The core writes every form of them."""

import html
import json
from typing import Any

from . import _core


class Report:
    """The outcome of a check. It is true only if the check passed."""

    def __init__(self, outcome: _core.Report) -> None:
        self._outcome = outcome

    @property
    def passed(self) -> bool:
        """Whether verify would exit with 0. It is false if nothing was checked."""
        return self._outcome.has_passed

    @property
    def summary(self) -> dict[str, int]:
        """How many values were a match, known, unspecified, a mismatch or unchecked."""
        summary: dict[str, int] = self.to_dict()["summary"]
        return summary

    def to_dict(self) -> dict[str, Any]:
        """What verify prints with --json."""
        document: dict[str, Any] = json.loads(self._outcome.json())
        return document

    def to_text(self, *, verbose: bool = False) -> str:
        """With `verbose`, it has every tensor, and every mismatch that was kept."""
        return self._outcome.text(verbose).rstrip("\n")

    def to_html(self) -> str:
        """One page that needs no other file."""
        return self._outcome.html()

    def to_junit(self) -> str:
        return self._outcome.junit()

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<halfulp.Report {self._outcome.verdict()}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's style out of the notebook's.
        page = self.to_html().replace("&", "&amp;").replace('"', "&quot;")
        style = f"width: 100%; height: {20 if self.passed else 45}em; border: 0; resize: vertical"
        return f'<iframe title="halfulp report" sandbox style="{style}" srcdoc="{page}"></iframe>'


class Diagnosis:
    """The rules and faults that explain what a converter, a quantiser or a file gave."""

    def __init__(self, outcome: _core.Diagnosis) -> None:
        self._outcome = outcome

    @property
    def explained(self) -> bool:
        """Whether every value is explained, with or without faults. That is no verdict."""
        return self._outcome.is_explained

    def to_dict(self) -> dict[str, Any]:
        """What verify diagnose prints with --json."""
        document: dict[str, Any] = json.loads(self._outcome.json())
        return document

    def to_text(self, *, verbose: bool = False) -> str:
        """With `verbose`, it has every conversion, model and region."""
        return self._outcome.text(verbose).rstrip("\n")

    def to_profile(self) -> str:
        """The JSON of a profile, under which these causes are known deviations."""
        return self._outcome.profile()

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.to_text())}</pre>"
