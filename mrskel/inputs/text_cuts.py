"""Cut a text at line ends or, inside a very long line, between two words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mrskel.inputs.text import Chunk, Text
from mrskel.native import Array
from mrskel.native.letters import next_separator
from mrskel.native.mappers import Spans

LONG_LINE = 2**16  # characters; a line is cut only if it runs on for more than this


@dataclass(frozen=True)
class Passage:
    """One task's share of a text: part of a document, or many small ones."""

    text: Text
    spans: Array  # rows of start, stop, start and stop of the lines that begin there, document

    def chunks(self) -> Iterator[Chunk]:
        """For a plain mapper."""
        for start, stop, lines_start, lines_stop, number in self.spans.tolist():
            document = self.text.documents[number]
            chunk = Chunk(document[start:stop])
            chunk.document, chunk.whole_lines = number, document[lines_start:lines_stop]
            yield chunk

    def compiled(self) -> Spans:
        """For a compiled mapper, which reads the documents in place."""
        rows = np.concatenate([self.text.locations[self.spans[:, -1]], self.spans], axis=1)
        return Spans(rows, self.text.documents)


def cut_text(text: Text, count: int) -> list[Passage]:
    """At most `count` passages of about equal length."""
    if not text.documents:
        return []
    lengths = text.lengths
    starts = np.cumsum(lengths) - lengths
    targets = np.arange(1, count) * int(lengths.sum()) // count
    numbers = np.searchsorted(starts, targets, side="right") - 1
    cuts = list(_cuts(text, numbers.tolist(), (targets - starts[numbers]).tolist()))
    # A span begins at the start of each document and at each cut inside one.
    inner = np.array([cut for cut in cuts if cut[1]], np.int64).reshape(-1, 3)
    begins = np.zeros((len(lengths), 3), np.int64)
    begins[:, 0] = np.arange(len(lengths))
    begins = np.insert(begins, inner[:, 0] + 1, inner, axis=0)
    spans = np.empty((len(begins), 5), np.int64)
    spans[:, [4, 0, 2]] = begins
    spans[:, 1] = spans[:, 3] = lengths[begins[:, 0]]
    goes_on = np.flatnonzero(begins[:, 1]) - 1
    spans[goes_on, 1], spans[goes_on, 3] = inner[:, 1], inner[:, 2]
    inner_so_far = np.cumsum([bool(cut[1]) for cut in cuts]).tolist()
    firsts = [cut[0] + before for cut, before in zip(cuts, inner_so_far, strict=True)]
    bounds = pairwise([0, *firsts, len(spans)])
    return [Passage(text, spans[first:last]) for first, last in bounds if first < last]


def _cuts(text: Text, numbers: list[int], targets: list[int]) -> Iterator[tuple[int, int, int]]:
    """The document, position and next line's start of the first fair cut after each target."""
    done, next_line = (0, 0), (0, 0)
    for number, target in zip(numbers, targets, strict=True):
        if (number, target) <= done:
            continue
        document = text.documents[number]
        if (number, target) >= next_line:  # else we are still in the same long line
            next_line = number, _next_line(document, target) if target else 0
        cut = next_line[1]
        if cut - target > LONG_LINE:
            cut = min(cut, next_separator(document, target))
        done = (number, cut) if cut < len(document) else (number + 1, 0)
        yield *done, next_line[1] if done[1] else 0


def _next_line(document: str, position: int) -> int:
    """Where the first line that begins at `position` or later does so."""
    for start in range(position - 1, len(document), LONG_LINE):
        feed = document.find("\n", start, start + LONG_LINE)
        carriage_return = document.find("\r", start, feed if feed >= 0 else start + LONG_LINE)
        if carriage_return >= 0:
            return carriage_return + 1 + document.startswith("\n", carriage_return + 1)
        if feed >= 0:
            return feed + 1
    return len(document)
