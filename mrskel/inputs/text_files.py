"""Reading text files into a `Text`."""

import codecs
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

from mrskel.inputs.text import Text

PathLike = str | os.PathLike[str]

_ERROR_POLICIES = ("strict", "replace", "ignore")
_HIDDEN_ON_WINDOWS = ("desktop.ini", "Thumbs.db")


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
    files = _list_files(source)
    return Text([_read_document(file, codec, errors) for file in files], map(str, files))


def _find_codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)  # Unlike a lookup, this refuses "hex" and other codecs not for text.
    except LookupError:
        raise ValueError(
            f"encoding={encoding!r} is not a text encoding. "
            "Common ones are: utf-8, cp1252, latin-1, utf-16."
        ) from None
    return codecs.lookup(encoding)


def _list_files(source: PathLike | Iterable[PathLike]) -> list[Path]:
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not given or "" in given:  # Path("") would mean everything under the current folder.
        raise ValueError("read_text needs a file or a folder, but its path or list is empty.")
    return [file for path in given for file in _files_at(Path(path).expanduser())]


def _files_at(path: Path) -> list[Path]:
    files = list(_visible_files(path)) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"The folder {path} has no files to read.")
    return files


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in _HIDDEN_ON_WINDOWS:
            continue
        if entry.is_dir():
            yield from _visible_files(folder / entry.name)
        elif entry.is_file():
            yield folder / entry.name


def _read_document(file: Path, codec: codecs.CodecInfo, errors: str) -> str:
    data = file.read_bytes()
    try:
        document = _decode(data, codec, errors)
    except UnicodeDecodeError as error:
        mark_length = len(data) - len(error.object)
        raise ValueError(
            f"{file} is not {error.encoding} text: see the byte at offset "
            f"{mark_length + error.start}. Name its encoding, such as encoding='cp1252' for "
            "Western text from Windows, or pass errors='replace' if only a few bytes are damaged."
        ) from None
    if "\0" in document:  # Valid in UTF-8, but the words around it would be junk.
        line = document.count("\n", 0, document.index("\0")) + 1
        raise ValueError(
            f"{file} holds NUL characters, the first on line {line}. Either it is not text, or it "
            "needs encoding='utf-16-le', 'utf-16-be' or 'utf-32', or they are strays to remove."
        )
    return document


def _decode(data: bytes, codec: codecs.CodecInfo, errors: str) -> str:
    if codec.name.startswith("utf-32"):  # webencodings would take its mark for UTF-16's.
        return data.decode(codec.name, errors).removeprefix("\ufeff")
    document: str
    document, _ = webencodings.decode(data, webencodings.Encoding(codec.name, codec), errors)
    return document
