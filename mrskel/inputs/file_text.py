"""Text that is in files, any stretch of which any process can read again.

    bytes       |    64 KiB    |    64 KiB    |  rest |
    bookmarks   0              1              2       3

A bookmark says how many characters came before it, where the decoder stood, and the checksum
so far. So a stretch is read from the nearest bookmarks, and is known to be as it first was.
"""

import codecs
import sys
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from mrskel.inputs.text import Text

BLOCK = 2**16

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE_MARKS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"}
_ORDER = "le" if sys.byteorder == "little" else "be"
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{_ORDER}", "utf-32": f"utf-32-{_ORDER}"}


class Bookmark(NamedTuple):
    character: int
    byte: int
    checksum: int
    decoder_state: tuple[bytes, int]


@dataclass
class TextFile:
    """Once scanned, it has the `len` and the slices of the file's text."""

    path: Path
    encoding: str
    errors: str
    bookmarks: list[Bookmark] = field(default_factory=list)
    length: int = 0
    bytes_read: int = 0

    def scan(self) -> Iterator[str]:
        """The whole text in pieces, leaving a bookmark after each."""
        with self.path.open("rb") as file:
            block = file.read(BLOCK)
            self.encoding, mark = _encoding_of(block, self.encoding)
            block, self.bytes_read, decoder = block[len(mark) :], len(mark), self._decoder()
            self.bookmarks = [Bookmark(0, len(mark), 0, decoder.getstate())]
            while block:
                coming = file.read(BLOCK)
                self.bytes_read += len(block)
                piece = decoder.decode(block, final=not coming)
                self.length += len(piece)
                checksum = zlib.crc32(block, self.bookmarks[-1].checksum)
                state, block = decoder.getstate(), coming
                self.bookmarks.append(Bookmark(self.length, self.bytes_read, checksum, state))
                yield piece

    def cropped(self, start: int, stop: int) -> "TextFile":
        """With only the bookmarks that these characters need."""
        first = bisect_right(self.bookmarks, start, key=attrgetter("character")) - 1
        last = bisect_left(self.bookmarks, stop, first, key=attrgetter("character"))
        return replace(self, bookmarks=self.bookmarks[first : last + 1])

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, characters: slice) -> str:
        start, stop, _ = characters.indices(self.length)
        bookmarks = self.cropped(start, stop).bookmarks
        first, last, decoder = bookmarks[0], bookmarks[-1], self._decoder()
        decoder.setstate(first.decoder_state)
        text = decoder.decode(self._between(first, last), final=last.byte == self.bytes_read)
        return text[start - first.character : stop - first.character]

    def _decoder(self) -> codecs.IncrementalDecoder:
        return codecs.getincrementaldecoder(self.encoding)(self.errors)

    def _between(self, first: Bookmark, last: Bookmark) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(first.byte)
                data = file.read(last.byte - first.byte)
        except OSError as error:
            raise type(error)(
                f"{self.path} was there for read_text, but cannot be read now: {error.strerror}. "
                "Every worker must see the file at that path. To send the text to the workers "
                "instead, pass ms.Text(text.documents)."
            ) from None
        if zlib.crc32(data, first.checksum) != last.checksum:
            raise ValueError(
                f"{self.path} is not as read_text found it: it has changed, or this worker sees "
                "another file at that path. Call read_text again."
            )
        return data


def _encoding_of(head: bytes, given: str) -> tuple[str, bytes]:
    """A file's real encoding, and its byte-order mark. UTF-32's begins as UTF-16's does."""
    wide = {mark: name for mark, name in _WIDE_MARKS.items() if name.startswith(given)}
    for mark, name in (wide if given.startswith("utf-32") else _MARKS).items():
        if head.startswith(mark):
            return name, mark
    return _UNMARKED.get(given, given), b""


class FileText(Text):
    """What `read_text` gives. Where the documents are not `held`, they are read as needed."""

    def __init__(
        self,
        files: Sequence[TextFile],
        names: Iterable[str] | None = None,
        held: Iterable[str] | None = None,
    ) -> None:
        self.files, self._held = files, None if held is None else tuple(held)
        self.names = tuple([str(file.path) for file in files] if names is None else names)

    @property
    def documents(self) -> tuple[str, ...]:
        if self._held is None:
            self._held = tuple(file[:] for file in self.files)
        return self._held

    @property
    def sources(self) -> Sequence[Any]:
        return self.files if self._held is None else self._held

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return FileText, (self.files, self.names, self._held)


# A pickle that is saved should outlast the files. One that is made for a worker need not.
cloudpickle.Pickler.dispatch_table[FileText] = lambda text: (FileText, (text.files, text.names))
