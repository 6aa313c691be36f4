"""The command line of `tools/dev peers`."""

import argparse
import sys

from . import manifest
from .captures import save_capture
from .check import check_peer
from .conformance import write_arithmetic, write_table
from .errors import PeersError
from .manifest import Manifest, Peer
from .tally import Tally, for_each_peer
from .workspace import TOOLS, Workspace

SWEEPING_TASKS = ("check", "table", "arithmetic")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/dev peers",
        description="Installs and builds real converters under build/peers/. With a task, "
        "only the peers that are named are installed first, and missing ones are skipped.",
        allow_abbrev=False,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a peer; the default is all")
    tasks = parser.add_mutually_exclusive_group()
    for task, meaning in (
        ("list", "list the peers' names"),
        ("check", "sweep them with their profiles"),
        ("capture", "write the capture programs' files into corpus/"),
        ("table", "write the conversions in docs/conformance.md"),
        ("arithmetic", "write the arithmetic in docs/conformance.md"),
    ):
        tasks.add_argument(f"--{task}", dest="task", action="store_const", const=task, help=meaning)
    parser.add_argument(
        "--exhaustive",
        action="store_true",
        help="try all 2^32 inputs of every conversion from f32, and all pairs of 16-bit operands",
    )
    # tools/dev installs things, and asks with this what to install.
    parser.add_argument("--needs", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if arguments.exhaustive and arguments.task not in SWEEPING_TASKS:
        parser.error("--exhaustive goes with --check, --table or --arithmetic")
    if arguments.names and arguments.task in ("list", "table", "arithmetic"):
        parser.error(f"--{arguments.task} takes no NAME")
    return arguments


def _print_needs(arguments: argparse.Namespace, everything: Manifest, peers: list[Peer]) -> None:
    if arguments.names or arguments.task is None:
        for prefix in dict.fromkeys(peer.prefix for peer in peers if peer.prefix):
            contents = everything.prefixes[prefix]
            if isinstance(contents, str):
                print("need: script", contents)
            else:
                print("need: conda", prefix, *contents)
        for packages in dict.fromkeys(tuple(peer.debian) for peer in peers if peer.debian):
            print("need: debian", *packages)
    if arguments.task in SWEEPING_TASKS:
        print("need: verify")


def _run_task(arguments: argparse.Namespace, peers: list[Peer]) -> Tally:
    root = TOOLS.parent
    workspace = Workspace(root / "build/verify", root / "corpus", root / "build/peers")

    def build(peer: Peer) -> bool:
        workspace.build(peer)
        print(f"ready   {peer.name}", flush=True)
        return True

    def check(peer: Peer) -> bool:
        return check_peer(workspace, peer, exhaustive=arguments.exhaustive)

    if arguments.task in ("table", "arithmetic"):
        write = write_table if arguments.task == "table" else write_arithmetic
        return write(
            workspace, peers, root / "docs/conformance.md", exhaustive=arguments.exhaustive
        )
    if arguments.task == "capture":
        return for_each_peer(peers, lambda peer: save_capture(workspace, peer))
    return for_each_peer(peers, check if arguments.task == "check" else build)


def main() -> int:
    arguments = _parse_arguments()
    everything = manifest.load(TOOLS / "peers/peers.toml")
    peers = everything.choose(arguments.names)
    if arguments.task == "capture":
        for peer in peers if arguments.names else []:
            if not peer.capture:
                raise PeersError(f"{peer.name} has no capture program")
        peers = [peer for peer in peers if peer.capture]
    if arguments.needs:
        _print_needs(arguments, everything, peers)
        return 0
    if arguments.task == "list":
        print("\n".join(peer.name for peer in peers))
        return 0
    tally = _run_task(arguments, peers)
    print(tally)
    return tally.status()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PeersError as error:
        print(f"tools/dev: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
