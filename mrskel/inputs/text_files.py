"""Reading text files into a `Text`."""

import codecs
import math
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mrskel.inputs.file_text import FileText, Pieces, TextFile
from mrskel.inputs.text import Text
from mrskel.runtime.sizes import default_heap

PathLike = str | os.PathLike[str]

_ERROR_POLICIES = ("strict", "replace", "ignore")
_HIDDEN_ON_WINDOWS = ("desktop.ini", "Thumbs.db")
_FEW_PIECES = 16  # are joined at once, while they are in the cache


def read_text(
    source: PathLike | Iterable[PathLike], encoding: str | None = None, errors: str = "strict"
) -> Text:
    """Read a file, a folder, or a list of either. Each file is one document, named by its path.

    A folder gives its files and its subfolders' in order of name, leaving out hidden ones.
    `encoding` (UTF-8 by default) is for files that have no byte-order mark to state their own.
    Bytes that do not fit it raise `ValueError`, unless `errors` is "replace" or "ignore".

    >>> from mrskel import datasets
    >>> read_text(datasets.path("books/emma.txt")).documents[0][:4]
    'EMMA'
    >>> len(read_text(datasets.path("books")).documents)
    6
    """
    if errors not in _ERROR_POLICIES:
        raise ValueError(f"errors={errors!r} is not one of: {', '.join(_ERROR_POLICIES)}.")
    codec = _find_codec("utf-8" if encoding is None else encoding)
    return _as_text(list_files(source), codec.name, errors)


def _find_codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)  # Unlike a lookup, this refuses "hex" and other codecs not for text.
    except LookupError:
        raise ValueError(
            f"encoding={encoding!r} is not a text encoding. "
            "Common ones are: utf-8, cp1252, latin-1, utf-16."
        ) from None
    return codecs.lookup(encoding)


def list_files(source: PathLike | Iterable[PathLike]) -> list[str]:
    """The files that `read_text` would read."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not given or "" in given:  # Path("") would mean everything under the current folder.
        raise ValueError("read_text needs a file or a folder, but its path or list is empty.")
    return [file for path in given for file in _files_at(Path(path).expanduser())]


def _files_at(path: Path) -> list[str]:
    files = list(_visible_files(str(path))) if path.is_dir() else [str(path)]
    if not files:
        raise ValueError(f"The folder {path} has no files to read.")
    return files


def _visible_files(folder: str) -> Iterator[str]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in _HIDDEN_ON_WINDOWS:
            continue
        path = entry.name if folder == os.curdir else entry.path
        if entry.is_dir():
            yield from _visible_files(path)
        elif entry.is_file():
            yield path


def _as_text(names: list[str], encoding: str, errors: str) -> Text:
    """Check and index every file. Keep the documents too, unless memory is short."""
    sizes = list(map(_size_of, names))
    are_regular = None not in sizes  # a pipe cannot be read again
    room = default_heap() // 2 if are_regular else math.inf
    room = room if sum(filter(None, sizes)) <= room else -1
    files, held = [TextFile(_absolute(name), encoding, errors) for name in names], []
    for name, file, size in zip(names, files, sizes, strict=True):
        try:
            document, room = _scanned(file, size, name, room)
        except UnicodeDecodeError as error:
            raise _undecodable(file, name, error) from None
        held.append(document)
        if room < 0:
            held.clear()
    if not are_regular:
        return Text((each[:] for each in held), names)
    return FileText(files, names, held or None)


def _size_of(name: str) -> int | None:
    facts = os.stat(name)
    return facts.st_size if stat.S_ISREG(facts.st_mode) else None


def _scanned(file: TextFile, size: int | None, name: str, room: float) -> tuple[Any, float]:
    """The document, as far as there is room for it, and the room that is then left."""
    if size and (whole := file.scan_small(size)) is not None:
        return _without_nul(whole, file, name), room - whole.__sizeof__()
    pieces = []
    for piece in file.scan():
        room -= _without_nul(piece, file, name).__sizeof__()
        if room >= 0:
            pieces.append(piece)
    if len(pieces) > _FEW_PIECES:
        return Pieces(pieces), room
    whole = "".join(pieces)  # as wide as its widest piece
    return whole, room + sum(map(str.__sizeof__, pieces)) - whole.__sizeof__()


def _absolute(name: str) -> str:
    return name if os.path.isabs(name) else os.path.join(os.getcwd(), name)


def _without_nul(piece: str, file: TextFile, name: str) -> str:
    if "\0" in piece:  # Valid in UTF-8, but the words around it would be junk.
        raise ValueError(
            f"{name} holds NUL characters{_line_of_nul(file, piece)}. Either it is not text, "
            "or it needs encoding='utf-16-le', 'utf-16-be' or 'utf-32', or they are strays "
            "to remove."
        )
    return piece


def _line_of_nul(file: TextFile, last_piece: str) -> str:
    """Counted only now, since counting lines takes longer than reading them."""
    if not os.path.isfile(file.path):
        return ""
    end = len(file) - len(last_piece) + last_piece.index("\0")
    line = sum(piece.count("\n") for piece in file.pieces(0, end)) + 1
    return f", the first on line {line}"


def _undecodable(file: TextFile, name: str, error: UnicodeDecodeError) -> ValueError:
    offset = file.bytes_read - len(error.object) + error.start
    return ValueError(
        f"{name} is not {error.encoding} text: see the byte at offset "
        f"{offset}. Name its encoding, such as encoding='cp1252' for "
        "Western text from Windows, or pass errors='replace' if only a few bytes are damaged."
    )
