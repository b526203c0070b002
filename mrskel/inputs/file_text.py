"""Text that is in files, any stretch of which any process can read again.

    bytes       |   120 KiB    |   120 KiB    |  rest |
    bookmarks   0              1              2       3

A bookmark says how many characters came before it, where the decoder stood, and the checksum
of the last block. So a stretch is read from the nearest bookmark, and is known to be unchanged.
"""

import codecs
import functools
import sys
import threading
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, BinaryIO, NamedTuple

import cloudpickle

from mrskel.inputs.text import Text

BLOCK = 120 * 2**10  # for 128 KiB or more, the allocator would fetch fresh pages each time

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE_MARKS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"}
_ANY_MARK = (*_MARKS, *_WIDE_MARKS)
_ORDER = "le" if sys.byteorder == "little" else "be"
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{_ORDER}", "utf-32": f"utf-32-{_ORDER}"}


class Bookmark(NamedTuple):
    character: int
    byte: int
    checksum: int
    decoder_state: tuple[bytes, int]


@dataclass(slots=True)
class TextFile:
    """Once scanned, it has the `len` and the slices of the file's text."""

    path: str
    encoding: str
    errors: str
    bookmarks: list[Bookmark] = field(default_factory=list)
    length: int = 0
    bytes_read: int = 0

    def scan(self) -> Iterator[str]:
        """The whole text in pieces, leaving a bookmark after each."""
        with open(self.path, "rb", buffering=BLOCK) as file:
            block = file.read(BLOCK)
            self.encoding, mark = _encoding_of(block, self.encoding)
            block, self.bytes_read, decoder = block[len(mark) :], len(mark), self._decoder()
            self.bookmarks = [_start(self.encoding, mark)]
            while block:
                coming = file.read(BLOCK)
                self.bytes_read += len(block)
                piece = decoder.decode(block, final=not coming)
                self.length += len(piece)
                checksum, state, block = zlib.crc32(block), decoder.getstate(), coming
                self.bookmarks.append(Bookmark(self.length, self.bytes_read, checksum, state))
                yield piece

    def scan_whole(self, block: bytes) -> str:
        """`scan` in one step, given all of the file's bytes."""
        self.encoding, mark = _encoding_of(block, self.encoding)
        block, self.bytes_read = block[len(mark) :], len(block)
        whole, first = block.decode(self.encoding, self.errors), _start(self.encoding, mark)
        self.length, checksum = len(whole), zlib.crc32(block)
        self.bookmarks = [first, Bookmark(self.length, self.bytes_read, checksum, first[-1])]
        return whole

    def cropped(self, start: int, stop: int) -> TextFile:
        """With only the bookmarks that these characters need."""
        first = bisect_right(self.bookmarks, start, key=attrgetter("character")) - 1
        last = bisect_left(self.bookmarks, stop, first, key=attrgetter("character"))
        return replace(self, bookmarks=self.bookmarks[first : last + 1])

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, characters: slice) -> str:
        return "".join(self.pieces(*characters.indices(self.length)[:2]))

    def pieces(self, start: int, stop: int) -> Iterator[str]:
        """These characters, read again a block at a time."""
        bookmarks, decoder = self.cropped(start, stop).bookmarks, self._decoder()
        decoder.setstate(bookmarks[0].decoder_state)
        with self._reopened() as file:
            file.seek(bookmarks[0].byte)
            for before, after in pairwise(bookmarks):
                block = file.read(after.byte - before.byte)
                if zlib.crc32(block) != after.checksum:
                    raise ValueError(
                        f"{self.path} is not as read_text found it: it has changed, or this "
                        "worker sees another file at that path. Call read_text again."
                    )
                piece = decoder.decode(block, final=after.byte == self.bytes_read)
                yield piece[max(start - before.character, 0) : stop - before.character]

    def _decoder(self) -> codecs.IncrementalDecoder:
        return codecs.getincrementaldecoder(self.encoding)(self.errors)

    def _reopened(self) -> BinaryIO:
        try:
            return open(self.path, "rb")
        except OSError as error:
            raise type(error)(
                f"{self.path} was there for read_text, but cannot be read now: {error.strerror}. "
                "Every worker must see the file at that path. To send the text to the workers "
                "instead, pass ms.Text(text.documents)."
            ) from None


@functools.cache
def _start(encoding: str, mark: bytes) -> Bookmark:
    return Bookmark(0, len(mark), 0, codecs.getincrementaldecoder(encoding)().getstate())


def _encoding_of(head: bytes, given: str) -> tuple[str, bytes]:
    """A file's real encoding, and its byte-order mark. UTF-32's begins as UTF-16's does."""
    if head.startswith(_ANY_MARK):
        wide = {mark: name for mark, name in _WIDE_MARKS.items() if name.startswith(given)}
        for mark, name in (wide if given.startswith("utf-32") else _MARKS).items():
            if head.startswith(mark):
                return name, mark
    return _UNMARKED.get(given, given), b""


class Pieces:
    """A large document as it was scanned. Joining takes as long again, and few runs need it."""

    def __init__(self, pieces: list[str]) -> None:
        self._pieces, self._starts = pieces, [0, *accumulate(map(len, pieces))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, characters: slice) -> str:
        return "".join(self.pieces(*characters.indices(len(self))[:2]))

    def pieces(self, start: int, stop: int) -> list[str]:
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, stop)
        stretch = zip(self._pieces[first:last], self._starts[first:last], strict=True)
        return [piece[max(start - at, 0) : stop - at] for piece, at in stretch]


_joining = threading.Lock()  # compiled code is given addresses, so all must see the same strings


class FileText(Text):
    """What `read_text` gives. Where the documents are not `held`, they are read as needed."""

    def __init__(
        self,
        files: Sequence[TextFile],
        names: Iterable[str] | None = None,
        held: Iterable[str | Pieces] | None = None,
    ) -> None:
        self.files = files
        self._held: list[Any] | None = None if held is None else list(held)
        self.names = tuple([file.path for file in files] if names is None else names)
        self._documents = ()

    @property
    def documents(self) -> tuple[str, ...]:
        with _joining:
            if not self._documents:
                sources: list[Any] = self._held or list(self.files)
                for number, source in enumerate(sources):
                    sources[number] = source[:]  # one by one, so that its pieces are freed
                self._held, self._documents = sources, tuple(sources)
                vars(self).pop("locations", None)
        return self._documents

    @property
    def sources(self) -> Sequence[Any]:
        return self._held or self.files

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return FileText, (self.files, self.names, self.documents if self.is_held else None)


# A pickle that is saved should outlast the files. One that is made for a worker need not.
cloudpickle.Pickler.dispatch_table[FileText] = lambda text: (FileText, (text.files, text.names))
