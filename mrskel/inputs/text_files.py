"""Reading text files into a `Text`."""

import codecs
import math
import os
import stat
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from itertools import batched, repeat
from operator import attrgetter
from pathlib import Path

from mrskel.inputs.file_text import FileText, Pieces, TextFile
from mrskel.inputs.text import Text
from mrskel.native.small_files import read_small_files
from mrskel.runtime import usable_cores
from mrskel.runtime.sizes import default_heap

PathLike = str | os.PathLike[str]

_ERROR_POLICIES = ("strict", "replace", "ignore")
_HIDDEN_ON_WINDOWS = ("desktop.ini", "Thumbs.db")
_FILES_AT_ONCE, _MOST_READERS = 256, 4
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
    names, are_regular = _found(source)
    files = [TextFile(name, codec.name, errors) for name in _absolute(names)]
    documents = _Reading(names, are_regular).documents(files)
    if not are_regular:  # a pipe cannot be read again
        return Text((each[:] for each in documents), names)
    return FileText(files, names, documents or None)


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
    return _found(source)[0]


def _found(source: PathLike | Iterable[PathLike]) -> tuple[list[str], bool]:
    """The files' names, and whether all are regular files."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not given or "" in given:  # Path("") would mean everything under the current folder.
        raise ValueError("read_text needs a file or a folder, but its path or list is empty.")
    names, are_regular = [], True
    for path in (Path(each).expanduser() for each in given):
        mode = path.stat().st_mode
        names += _files_in(path) if stat.S_ISDIR(mode) else [str(path)]
        are_regular &= stat.S_ISDIR(mode) or stat.S_ISREG(mode)
    return names, are_regular


def _files_in(folder: Path) -> list[str]:
    if not (files := list(_visible_files(str(folder)))):
        raise ValueError(f"The folder {folder} has no files to read.")
    return files


def _visible_files(folder: str) -> Iterator[str]:
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if entry.name[0] == "." or entry.name in _HIDDEN_ON_WINDOWS:
            continue
        path = entry.name if folder == os.curdir else entry.path
        if entry.is_file():
            yield path
        elif entry.is_dir():
            yield from _visible_files(path)


class _Reading:
    """Checks and indexes every file. Keeps the documents too, unless memory is short."""

    def __init__(self, names: list[str], are_regular: bool) -> None:
        self.names, self.are_regular = names, are_regular
        self.room = default_heap() // 2 if are_regular else math.inf

    def documents(self, files: list[TextFile]) -> list[str | Pieces]:
        """All of them, or none."""
        held = []
        with closing(self._read_ahead([file.path for file in files])) as contents:
            for name, file, content in zip(self.names, files, contents, strict=True):
                try:
                    held.append(self._document(file, name, content))
                except UnicodeDecodeError as error:
                    raise _undecodable(file, name, error) from None
                if self.room < 0:
                    held.clear()
        return held

    def _read_ahead(self, paths: list[str]) -> Generator[bytes | None]:
        """Where files are many, the bytes of each small one."""
        if len(paths) < _FILES_AT_ONCE or not self.are_regular or os.name != "posix":
            yield from repeat(None, len(paths))
            return
        batches = batched(paths, _FILES_AT_ONCE, strict=False)
        with ThreadPoolExecutor(min(usable_cores(), _MOST_READERS)) as readers:
            for batch in readers.map(read_small_files, batches, buffersize=2 * _MOST_READERS):
                yield from batch

    def _document(self, file: TextFile, name: str, content: bytes | None) -> str | Pieces:
        if content is not None:
            whole = file.scan_whole(content)
        else:
            pieces = self._pieces(file, name)
            if len(pieces) > _FEW_PIECES:
                return Pieces(pieces)
            whole = "".join(pieces)  # as wide as the widest of them
            self.room += sum(map(str.__sizeof__, pieces)) if self.room >= 0 else 0
        self.room -= _without_nul(whole, file, name).__sizeof__()
        return whole

    def _pieces(self, file: TextFile, name: str) -> list[str]:
        if self._cannot_fit:
            self.room = -1
        pieces = []
        for piece in file.scan():
            self.room -= _without_nul(piece, file, name).__sizeof__()
            if self.room >= 0:
                pieces.append(piece)
        return pieces

    @cached_property
    def _cannot_fit(self) -> bool:
        """Not asked for files that were read ahead, for which it would be half of the work."""
        return self.are_regular and sum(map(os.path.getsize, self.names)) > default_heap() // 2


def _absolute(names: list[str]) -> Iterator[str]:
    return (name if os.path.isabs(name) else os.path.join(os.getcwd(), name) for name in names)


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
