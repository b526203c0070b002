"""From the command line to the written answer, with every failure as one line."""

import os
import shutil
import sys
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from mrskel.command.applications import APPLICATIONS
from mrskel.command.arguments import UsageError, in_flags, parse, run_options
from mrskel.command.formats import FORMATS, printable
from mrskel.command.request import Request
from mrskel.inputs.text_files import list_files
lazy from mrskel.measure.atomic import write_atomically

_STANDARD_INPUT = "standard input"
_FAILED, _MISUSED, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141  # as a shell reports them


def run(arguments: Sequence[str]) -> int:
    """Do what `mrskel run` does with these arguments, and give its exit code."""
    with ExitStack() as cleanup:
        files = _Files(cleanup)
        try:
            _answer(parse(arguments), files)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except BrokenPipeError:
            return _PIPE_CLOSED
        except (ValueError, OSError, OverflowError, MemoryError) as error:
            _tell(files.reworded(_explained(error)))
            return _MISUSED if isinstance(error, UsageError) else _FAILED
    return 0


class _Files:
    """Standard input is copied to a file, which any reader and any worker can open."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.copy: Path | None = None

    def paths(self, given: list[str]) -> list[Path]:
        if "" in given:
            raise UsageError("a FILE has an empty name.")
        if "-" in given:
            self.copy = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()), "input")
            with self.copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        sources = [self.copy if self.copy and each == "-" else each for each in given]
        return list(map(Path, list_files(sources)))

    def name(self, path: Path) -> str:
        return _STANDARD_INPUT if path == self.copy else str(path)

    def reworded(self, message: str) -> str:
        return in_flags(message.replace(str(self.copy), _STANDARD_INPUT) if self.copy else message)


def _answer(flags: Namespace, files: _Files) -> None:
    options, paths = run_options(flags), files.paths(flags.files)
    if flags.output:
        _check_output(flags.output, paths, reads_standard_input=bool(files.copy))
    request = Request(paths, list(map(files.name, paths)), flags, options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        answer = APPLICATIONS[flags.app].answer(request)
    for message in dict.fromkeys(str(each.message) for each in caught):
        _tell(f"warning: {files.reworded(message)}")
    text = FORMATS[flags.format](answer)
    if flags.output:
        _save(text, flags.output, flags.format)
    else:
        _print(text, flags.format)


def _check_output(output: Path, inputs: list[Path], reads_standard_input: bool) -> None:
    """Before the run, which may be long."""
    if output.is_dir() or not output.parent.is_dir():
        raise UsageError(f"--output must name a file in a folder that exists, not {output}")
    if not output.is_file():
        return
    if not os.access(output, os.W_OK):
        raise UsageError(f"--output {output} is read-only.")
    sources, target = [path.stat() for path in inputs], output.stat()
    if reads_standard_input:
        sources.append(os.fstat(0))
    if any(os.path.samestat(source, target) for source in sources):
        raise UsageError(f"--output {output} is one of the input files. Choose another.")


def _save(text: str, path: Path, form: str) -> None:
    # Without the byte-order mark, Excel reads a file in the system's own encoding.
    content = text.encode("utf-8-sig" if form == "csv" else "utf-8")
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        path.write_bytes(content)
    else:
        write_atomically(path, content)


def _print(text: str, form: str) -> None:
    """People get their terminal's encoding, and programs UTF-8."""
    encoding = sys.stdout.encoding if form == "text" else "utf-8"
    left = memoryview(text.encode(encoding, "backslashreplace"))
    try:
        while left:  # an unbuffered stream may take only a part
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):  # or Python would try again as it exits, and complain
            sys.stdout.close()
        raise


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _tell(message: str) -> None:
    print(f"mrskel run: {printable(message)}", file=sys.stderr)
