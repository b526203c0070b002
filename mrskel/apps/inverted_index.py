"""Which documents each word occurs in."""

from collections.abc import Sequence
from typing import Any

import mrskel as ms


@ms.jit
def locate_words(text: Any, emit: ms.Emit) -> None:
    for word in ms.words(text):
        emit(word, text.document)


@ms.jit
def without_repeats(word: str, documents: Sequence[int]) -> list[int]:
    """Values arrive in input order, so equal numbers stand together.

    A repeat is written and then overwritten, since a test for one could not be predicted.
    """
    distinct, kept, previous = [0] * len(documents), 0, -1
    for document in documents:
        distinct[kept] = document
        kept, previous = kept + (document != previous), document
    del distinct[kept:]
    return distinct


def inverted_index() -> ms.Skeleton:
    """Text -> for each word, the ascending numbers of the documents that hold it.

    >>> inverted_index().run(ms.Text(["to be or", "not to be"]))
    Result({'be': [0, 1], 'not': [1], 'or': [0], 'to': [0, 1]})
    """
    return ms.MapReduce(locate_words, reduce=without_repeats)
