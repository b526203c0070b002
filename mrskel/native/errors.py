"""Compiler errors that a person can read: their own line, the cause and a remedy."""

import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "([^"]+)", line (\d+)')
_LIBRARIES = (Path(numba.__file__).parent, Path(__file__).parent)
_REMEDY = "Change that line, or remove @ms.jit to run the function as plain Python."

# What numba says, and what we say. The first that matches is used.
_CAUSES = (
    (r"Untyped global name '(\w+)'", "`{0}` is not available in compiled code."),
    (r"NameError: name '(\w+)' is not defined", "`{0}` is not defined."),
    (
        r"Unknown attribute '(\w+)' of type text\b",
        "A chunk of text has no `{0}`. Loop over ms.words(text) or ms.lines(text).",
    ),
    (
        r"Unknown attribute '(\w+)' of type word\b",
        "A word has no `{0}` in compiled code, only len, ==, <, startswith and endswith.",
    ),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        "`{1}.{0}` is not available in compiled code.",
    ),
    (r"Unknown attribute '(\w+)' of type (.+)", "A value of type {1} has no `{0}` here."),
    (
        r"Cannot unify (.+) and (.+) for '(\w+)",
        "`{2}` must keep one type, but is both {0} and {1}.",
    ),
    (
        r"Invalid use of getiter with parameters \(text\)",
        "Loop over ms.words(text) or ms.lines(text), not over the text itself.",
    ),
    (r"Invalid use of emit", "Call emit with two arguments: emit(key, value)."),
    (r"for signature:\s+>>> (.+)", "Compiled code cannot do {0}."),
    (r"^(?!Failed in )(\S.*)$", "{0}"),
)


class CompileError(TypeError):
    """A function marked `@ms.jit` cannot be compiled.

    >>> import mrskel as ms
    >>> ms.jit(lambda path: open(path))("notes.txt")
    Traceback (most recent call last):
    mrskel.CompileError: Cannot compile <lambda>...`open` is not available in compiled code...
    """

    __module__ = "mrskel"


def compile_error(function: Callable[..., Any], cause: str, *places: tuple[str, int]) -> Exception:
    """An error that quotes the lines at `places`, or else the function's first."""
    code = function.__code__
    quotes = [
        f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'.rstrip()
        for file, line in places or [(code.co_filename, code.co_firstlineno)]
    ]
    return CompileError("\n".join([f"Cannot compile {function.__name__}:", *quotes, cause]))


@contextmanager
def explained(function: Callable[..., Any]) -> Iterator[None]:
    """Turn whatever the compiler raises for `function` into a `CompileError`."""
    try:
        yield
    except (CompileError, MemoryError):
        raise
    except Exception as error:  # numba raises many kinds, and not only its own
        report = _COLOUR.sub("", str(error))
        cause = f"{_cause(report) or type(error).__name__}\n{_REMEDY}"
        raise compile_error(function, cause, *_users_places(report)[:1]) from None


def _cause(report: str) -> str | None:
    for pattern, ours in _CAUSES:
        if found := re.search(pattern, report, re.MULTILINE):
            return ours.format(*found.groups()).replace("unicode_type", "str")[:300]
    return None


def _users_places(report: str) -> list[tuple[str, int]]:
    """The places that the report quotes, innermost first."""
    places = [(Path(file), int(line)) for file, line in _PLACE.findall(report)]
    return [
        (str(file), line)
        for file, line in places
        if not any(file.resolve().is_relative_to(each.resolve()) for each in _LIBRARIES)
    ]
