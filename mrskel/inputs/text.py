"""Documents in memory, and the two ways to walk through a chunk of them."""

import functools
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from mrskel.native import Array
from mrskel.native.arguments import as_argument
from mrskel.native.iterators import compile_text_loops
from mrskel.native.letters import next_separator, split_words
from mrskel.native.strings import locate_all

_LINE_END = re.compile(r"\r\n?|\n")
_WINDOW = 2**12  # characters, whose words stay in the cache until they are used


class Text:
    """One document or several. A chunk never spans two, and its `document` numbers it.

    >>> import mrskel as ms
    >>> ms.Text(["To be,", "or not"])
    Text(2 documents, 12 characters)
    """

    def __init__(self, documents: str | Iterable[str], names: Iterable[str] | None = None) -> None:
        self._documents = (documents,) if isinstance(documents, str) else tuple(documents)
        for each in self._documents:
            if not isinstance(each, str):
                raise TypeError(f"A document must be a str, not {reprlib.repr(each)}")
        self.names = tuple(map(str, range(len(self._documents))) if names is None else names)
        if len(self.names) != len(self._documents):
            raise ValueError(f"{len(self.names)} names for {len(self._documents)} documents")

    @property
    def documents(self) -> tuple[str, ...]:
        """Each document as a string.

        >>> Text("To be").documents
        ('To be',)
        """
        return self._documents

    @property
    def sources(self) -> Sequence[Any]:
        """For each document, something that has its `len` and gives its slices."""
        return self._documents

    @functools.cached_property
    def lengths(self) -> Array:
        """Each document's number of characters.

        >>> Text(["To be,", "or"]).lengths.tolist()
        [6, 2]
        """
        return np.fromiter(map(len, self.sources), np.int64, len(self.names))

    @functools.cached_property
    def locations(self) -> Array:
        """Where compiled code finds each document, as rows of address and character width.

        Both are zero for one that is in pieces, or on disk.
        """
        return locate_all(self.sources)

    def __str__(self) -> str:
        return "\n".join(self.documents)

    def __repr__(self) -> str:
        count = len(self.names)
        return f"Text({count:,} document{'s' * (count != 1)}, {self.lengths.sum():,} characters)"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Text, (self._documents, self.names)  # a copy has other addresses


class Chunk(str):
    """What a plain mapper gets of a text: a `str` that knows its `document`."""

    document: int
    whole_lines: str  # differs from the chunk itself where a very long line was cut


def words(text: str) -> Iterator[str]:
    """The words of a text or a line, in lower case. Compiled code can loop over them too.

    A word is a run of Unicode letters, marks and numbers, with single apostrophes inside.

    >>> import mrskel as ms
    >>> list(ms.words("It’s a TRUTH, 'universally'..."))
    ["it's", 'a', 'truth', 'universally']
    """
    whole = _as_string(text)
    if len(whole) <= _WINDOW:
        return iter(split_words(whole))
    return chain.from_iterable(map(split_words, _windows(whole)))


def _windows(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = next_separator(text, start + _WINDOW)
        yield text[start:stop]
        start = stop


def lines(text: str) -> Iterator[str]:
    """The lines of a text, without their ends (LF, CRLF or CR). Also for compiled code.

    >>> import mrskel as ms
    >>> list(ms.lines("one\\r\\n\\ntwo\\n"))
    ['one', '', 'two']
    """
    whole = text.whole_lines if isinstance(text, Chunk) else _as_string(text)
    found = _LINE_END.split(whole) if "\r" in whole else whole.split("\n")
    return iter(found if found[-1] else found[:-1])


def _as_string(text: str | Text) -> str:
    if not isinstance(text, str | Text):
        hint = ".\nFor a list of documents, pass ms.Text(the_list)." * isinstance(text, list)
        raise TypeError(f"Words and lines are read from text, not from {reprlib.repr(text)}{hint}")
    return text if isinstance(text, str) else str(text)


compile_text_loops(words, lines)
as_argument.register(Text, str)
