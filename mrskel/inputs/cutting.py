"""Cut a MapReduce's input into chunks. A chunk is the tuple of the mapper's arguments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.inputs.dask_blocks import (
    Block,
    blocks_together,
    check_lengths,
    is_lazy,
    values_of,
    whole_block,
)
from mrskel.inputs.mistakes import cannot_cut, refuse_file_names
from mrskel.inputs.text import Text
from mrskel.inputs.text_cuts import Passage, cut_text
from mrskel.native.arguments import as_argument, as_sequence
from mrskel.native.mappers import Spans
from mrskel.native.table import Allocate
from mrskel.skeletons.arrays import even_slices

type Arguments = tuple[Any, ...]
type Numbered = tuple[int, Arguments]

# The default count depends on the input alone. A chunk should be worth a task, and short
# enough for a cancelled run to stop soon; and there should be enough to balance many cores.
_FEW_CHARACTERS, _FEW_BYTES, _MOST_BYTES, _ENOUGH_CHUNKS = 2**18, 2**19, 2**22, 64
_CHARACTERS_PER_WORD = 6
_LEAST_RECORD_CHUNKS = 8  # a record may stand for any amount of work


@dataclass(frozen=True)
class Shared:
    """A part of the input that every chunk gets whole.

    >>> import mrskel as ms
    >>> def above(numbers, limit, emit):
    ...     for number in numbers:
    ...         emit(number > limit, 1)
    >>> dict(ms.MapReduce(above, "sum").run(([1, 5, 9], ms.Shared(4))))
    {False: 1, True: 2}
    """

    value: Any


def cut(x: Any, count: int | None, for_compiled: bool) -> list[Arguments]:
    """At most `count` chunks of `x`."""
    parts = [_as_part(each, for_compiled) for each in (x if isinstance(x, tuple) else (x,))]
    for part in parts:
        refuse_file_names(part)
    whole = [each for each in parts if not isinstance(each, Shared)]
    if not whole:
        raise ValueError("The input has nothing to cut: all of it is Shared")
    if any(map(is_lazy, whole)):
        rows = map(iter, blocks_together(whole))
        return [tuple(p.value if isinstance(p, Shared) else next(r) for p in parts) for r in rows]
    if any(isinstance(each, Text) for each in whole):
        pieces: list[Any] = _cut_the_text(whole, count)
    else:
        pieces = _cut_the_records(whole, count)
    return [tuple(_share_of(part, piece) for part in parts) for piece in pieces]


def as_chunk(piece: Any, unpack: bool, for_compiled: bool) -> Arguments:
    """A piece that the user's own `split` gave."""
    parts = piece if unpack and isinstance(piece, tuple) else (piece,)
    chunk = [each.value if isinstance(each, Shared) else each for each in parts]
    if isinstance(chunk[0], Text) or (isinstance(chunk[0], str) and not unpack):
        (chunk[0],) = cut_text(_as_part(chunk[0], for_compiled), 1) or cut_text(Text(""), 1)
    return tuple(_as_whole(each, for_compiled) for each in chunk)


def blocks_in(chunks: list[Numbered]) -> list[Block]:
    return [part for _, chunk in chunks for part in chunk if isinstance(part, Block)]


def filled(chunks: list[Numbered], values: Iterable[Any], for_compiled: bool) -> list[Numbered]:
    """The chunks, with `values` in the places of `blocks_in(chunks)`. Empty ones are left out."""
    coming, kept = iter(values), []
    for number, chunk in chunks:
        found = {
            i: each.opened(next(coming)) for i, each in enumerate(chunk) if type(each) is Block
        }
        if not any(each is None for each in found.values()):
            ready = {i: _as_whole(each, for_compiled) for i, each in found.items()}
            kept.append((number, tuple(ready.get(i, part) for i, part in enumerate(chunk))))
    return kept


def computed(chunks: list[Numbered], for_compiled: bool) -> list[Numbered]:
    """The chunks, with their Dask blocks brought into this process."""
    blocks = blocks_in(chunks)
    return filled(chunks, values_of(blocks), for_compiled) if blocks else chunks


def records_in(chunk: Arguments) -> int:
    """About how many rows, or words, the chunk has: a first guess at its pairs."""
    for part in chunk:
        if isinstance(part, Passage):
            return sum((part.spans[:, 1] - part.spans[:, 0]).tolist()) // _CHARACTERS_PER_WORD
        if isinstance(part, range) or (isinstance(part, np.ndarray) and part.ndim):
            return len(part)
    return 1


def plain_calls(chunk: Arguments) -> Iterator[Arguments]:
    """The arguments of each call that a plain mapper gets for a chunk."""
    passage = next((each for each in chunk if isinstance(each, Passage)), None)
    for text in passage.chunks() if passage else [None]:
        yield tuple(text if isinstance(each, Passage) else each for each in chunk)


def compiled_call(chunk: Arguments, allocate: Allocate | None = None) -> Arguments:
    """The arguments that a compiled mapper gets. With no `allocate`, a sample of their types."""
    return tuple(_compiled(each, allocate) for each in chunk)


def _compiled(part: Any, allocate: Allocate | None) -> Any:
    if isinstance(part, np.ndarray):  # made fit when it was cut
        return part
    if isinstance(part, Passage):
        return part.compiled(allocate) if allocate else Spans
    return as_argument(part[:2] if not allocate and isinstance(part, range) else part)


def _as_part(part: Any, for_compiled: bool) -> Any:
    if isinstance(part, Shared):
        return Shared(_as_whole(part.value, for_compiled))
    if isinstance(part, str):
        return Text(part)
    if isinstance(part, list) and for_compiled:
        return as_sequence(part)  # as a whole, so that all its chunks have one type
    if isinstance(part, np.ndarray) and part.ndim:
        return as_argument(part) if for_compiled else part
    if isinstance(part, Text | list | range) or is_lazy(part):
        return part
    raise cannot_cut(part)


def _as_whole(value: Any, for_compiled: bool) -> Any:
    if is_lazy(value):
        return whole_block(value)
    if not for_compiled or isinstance(value, range | Passage):
        return value
    return as_argument(as_sequence(value) if isinstance(value, list) else value)


def _cut_the_text(parts: list[Any], count: int | None) -> list[Passage]:
    if len(parts) > 1:
        raise ValueError("Text cannot be cut together with other input. Wrap the rest in ms.Shared")
    characters = sum(parts[0].lengths.tolist())
    return cut_text(parts[0], count or _default_count(characters, _FEW_CHARACTERS))


def _cut_the_records(parts: list[Any], count: int | None) -> list[slice]:
    records = len(parts[0])
    check_lengths(list(map(len, parts)))
    size = sum(getattr(each, "nbytes", 8 * records) for each in parts)
    usual = max(_LEAST_RECORD_CHUNKS, _default_count(size, _FEW_BYTES))
    return even_slices(records, count or usual)


def _default_count(size: int, least_size: int) -> int:
    return max(1, min(size // least_size, _ENOUGH_CHUNKS), size // _MOST_BYTES)


def _share_of(part: Any, piece: Passage | slice) -> Any:
    if isinstance(part, Shared):
        return part.value
    return piece if isinstance(part, Text) else part[piece]
