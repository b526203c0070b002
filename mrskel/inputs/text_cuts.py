"""Cut a text at line ends or, inside a very long line, between two words."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from mrskel.inputs.file_text import FileText, Pieces, TextFile
from mrskel.inputs.text import Chunk, Text
from mrskel.native import Array
from mrskel.native.letters import next_separator
from mrskel.native.mappers import Spans
from mrskel.native.strings import packed
from mrskel.native.structs import address_of
from mrskel.native.table import Allocate

LONG_LINE = 2**16  # characters; a line is cut only if it runs on for more than this
_FIRST_WINDOW = 256

type _Cut = tuple[int, int, int]  # a document, a position in it, and where the next line starts


@dataclass(frozen=True)
class Passage:
    """One task's share of a text: part of a document, or many small ones."""

    text: Text
    spans: Array  # rows of start, stop, start and stop of the lines that begin there, document
    first: int = 0  # the number of `text`'s first document, if it is an excerpt

    def chunks(self) -> Iterator[Chunk]:
        """For a plain mapper."""
        held = self._excerpt() if isinstance(self.text, FileText) else self
        for start, stop, lines_start, lines_stop, number in held.spans.tolist():
            document = held.text.documents[number - held.first]
            chunk = Chunk(document[start:stop])
            chunk.document, chunk.whole_lines = number, document[lines_start:lines_stop]
            yield chunk

    def compiled(self, allocate: Allocate) -> Spans:
        """For a compiled mapper, which reads the documents in place if they are strings."""
        locations = self.text.locations[self.spans[:, -1] - self.first]
        if isinstance(self.text, FileText) and not locations.all():
            return self._gathered(allocate)
        return Spans(np.concatenate([locations, self.spans], axis=1), self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets only this stretch of the text, or else where to read it."""
        if not isinstance(self.text, FileText):
            return Passage, tuple(vars(self._excerpt()).values())
        files = [self.text.files[i].cropped(start, stop) for i, start, stop in self._reaches()]
        return Passage, (FileText(files), self.spans, int(self.spans[0, -1]))

    def _gathered(self, allocate: Allocate) -> Spans:
        """Into one block that is used again and again. Fresh pages would double the time."""
        reaches = list(self._reaches())
        lengths = np.array([stop - start for _, start, stop in reaches])
        pieces = (piece for i, *ends in reaches for piece in _pieces(self.text.sources[i], *ends))
        characters, spans = packed(pieces, int(lengths.sum()), allocate), self._from_zero(lengths)
        spans[:, :4] += (np.cumsum(lengths) - lengths)[:, None]
        locations = np.tile([address_of(characters), characters.itemsize], (len(spans), 1))
        return Spans(np.concatenate([locations, spans], axis=1), characters)

    def _excerpt(self) -> Passage:
        text = Text(self.text.sources[i][start:stop] for i, start, stop in self._reaches())
        return Passage(text, self._from_zero(text.lengths), int(self.spans[0, -1]))

    def _from_zero(self, lengths: Array) -> Array:
        """The spans, as places in excerpts of these lengths."""
        spans = self.spans.copy()
        spans[:, :4] = np.minimum(spans[:, :4] - spans[:, :1], lengths[:, None])
        return spans

    def _reaches(self) -> Iterator[tuple[int, int, int]]:
        """Each span's place in `text`, and the characters that its words and its lines take."""
        for start, stop, lines_start, lines_stop, number in self.spans.tolist():
            yield number - self.first, start, lines_stop if lines_start < lines_stop else stop


def _pieces(source: str | Pieces | TextFile, start: int, stop: int) -> Iterable[str]:
    return [source[start:stop]] if isinstance(source, str) else source.pieces(start, stop)


def cut_text(text: Text, count: int) -> list[Passage]:
    """At most `count` passages of about equal length."""
    if not text.names:
        return []
    whole = np.zeros((len(text.names), 5), np.int64)
    whole[:, 1] = whole[:, 3] = text.lengths
    whole[:, 4] = np.arange(len(whole))
    if count == 1:
        return [Passage(text, whole)]
    cuts = [(0, 0, 0), *_cuts(text, *_targets(text.lengths, count)), (len(whole), 0, 0)]
    return [Passage(text, _between(whole, *ends)) for ends in pairwise(cuts) if ends[0] != ends[1]]


def _targets(lengths: Array, count: int) -> tuple[list[int], list[int]]:
    """The documents and positions that divide the characters evenly."""
    starts = np.cumsum(lengths) - lengths
    targets = np.arange(1, count) * int(lengths.sum()) // count
    numbers = np.searchsorted(starts, targets, side="right") - 1
    return numbers.tolist(), (targets - starts[numbers]).tolist()


def _between(whole: Array, first: _Cut, last: _Cut) -> Array:
    """The spans from one cut to the next, given those of the `whole` documents."""
    spans = whole[first[0] : last[0] + bool(last[1])].copy()
    _, spans[0, 0], spans[0, 2] = first
    if last[1]:
        _, spans[-1, 1], spans[-1, 3] = last
    return spans


def _cuts(text: Text, numbers: list[int], targets: list[int]) -> Iterator[_Cut]:
    """The first fair cut after each target."""
    done, next_line = (0, 0), (0, 0)
    for number, target in zip(numbers, targets, strict=True):
        if (number, target) <= done:
            continue
        document = text.sources[number]
        if (number, target) >= next_line:  # else we are still in the same long line
            next_line = number, _first(_after_line_end, document, target - 1) if target else 0
        cut = next_line[1]
        if cut - target > LONG_LINE:
            cut = min(cut, _first(next_separator, document, target))
        done = (number, cut) if cut < len(document) else (number + 1, 0)
        yield *done, next_line[1] if done[1] else 0


def _first(find: Callable[[str, int], int], document: Any, start: int) -> int:
    """`find(document, start)`, a window at a time, since the document may be on disk."""
    size = _FIRST_WINDOW
    while start < len(document):
        window = document[start : start + size + 2]  # CRLF, or two apostrophes, may straddle
        if (found := find(window, 0)) <= size:
            return start + found
        start, size = start + size, min(4 * size, LONG_LINE)
    return len(document)


def _after_line_end(window: str, start: int) -> int:
    feed = window.find("\n", start)
    carriage_return = window.find("\r", start, feed if feed >= 0 else None)
    if carriage_return >= 0:
        return carriage_return + 1 + window.startswith("\n", carriage_return + 1)
    return feed + 1 if feed >= 0 else len(window)
