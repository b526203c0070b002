"""The settings that are one step from a given one, the most promising first.

`chunks` and `seed` are never among the steps, since they can change an answer.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from mrskel.measure.plan import Configuration, accepts
from mrskel.runtime import Options
from mrskel.skeletons import Skeleton

_FAST_STORES = ("hash", "partitioned", "dense")
_STAGED_STORES = ("cached", "phoenix", "concurrent", "serial")
_PARTITIONS = (16, 64, 256, 1024)
_YOUNG_SHARES = (0.5, 0.75, 0.15)
_CACHE_SLOTS = (2**10, 2**14, 2**17)
_FEWEST_SLOTS, _MOST_SLOTS = 2**6, 2**24


@dataclass(frozen=True)
class Space:
    """What may be varied for one program, beside the `fixed` options. A run had `keys` keys."""

    skeleton: Skeleton
    fixed: Configuration
    keys: int

    def neighbours(self, setting: Configuration) -> Iterator[Configuration]:
        for step in self._steps(setting):
            free = {name: value for name, value in step.items() if name not in self.fixed}
            changed = {**setting, **free}
            changed = {name: value for name, value in changed.items() if value is not None}
            is_possible = next(iter(step)) in free  # A step's other options only go with its first.
            if is_possible and accepts(self.skeleton, {**self.fixed, **changed}):
                yield changed

    def _steps(self, setting: Configuration) -> Iterator[Configuration]:
        yield from ({"workers": count} for count in self._worker_counts())
        if not accepts(self.skeleton, {"store": "hash"}):
            yield {"backend": "processes", "workers": None}
            return
        store = {**self.fixed, **setting}.get("store", "auto")
        yield from ({"store": name, "buckets": None, "cache_slots": None} for name in _FAST_STORES)
        yield from self._heap_steps()
        yield from ({"buckets": count} for count in self._bucket_counts(store))
        if store == "cached":
            yield from ({"cache_slots": count} for count in _CACHE_SLOTS)
        if store == "auto":  # Either may win only once it has the right size.
            yield {"store": "hash", "buckets": self._slots(2)}
            yield {"store": "partitioned", "buckets": _PARTITIONS[1]}
        yield {"key_pool": True}
        for name in _STAGED_STORES:
            yield {"store": name, "buckets": self._slots(2), "cache_slots": None}

    def _worker_counts(self) -> list[int | None]:
        """All of them, one, and the halvings between."""
        most = Options(**self.fixed).workers
        halvings = [most >> shift for shift in range(1, most.bit_length())]
        return [None, *halvings[-1:], *halvings[:-1]]

    def _heap_steps(self) -> Iterator[Configuration]:
        if (Options(**self.fixed).heap or math.inf) < math.inf:
            yield from ({"young": share} for share in _YOUNG_SHARES)
            yield from ({"collector": "compacting"}, {"key_pool": True})

    def _bucket_counts(self, store: object) -> tuple[int, ...]:
        if store in ("auto", "dense"):
            return ()
        return _PARTITIONS if store == "partitioned" else tuple(map(self._slots, (2, 1 / 4, 8)))

    def _slots(self, for_a_key: float) -> int:
        return min(max(1 << int(self.keys * for_a_key).bit_length(), _FEWEST_SLOTS), _MOST_SLOTS)
