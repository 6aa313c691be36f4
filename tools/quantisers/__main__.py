"""The command line of `tools/dev quantisers`."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from . import verdicts
from .catalogue import LIVE_TOOLS, PREFIXES, TOOLS, Tool
from .fixtures import write_fixtures
from .live import rows as live
from .outputs import Model, downloaded_model, local_model, tiny_model
from .workspace import ROOT, UnavailableError, Workspace, say

DEFAULT_MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2"]
FIXTURES = "differential/tests/tensors/real"


def _parse_arguments() -> argparse.Namespace:
    names = [tool.name for tool in TOOLS]
    parser = argparse.ArgumentParser(
        prog="tools/dev quantisers",
        description="Installs real quantisers under build/quantisers/, quantises a pretrained "
        "model with each, and checks the results. A second run only checks them again.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "tools", nargs="*", metavar="TOOL", help=f"{', '.join(names)}; the default is all"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        help="a folder, or a name on the Hugging Face Hub; the default is "
        + ", or else ".join(DEFAULT_MODELS),
    )
    source.add_argument(
        "--fixtures",
        action="store_true",
        help=f"quantise a tiny random model with every tool, and replace {FIXTURES}/",
    )
    source.add_argument(
        "--live",
        action="store_true",
        help="point halfulp.check_quantizer at the functions of "
        + ", ".join(tool.name for tool in LIVE_TOOLS),
    )
    parser.add_argument(
        "--verify",
        metavar="PROGRAM",
        default=os.environ.get("VERIFY"),
        help="check with this; the default is $VERIFY, or else build/verify, which is built",
    )
    # tools/dev installs things, and asks with this what to install.
    parser.add_argument("--needs", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if arguments.live:
        names = [tool.name for tool in LIVE_TOOLS]
    for name in arguments.tools:
        if name not in names:
            parser.error(f"no tool is named {name}; choose from {', '.join(names)}")
    if arguments.fixtures and arguments.tools:
        parser.error("--fixtures takes no TOOL")
    if arguments.verify and not shutil.which(arguments.verify):
        parser.error(f"{arguments.verify} is not a program")
    name = arguments.model
    if name is not None and not Path(name).is_dir() and name[:1] in ("", ".", "/"):
        parser.error(f"--model: there is no folder '{name}'")
    return arguments


def _print_needs(arguments: argparse.Namespace, tools: list[Tool]) -> None:
    if not (arguments.verify or arguments.fixtures or arguments.live):
        print("need: verify")
    for prefix in dict.fromkeys(prefix for tool in tools for prefix in tool.prefixes):
        print("need: conda", prefix, *PREFIXES[prefix])
    if arguments.live:
        print("need: package")


def _replace_fixtures(workspace: Workspace) -> None:
    """If any tool fails the old ones are kept, since the new ones would silently lack it."""
    model = tiny_model(workspace)
    for tool in TOOLS:
        for scheme, cause in model.quantise(tool).items():
            raise UnavailableError(f"{tool.output_name(scheme)}: {cause}")
    write_fixtures(model, ROOT / FIXTURES)
    say(f"wrote {FIXTURES}")


def _open_model(workspace: Workspace, name: str | None) -> Model:
    if name and Path(name).is_dir():
        return local_model(workspace, Path(name))
    return downloaded_model(workspace, [name] if name else DEFAULT_MODELS)


def _conclude(title: str, rows: list[verdicts.Row], folder: Path) -> int:
    summary, status = verdicts.tally(rows)
    print(f"{verdicts.table(rows)}\n\n{title}: {summary}.")
    say(f"the outputs, logs and reports are in {folder}")
    return status


def main() -> int:
    arguments = _parse_arguments()
    offered = LIVE_TOOLS if arguments.live else TOOLS
    tools = [tool for tool in offered if tool.name in arguments.tools or not arguments.tools]
    workspace = Workspace(ROOT / "build/quantisers")
    if arguments.needs:
        _print_needs(arguments, tools)
        return 0
    if arguments.fixtures:
        _replace_fixtures(workspace)
        return 0
    if arguments.live:
        rows = [row for tool in tools for row in live.rows_of(workspace, tool)]
        return _conclude("Live", rows, workspace.folder / "live")
    verify = arguments.verify or str(ROOT / "build/verify")
    model = _open_model(workspace, arguments.model)
    rows = [row for tool in tools for row in verdicts.rows_of(verify, model, tool)]
    return _conclude(model.title, rows, model.folder)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UnavailableError as error:
        say(str(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
