"""Does one task for many peers, going on past those that fail or are missing."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from .errors import PeersError, UnavailableError
from .manifest import Peer


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    errors: int = 0
    skipped: list[tuple[Peer, str]] = field(default_factory=list)

    def status(self) -> int:
        """As for verify, it is no pass if nothing was done."""
        if self.errors or self.passed + self.failed == 0:
            return 2
        return 1 if self.failed else 0

    def __str__(self) -> str:
        return (
            f"peers: {self.passed} ok, {self.failed} failed, {self.errors} in error, "
            f"{len(self.skipped)} skipped"
        )


def for_each_peer(peers: list[Peer], task: Callable[[Peer], bool]) -> Tally:
    tally = Tally()
    for peer in peers:
        try:
            if task(peer):
                tally.passed += 1
            else:
                tally.failed += 1
        except UnavailableError as reason:
            print(f"skipped {peer.name}: {reason}", flush=True)
            tally.skipped.append((peer, str(reason)))
        except PeersError as error:
            print(f"tools/dev: {peer.name}: {error}", file=sys.stderr)
            tally.errors += 1
    return tally
