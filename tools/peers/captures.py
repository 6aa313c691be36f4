"""The corpus files that the capture programs write."""

import re
from pathlib import Path

from .manifest import Peer
from .subjects import run_capture
from .workspace import Workspace


def take_capture(workspace: Workspace, peer: Peer) -> tuple[Path, str]:
    """A fresh capture, and the corpus file that it belongs in."""
    workspace.build(peer)
    text = run_capture(workspace, peer, "pairs")
    keys = dict(re.findall(r"^# (\w+): (.*)$", text, re.MULTILINE))
    name = peer.capture.format(
        version=".".join(re.findall(r"\d+", keys["version"])[:2]),
        device="-".join(re.findall(r"\w+", keys["device"].lower())),
    )
    return workspace.corpus / name, text


def first_difference(kept: str, fresh: str) -> int | None:
    """The line number. The lines that name the machine's device and compiler may differ."""
    kept_lines, fresh_lines = (
        re.sub(r"(?m)^(# (?:device|compiler):).*$", r"\1", text).split("\n")
        for text in (kept, fresh)
    )
    for number, (old, new) in enumerate(zip(kept_lines, fresh_lines, strict=False), start=1):
        if old != new:
            return number
    return None if len(kept_lines) == len(fresh_lines) else min(len(kept_lines), len(fresh_lines))


def save_capture(workspace: Workspace, peer: Peer) -> bool:
    path, text = take_capture(workspace, peer)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    print(f"{peer.name}: wrote corpus/{path.relative_to(workspace.corpus)}")
    return True
