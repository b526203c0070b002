"""Dask arrays and bags as input. Each block is a chunk, computed where it is to be mapped."""

import math
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from mrskel.inputs.text import Text
from mrskel.inputs.text_cuts import Passage, cut_text

LARGE_BYTES = 2**27  # what Dask makes its own blocks, and so our guess for one of unknown size


@dataclass(frozen=True)
class Block:
    """Stands in a chunk for the value of a `dask.delayed`."""

    delayed: Any
    number: int | None = None  # among its collection's blocks; `None` if it is all of it
    size: float = 0

    def opened(self, value: Any) -> Any:
        """What the mapper gets for the block's value: `None` if there is nothing in it."""
        if isinstance(value, np.ndarray):  # Dask may hand the same block to a later task
            value = value.view()
            value.flags.writeable = False
        if self.number is None:
            return value
        records = value if hasattr(value, "shape") else list(value)
        if type(records) is list and set(map(type, records)) == {str}:
            return _as_document(records, self.number)
        return records if len(records) else None


def _as_document(lines: list[str], number: int) -> Passage:
    ended = [line if line.endswith(("\n", "\r")) else line + "\n" for line in lines]
    (passage,) = cut_text(Text("".join(ended)), 1)
    passage.spans[:, -1] = number
    return Passage(passage.text, passage.spans, number)


def is_lazy(x: Any) -> bool:
    """Whether `x` is a Dask array or bag. Asking does not import Dask."""
    return _is_of(x, "dask.array") or _is_of(x, "dask.bag")


def _is_of(x: Any, package: str) -> bool:
    return str(type(x).__module__).startswith(package) and hasattr(x, "to_delayed")


def blocks_together(parts: list[Any]) -> list[tuple[Any, ...]]:
    """The same rows of every part, for each block of the first Dask collection among them."""
    leader = next(filter(is_lazy, parts))
    if len(parts) == 1:
        return [(block,) for block in _blocks_of(leader)]
    if any(_is_of(each, "dask.bag") or isinstance(each, Text) for each in parts):
        raise ValueError(
            "Text or a bag cannot be cut together with other input. Wrap the rest in ms.Shared"
        )
    check_lengths([_length(each) for each in parts])
    rows = [slice(*ends) for ends in pairwise([0, *accumulate(leader.chunks[0])])]
    columns = (
        _blocks_of(part.rechunk({0: leader.chunks[0]}))
        if is_lazy(part)
        else [part[each] for each in rows]
        for part in parts
    )
    return list(zip(*columns, strict=True))


def check_lengths(lengths: list[int]) -> None:
    if len(set(lengths)) > 1:
        raise ValueError(
            f"Parts that are cut together need equal lengths, not {', '.join(map(str, lengths))}. "
            "Wrap what every chunk needs whole in ms.Shared."
        )


def _length(part: Any) -> int:
    if is_lazy(part) and part.ndim and math.isnan(part.shape[0]):
        raise ValueError(
            "A Dask array of unknown length cannot be cut together with other input. "
            "Call its compute_chunk_sizes() first."
        )
    return len(part)


def _blocks_of(collection: Any) -> list[Block]:
    if _is_of(collection, "dask.bag"):
        return [Block(each, i, LARGE_BYTES) for i, each in enumerate(collection.to_delayed())]
    if not collection.ndim:
        raise TypeError("MapReduce cannot cut an array with no axis. Wrap it in ms.Shared.")
    across = {axis: -1 for axis, count in enumerate(collection.numblocks) if axis and count > 1}
    bands = (collection.rechunk(across) if across else collection).to_delayed().ravel()
    size = LARGE_BYTES if math.isnan(collection.nbytes) else collection.nbytes / len(bands)
    return [Block(each, i, size) for i, each in enumerate(bands)]


def whole_block(collection: Any) -> Block:
    return Block(import_module("dask").delayed(collection))


def values_of(blocks: list[Block]) -> tuple[Any, ...]:
    return tuple(import_module("dask").compute(*(block.delayed for block in blocks)))
