"""Compiler errors that a person can read: their own line, the cause and a remedy."""

import dis
import linecache
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

import numba

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'(?:File "|Raised from |" at )([^"\n]+?)(?:", line | \()(\d+)')
_LIBRARIES = (Path(numba.__file__).parent, Path(__file__).parent)
_REMEDY = "Change that line, or remove @ms.jit to run the function as plain Python."
_WORD_OPERATIONS = "It has len, ==, <, startswith and endswith; for more, use str(word)."
_NO_TALLY = 'A mapper needs no tally of its own: emit(key, 1), and let reduce="sum" count.'

# What numba says, and what we say. The first that matches is used.
_CAUSES = (
    (
        r"Untyped global name '(\w+)'.*<class '(?:\w+\.)*(dict|Counter|defaultdict|Pattern)'",
        "`{0}` is a {1}. Compiled code can read numbers, strings, arrays and sequences of them.",
    ),
    (
        r"(?:Untyped global name|Unknown attribute) '(Counter|defaultdict)'",
        f"`{{0}}` is not available in compiled code. {_NO_TALLY}",
    ),
    (
        r"DictType\[undefined|Cannot infer the type.*DictType",
        f"This dict has no type yet. {_NO_TALLY}",
    ),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module 're'",
        "`re.{0}` is not available in compiled code. For words, use ms.words(text).",
    ),
    (
        r"FORMAT_WITH_SPEC|Unknown attribute 'format' of|"
        r">>> mod\((?:unicode_type|Literal\[str)",
        "Compiled code cannot format text. To see values, write print(a, b).",
    ),
    (
        r"opcode \(STORE_GLOBAL\)|>>> (?:static_)?setitem\(readonly |"
        r"Unknown attribute '(?:append|extend|add)' of type (?:Uni)?Tuple",
        "Compiled code cannot change a global, a tuple or a read-only array. "
        "Emit or return the value, or change a copy.",
    ),
    (
        r"Invalid use of getiter with parameters \(Function\(<function (\w+)",
        "`{0}` is a function. Call it: {0}(...).",
    ),
    (
        r"Unsupported array (?:dtype|type)|array\(float16|^float16$",
        "Compiled code cannot read this array. Convert a float16 or big-endian one with "
        ".astype(float), and a masked one with .filled(value).",
    ),
    (r"Untyped global name '(\w+)'", "`{0}` is not available in compiled code."),
    (r"NameError: name '(\w+)' is not defined", "`{0}` is not defined."),
    (
        r"Unknown attribute '(\w+)' of type text\b",
        "A chunk of text has no `{0}`. Use ms.words(text), ms.lines(text) or str(text).",
    ),
    (
        r"Unknown attribute '(\w+)' of type word\b",
        f"A word has no `{{0}}` in compiled code. {_WORD_OPERATIONS}",
    ),
    (
        r">>> ((?:static_)?getitem|contains|i?add|mul)\((?:.*, )?word\b",
        f"A word has no indexing, `in`, + or * in compiled code. {_WORD_OPERATIONS}",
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
        "Loop over ms.words(text) or ms.lines(text), not over the text itself. "
        "For its characters, loop over str(text).",
    ),
    (
        r"\([\w.]*WordSet\(",
        "A set of strings, or a long global list of them, answers only `in` here. "
        "For more, use a tuple, or pass the list as ms.Shared.",
    ),
    (r"Tuple '\w+' length must be", "This tuple is too long. Use a set, an array or ms.Shared."),
    (
        r">>> (?:words|lines)\((?:reflected )?list",
        "The input is a list, so each chunk is a list too. For documents, pass ms.Text(the_list).",
    ),
    (r"Invalid use of emit", "Call emit with two arguments: emit(key, value)."),
    (r"unsupported opcode \(IMPORT_NAME\)", "Move the import out of the function."),
    (
        r"use load_from_data_pointer",
        "A function cannot return ms.words(...) or ms.lines(...). Yield the items, or list them.",
    ),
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
    quotes = [
        f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'.rstrip()
        for file, line in places or [definition(function.__code__)]
    ]
    heading = f"Cannot compile {function.__name__}:"
    return CompileError("\n".join([heading, *quotes, _in_plain_words(cause)]))


def definition(code: CodeType) -> tuple[str, int]:
    """Where a function starts, after its decorators."""
    file, line = code.co_filename, code.co_firstlineno
    while code.co_name != "<lambda>" and linecache.getline(file, line).lstrip().startswith("@"):
        line += 1
    return file, line


@contextmanager
def explained(function: Callable[..., Any]) -> Iterator[None]:
    """Turn whatever the compiler raises for `function` into a `CompileError`."""
    try:
        yield
    except CompileError, MemoryError:
        raise
    except Exception as error:  # numba raises many kinds, and not only its own
        report = _COLOUR.sub("", str(error))
        cause = f"{_cause(report) or type(error).__name__}\n{_REMEDY}"
        places = _users_places(report) or _undefined_places(function.__code__, report)
        raise compile_error(function, cause, *places[:1]) from None


def _cause(report: str) -> str | None:
    for pattern, ours in _CAUSES:
        if found := re.search(pattern, report, re.MULTILINE):
            return ours.format(*found.groups())[:300]
    return None


def _in_plain_words(text: str) -> str:
    """`text`, with Python's names for numba's types."""
    text = re.sub(r"<iv=[^>]*>|reflected |\. Raised from .*| generator\(func=.*\)", "", text)
    return re.sub(r"Literal\[(\w+)\]\([^()]*\)", r"\1", text).replace("unicode_type", "str")


def _users_places(report: str) -> list[tuple[str, int]]:
    """The places that the report quotes, innermost first."""
    places = [(_in_full(file), int(line)) for file, line in _PLACE.findall(report)]
    return [place for place in places if linecache.getline(*place) and _is_users(place[0])]


def _undefined_places(code: CodeType, report: str) -> list[tuple[str, int]]:
    """numba does not say where it met a name that is not defined, or that a module lacks."""
    missing = re.findall(
        r"(?:name|has no attribute) '(\w+)'(?: is not defined|$)", report, re.MULTILINE
    )
    return [
        (code.co_filename, each.positions.lineno or 0)
        for each in dis.get_instructions(code)
        if each.positions and each.argval in missing
    ]


def _in_full(file: str) -> str:
    """numba makes paths relative, but a notebook's cells are known only by their full names."""
    return file if file.startswith("<") else os.path.normpath(Path.cwd() / file)


def _is_users(file: str) -> bool:
    return not any(Path(file).resolve().is_relative_to(each.resolve()) for each in _LIBRARIES)
