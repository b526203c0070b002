"""The `mrskel` command: its arguments, its help and its exit codes."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mrskel import lab

_LAB_DESCRIPTION = """\
Copy the notebooks to FOLDER, compile the engine, and open JupyterLab on the
first notebook. Notebooks that are already in FOLDER are left as they are;
delete one to get a fresh copy.

FOLDER comes first. Everything after it goes to JupyterLab, whose options
`jupyter lab --help` lists."""

_LAB_EXAMPLES = """\
examples:
  mrskel lab
  mrskel lab ~/parallel-course
  mrskel lab --no-browser --port 9999
  mrskel lab work --allow-root           (as root, in a container for example)"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code. `main(["lab", "work"])` is `mrskel lab work`."""
    ours, for_jupyter = _split_arguments(sys.argv[1:] if arguments is None else list(arguments))
    options = _parser().parse_args(ours)
    try:
        return _open_lab(options.folder, for_jupyter)
    except KeyboardInterrupt:
        return 130  # What a shell reports for an interrupted command.


def _split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Set JupyterLab's aside, since argparse would take the 9999 of `--port 9999` as the folder."""
    if "-h" in arguments or "--help" in arguments:
        return [*arguments[:1], "--help"], []
    has_folder = len(arguments) > 1 and not arguments[1].startswith("-")
    count = 2 if has_folder else 1
    return arguments[:count], arguments[count:]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mrskel", description="Algorithmic skeletons and MapReduce, for teaching."
    )
    parser.add_argument("--version", action="version", version=f"mrskel {version('mrskel')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    lab_command = commands.add_parser(
        "lab",
        help="open the notebooks in JupyterLab",
        usage="mrskel lab [FOLDER] [JUPYTERLAB OPTION ...]",
        description=_LAB_DESCRIPTION,
        epilog=_LAB_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    lab_command.add_argument(
        "folder",
        metavar="FOLDER",
        nargs="?",
        default="mrskel-lab",
        help="where your copies of the notebooks go (default: %(default)s)",
    )
    return parser


def _open_lab(folder_name: str, for_jupyter: Sequence[str]) -> int:
    folder = Path(folder_name).expanduser().absolute()
    try:
        copied = lab.copy_notebooks(folder)
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        print(f"mrskel lab: cannot put the notebooks in {folder}: {reason}", file=sys.stderr)
        return 1
    print(f"Your notebooks are in {folder} ({len(copied)} newly copied).")
    print("Compiling the engine. The first time takes longest...", end=" ", flush=True)
    lab.compile_engine()
    print("done.", flush=True)
    return lab.start_jupyter(folder, for_jupyter)
