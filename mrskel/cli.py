"""The `mrskel` command: its arguments, its help and its exit codes."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast
lazy from importlib.metadata import version

from mrskel.command import run
lazy from mrskel import lab, thesis
lazy from mrskel.thesis.catalogue import experiment_named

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

_FIGURES_DESCRIPTION = """\
Repeat the thesis's experiments on this machine, and test their claims. FOLDER
gets ID.png and ID.csv for each, and an index.html with all figures and
verdicts. Figures of earlier runs are kept, unless they are made again.

Other work on the machine disturbs the timings."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code. `main(["lab", "work"])` is `mrskel lab work`."""
    if arguments is None:
        # The process is ours. Searching numba's objects for garbage, now and again as Python
        # exits, would take a fifth of a short run.
        gc.freeze()
        atexit.register(gc.freeze)
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments[:1] == ["run"]:  # It has a parser of its own, whose errors are one line.
        return run(arguments[1:])
    options = _parse(arguments)
    try:
        return cast(int, options.command(options))
    except KeyboardInterrupt:
        return 130  # What a shell reports for an interrupted command.


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mrskel", description="Algorithmic skeletons and MapReduce, for teaching."
    )
    parser.add_argument("--version", action="version", version=f"mrskel {version('mrskel')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_lab(commands)
    commands.add_parser("run", help="run an application on your files")
    _add_figures(commands)
    if arguments[:1] == ["lab"]:
        ours, for_jupyter = _split_arguments(arguments)
        return parser.parse_args(ours, argparse.Namespace(for_jupyter=for_jupyter))
    if arguments and arguments[0] in commands.choices:  # Lets options stand between the others.
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Set JupyterLab's aside, since argparse would take the 9999 of `--port 9999` as the folder."""
    if "-h" in arguments or "--help" in arguments:
        return [*arguments[:1], "--help"], []
    has_folder = len(arguments) > 1 and not arguments[1].startswith("-")
    count = 2 if has_folder else 1
    return arguments[:count], arguments[count:]


def _add_lab(commands: Any) -> None:
    command = commands.add_parser(
        "lab",
        help="open the notebooks in JupyterLab",
        usage="mrskel lab [FOLDER] [JUPYTERLAB OPTION ...]",
        description=_LAB_DESCRIPTION,
        epilog=_LAB_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_argument(
        "folder",
        metavar="FOLDER",
        nargs="?",
        default="mrskel-lab",
        help="where your copies of the notebooks go (default: %(default)s)",
    )
    command.set_defaults(command=lambda options: _open_lab(options.folder, options.for_jupyter))


def _add_figures(commands: Any) -> None:
    listed = (f"  {id:11}{each.title}" for id, each in thesis.EXPERIMENTS.items())
    command = commands.add_parser(
        "figures",
        help="repeat the thesis's experiments",
        usage="mrskel figures FOLDER [--quick] [ID ...]",
        description=_FIGURES_DESCRIPTION,
        epilog="\n".join(["experiments:", *listed]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_argument("folder", metavar="FOLDER", help="where the figures go")
    command.add_argument(
        "ids", metavar="ID", nargs="*", default=[], help="the experiments to run (default: all)"
    )
    command.add_argument(
        "--quick", action="store_true", help="smaller inputs, fewer points and fewer rounds"
    )
    command.set_defaults(command=_write_figures)


def _open_lab(folder_name: str, for_jupyter: Sequence[str]) -> int:
    folder = Path(folder_name).expanduser().absolute()
    try:
        copied = lab.copy_notebooks(folder)
    except OSError as error:
        return _fail(f"mrskel lab: cannot put the notebooks in {folder}: {_reason(error)}")
    print(f"Your notebooks are in {folder} ({len(copied)} newly copied).")
    print("Compiling the engine. The first time takes longest...", end=" ", flush=True)
    lab.compile_engine()
    print("done.", flush=True)
    return lab.start_jupyter(folder, for_jupyter)


def _write_figures(options: argparse.Namespace) -> int:
    try:
        ids = [experiment_named(id).id for id in options.ids]
    except ValueError as error:
        return _fail(f"mrskel figures: {error}", code=2)
    try:
        index = thesis.write_figures(options.folder, ids, options.quick)
    except OSError as error:
        return _fail(f"mrskel figures: cannot write to {options.folder}: {_reason(error)}")
    except KeyboardInterrupt:
        return _fail(f"\nInterrupted. The finished figures are in {options.folder}.", code=130)
    print(f"Open {index.absolute()}")
    return 0


def _reason(error: OSError) -> str | None:
    return "it is not a folder" if isinstance(error, FileExistsError) else error.strerror


def _fail(message: str, code: int = 1) -> int:
    print(message, file=sys.stderr)
    return code
