"""What a MapReduce job is like, judged from a few short stretches of its input."""

import math
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from mrskel.inputs import Shared
from mrskel.inputs.cutting import Arguments, blocks_in, compiled_call, records_in
from mrskel.inputs.text_cuts import Passage
from mrskel.mapreduce import MapReduce, Result
from mrskel.mapreduce.pair_types import pair_types
from mrskel.mapreduce.program import Program
from mrskel.native import Array, Jit, Layout
from mrskel.runtime import Options
from mrskel.skeletons import Skeleton

_STRETCHES = 8
_MOST_RECORDS = 2**10  # in a stretch
_MOST_SHARE = 1 / 8  # of a chunk, since a record may stand for any number of pairs


@dataclass(frozen=True)
class Features:
    """`pairs`, `distinct_keys` and `skew` are estimates. The rest is exact.

    `skew` is 0 if all keys are equally common, and near 1 if a few have nearly all the pairs.
    `folds` is false if the values are kept in lists. `key_range` is the n of `keys=range(n)`.

    >>> import mrskel as ms
    >>> features = sample_features(ms.apps.word_count(), "to be or not " * 1000)
    >>> features.distinct_keys, features.pair_bytes, features.folds
    (4, 24, True)
    """

    pairs: int
    distinct_keys: int
    skew: float
    pair_bytes: int
    folds: bool
    key_range: int | None
    chunks: int


def sample_features(skeleton: Skeleton, x: Any, seed: int | None = None) -> Features | None:
    """Count the keys of the sample. None unless this is a compiled MapReduce that allows one."""
    if not (isinstance(skeleton, MapReduce) and skeleton.uses_store) or skeleton.program.split:
        return None
    program = skeleton.program
    numbered = program.lazy_chunks(x, Options(workers=1))
    if not numbered or blocks_in(numbered):  # A Dask block can be had only whole.
        return None
    chunks = [chunk for _, chunk in numbered]
    is_cut = [not isinstance(part, Shared) for part in (x if isinstance(x, tuple) else (x,))]
    sample = [_start_of(chunk, is_cut) for chunk in chunks[:: -(-len(chunks) // _STRETCHES)]]
    whole, taken = (sum(_size(c[is_cut.index(True)]) for c in each) for each in (chunks, sample))
    try:
        counts, layout = _counts(program, sample, seed), _layout(program, sample)
    except Exception:  # It writes to its input, needs whole chunks, or will fail in the run too.
        return None
    pairs = round(int(counts.sum()) * whole / max(taken, 1))
    estimates = pairs, _distinct_keys(counts, pairs), _skew(counts)
    return Features(*estimates, 8 * layout.width, bool(layout.fold), program.key_range, len(chunks))


def _size(part: Any) -> int:
    """In characters or in records."""
    return int(_lengths(part).sum()) if isinstance(part, Passage) else len(part)


def _lengths(passage: Passage) -> Array:
    return np.subtract(passage.spans[:, 1], passage.spans[:, 0])


def _start_of(chunk: Arguments, is_cut: list[bool]) -> Arguments:
    first = chunk[is_cut.index(True)]
    records = records_in((first,)) if isinstance(first, Passage) else len(first)
    size = math.ceil(_size(first) * min(_MOST_SHARE, _MOST_RECORDS / max(records, 1)))
    parts = (_head(part, size) if cut else part for part, cut in zip(chunk, is_cut, strict=True))
    return tuple(map(_read_only, parts))


def _read_only(part: Any) -> Any:
    """The run will map these records again, so the sample must leave no mark on them."""
    if isinstance(part, tuple):
        items = map(_read_only, part)
        return cast(Any, type(part))(*items) if hasattr(part, "_fields") else tuple(items)
    if isinstance(part, np.ndarray):
        part = part.view()
        part.flags.writeable = False
    return part


def _head(part: Any, size: int) -> Any:
    if not isinstance(part, Passage):
        return part[:size]
    ends = np.cumsum(_lengths(part))
    spans = part.spans[: np.searchsorted(ends, size) + 1].copy()
    spans[-1, 1:4] = np.minimum(spans[-1, 1:4], spans[-1, 1] - (ends[len(spans) - 1] - size))
    return replace(part, spans=spans)


def _counts(program: Program, sample: list[Arguments], seed: int | None) -> Array:
    """How often each key occurs in the sample."""
    pieces = [chunk if len(chunk) > 1 else chunk[0] for chunk in sample]
    counting = MapReduce(program.mapper, "count", split=iter)
    counted: Result = counting.run(pieces, backend="sequential", seed=seed, progress=False)
    # Not values(), which would sort the keys and spell the words, and take ten times as long.
    return np.asarray(counted._values.numbers() if counted else [], np.int64)


def _layout(program: Program, sample: list[Arguments]) -> Layout:
    mapper = cast(Jit, program.mapper).freeze()
    combine = program.combine.freeze() if isinstance(program.combine, Jit) else None
    types = frozenset(mapper.types_of(compiled_call(chunk)) for chunk in sample)
    return mapper.derive(pair_types, types, program.fold_name, combine, program.key_range).layout


def _distinct_keys(counts: Array, pairs: int) -> int:
    """Chao's estimate: the more keys were seen once rather than twice, the more were missed.

    It is a lower bound, and a loose one for keys that are skewed or sorted.
    """
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    return min(len(counts) + once * (once - 1) // (2 * (twice + 1)), pairs)


def _skew(counts: Array) -> float:
    """One less the share of the keys that would collide as often if they were equally common."""
    if not len(counts):
        return 0.0
    shares = counts / counts.sum()
    return max(0.0, round(1 - 1 / float(len(counts) * (shares**2).sum()), 4))
