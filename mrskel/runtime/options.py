"""The options of a run, checked before any work starts."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeGuard

import numpy as np
lazy from distributed import Client

from mrskel.runtime.backend import Backend
from mrskel.runtime.cores import usable_cores
from mrskel.runtime.sizes import MIN_HEAP, as_bytes, as_heap_option
lazy from mrskel.runtime.remote.cluster import Cluster
lazy from mrskel.runtime.remote.processes import Processes

BACKENDS = ("threads", "sequential", "processes")
COLLECTORS = ("copying", "compacting")
YOUNG_SHARES, USUAL_YOUNG = (0.05, 0.9), 1 / 3
MAX_WORKERS = 1024
MAX_SLOTS = 2**26
MAX_CHUNKS = 2**20
MAX_BUCKETS_OF_ALL_WORKERS = 2**28


@dataclass(frozen=True, init=False)
class Options:
    """How to run a program. `None` leaves the choice to mrskel.

    >>> Options(workers=2, buckets=16).store_options
    ('buckets',)
    >>> Options(backend="thread")
    Traceback (most recent call last):
    ValueError: backend must be 'threads', 'sequential', ... not 'thread'. Did you mean 'threads'?
    """

    workers: int
    backend: Any = "threads"
    store: Any = "auto"
    buckets: int | str | None = None
    cache_slots: int | None = None
    chunks: int | None = None
    key_pool: bool | None = None
    bypass: bool | None = None
    heap: float | None = None
    young: float | None = None
    collector: str | None = None
    seed: int | None = None
    progress: bool | None = None

    def __init__(self, **given: Any) -> None:
        values = {name: _checked(name, value) for name, value in given.items()}
        if values.get("backend") == "sequential":
            values["workers"] = 1
        elif values.get("workers") is None:
            values["workers"] = min(_default_workers(values.get("backend")), MAX_WORKERS)
        vars(self).update(values)
        if isinstance(self.store, str) and self.store == "phoenix":
            _check_for_each_worker(
                "buckets", self.buckets, self.workers, MAX_BUCKETS_OF_ALL_WORKERS
            )
        if isinstance(self.store, str) and self.store == "cached":
            _check_for_each_worker("cache_slots", self.cache_slots, self.workers, MAX_SLOTS)

    def new_backend(self) -> Backend:
        """What calls the muscles of one run."""
        if self.backend == "processes":
            return Processes()
        if _is_client(self.backend):
            return Cluster(self.backend)
        return Backend()

    @property
    def store_options(self) -> tuple[str, ...]:
        """The names of the store's options that are not at their default."""
        tuning = ("buckets", "cache_slots", "key_pool", "bypass", "heap", "young", "collector")
        given = tuple(name for name in tuning if getattr(self, name) is not None)
        is_automatic = isinstance(self.store, str) and self.store == "auto"
        return given if is_automatic else ("store", *given)


def checked_integer(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an `int`, or a `ValueError` that states the range.

    >>> checked_integer("times", np.uint8(3), least=0)
    3
    """
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return number
    limits = f"of {least} or more" if most is None else f"from {least} to {most:,}"
    raise ValueError(f"{name} must be an integer {limits}, not {value!r}")


def did_you_mean(word: object, choices: Collection[str]) -> str:
    """A sentence that suggests the nearest choice, or nothing if none is near.

    >>> did_you_mean("pheonix", ["hash", "phoenix"])
    " Did you mean 'phoenix'?"
    """
    near = get_close_matches(word.lower(), choices, n=1) if isinstance(word, str) else []
    return f" Did you mean {near[0]!r}?" if near else ""


def _checked(name: str, value: object) -> object:
    if name not in _CHECKS:
        hint = did_you_mean(name, _CHECKS)
        raise TypeError(f"Unknown option {name!r}.{hint} The options are {', '.join(_CHECKS)}.")
    return _CHECKS[name](name, value)


def _check_for_each_worker(name: str, size: object, workers: int, most: int) -> None:
    """Every worker clears an array of this size, so the two limits must not be reached at once."""
    if isinstance(size, int) and size * workers > most:
        raise ValueError(
            f"{name}={size} is too many for {workers:,} workers, which get that many each. "
            f"Together they may have {most:,}, so pass {name}={most // workers} or less"
        )


def _optional_integer(name: str, value: object, least: int, most: int | None) -> int | None:
    return None if value is None else checked_integer(name, value, least, most)


def _switch(name: str, value: object) -> bool | None:
    if value is not None and not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True, False or None (automatic), not {value!r}")
    return None if value is None else bool(value)


def _one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    listed = " or ".join(map(repr, choices))
    raise ValueError(f"{name} must be {listed}, not {value!r}.{did_you_mean(value, choices)}")


def _is_client(value: object) -> TypeGuard[Client]:
    """Whoever has a client has imported `distributed`, so we need not."""
    return isinstance(value, getattr(sys.modules.get("distributed"), "Client", ()))


def _backend(name: str, value: object) -> object:
    if _is_client(value):
        if value.status != "running" or value.asynchronous:
            raise ValueError(f"{name} needs a running, blocking Client. Start one with Client()")
    elif not (isinstance(value, str) and value in BACKENDS):
        raise ValueError(
            f"{name} must be {', '.join(map(repr, BACKENDS))} or a distributed.Client, "
            f"not {value!r}.{did_you_mean(value, BACKENDS)}"
        )
    return value


def _default_workers(backend: object) -> int:
    return max(sum(backend.nthreads().values()), 1) if _is_client(backend) else usable_cores()


def _buckets(name: str, value: object) -> object:
    is_by_keys = isinstance(value, str) and value == "keys"
    return value if is_by_keys else _optional_integer(name, value, 1, MAX_SLOTS)


def _heap(name: str, value: object) -> float | None:
    size = None if value is None else as_bytes(value)
    if size is not None and size < MIN_HEAP:
        raise ValueError(f"{name}={value!r} is too small: the least is {as_heap_option(MIN_HEAP)}")
    return size


def _young(name: str, value: object) -> float | None:
    least, most = YOUNG_SHARES
    if value is None or (isinstance(value, float | np.floating) and least <= value <= most):
        return value if value is None else float(value)
    raise ValueError(f"{name} must be a share of the heap from {least} to {most}, not {value!r}")


_CHECKS: dict[str, Callable[[str, object], object]] = {
    "workers": partial(_optional_integer, least=1, most=MAX_WORKERS),
    "backend": _backend,
    "store": lambda name, value: value,  # only MapReduce knows the stores
    "buckets": _buckets,
    "cache_slots": partial(_optional_integer, least=1, most=MAX_SLOTS),
    "chunks": partial(_optional_integer, least=1, most=MAX_CHUNKS),
    "key_pool": _switch,
    "bypass": _switch,
    "heap": _heap,
    "young": _young,
    "collector": lambda name, value: value if value is None else _one_of(name, value, COLLECTORS),
    "seed": partial(_optional_integer, least=0, most=None),
    "progress": _switch,
}
