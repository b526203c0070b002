"""The start of an input that is too large for plain Python."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mrskel.inputs import Shared, Text


def sample_of(x: Any, limit: int | None, cuts_tuples: bool) -> tuple[Any, list[str]]:
    """At most about `limit` characters or numbers of `x`, and a note if that is not all."""
    if isinstance(x, Iterator):
        raise TypeError(
            "check runs the program many times, but an iterator is read once. Use list(x)"
        )
    size = _size(x)
    if limit is None or size <= limit:
        return x, []
    start = _start(x, limit / size, cuts_tuples)
    note = f"Only the start of the input was checked: {_size(start):,} of {size:,} items."
    return start, [f"{note} For all of it, pass limit=None."]


def _size(x: Any) -> int:
    if isinstance(x, Text):
        return int(x.lengths.sum())
    if isinstance(x, list | tuple):
        return sum(map(_size, x))
    if isinstance(x, str | range):
        return len(x)
    return int(np.prod(x.shape)) if isinstance(getattr(x, "shape", None), tuple) else 1


def _start(x: Any, share: float, cuts_tuples: bool) -> Any:
    if isinstance(x, Shared):
        return x
    if isinstance(x, Text):
        pieces = [each[: int(len(each) * share)] for each in x.sources]
        return Text(pieces, x.names)
    if isinstance(x, tuple) and cuts_tuples:
        return tuple(_start(each, share, cuts_tuples=False) for each in x)
    if isinstance(x, str | list | range) or hasattr(x, "shape"):
        return x[: max(1, round(len(x) * share))]
    raise ValueError(
        f"This input has {_size(x):,} items, too many for plain Python, and check cannot tell how "
        "to shorten it. Pass a smaller one, or limit=None"
    )
