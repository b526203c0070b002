"""All that can be picked in the Explorer, what of it applies, and the sweep that follows."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from mrskel.measure import SweepPlan, combinations
from mrskel.runtime import Options, usable_cores
from mrskel.runtime.options import MAX_WORKERS, checked_integer, did_you_mean
from mrskel.runtime.sizes import as_bytes
from mrskel.stores import STORES
from mrskel.widgets.catalogue import Application
from mrskel.widgets.data_sets import DataSet, is_own_file

Grid = dict[str, Any]  # The arguments of one `combinations`.

# What each row of check boxes offers, by the name of its option.
OFFERS: dict[str, tuple[Any, ...]] = {
    "store": ("auto", *STORES),
    "buckets": (16, 256, 4096, 65536),
    "key_pool": (False, True),
    "heap": ("4 MB", "8 MB", "16 MB", "32 MB", "64 MB"),
    "young": (0.1, 1 / 3, 0.6),
    "collector": ("copying", "compacting"),
    "backend": ("threads", "processes"),
}
USUAL_HEAPS = ("4 MB", "16 MB")
_DEFAULTS = {"key_pool": False, "young": 1 / 3, "collector": "copying", "backend": "threads"}


@dataclass(frozen=True)
class Choices:
    """One state of the form. `Explorer` and `explore` take these as arguments.

    >>> from mrskel.widgets import APPLICATIONS
    >>> Choices.among(APPLICATIONS, application="N-queens", workers=2).grids()
    [{'workers': [1, 2]}]
    """

    application: Application
    data_set: DataSet | None = None
    size: int | None = None
    skew: float = 1.0
    file: str = ""
    reading: str = ""
    store: Sequence[Any] = ("auto", "phoenix")
    buckets: Sequence[int] = (16, 4096)
    key_pool: Sequence[bool] = (False,)
    heap: Sequence[Any] = USUAL_HEAPS
    young: Sequence[float] = (1 / 3,)
    collector: Sequence[str] = ("copying",)
    backend: Sequence[Any] = ("threads",)
    workers: int = field(default_factory=usable_cores)
    repeats: int = 5
    chunks: int | None = None
    seed: int | None = None

    @classmethod
    def among(cls, applications: Sequence[Application], **given: Any) -> Self:
        """Look up what is given by name, and check the rest."""
        known = [*cls.__dataclass_fields__, "grain"]
        for name in given.keys() - known:
            hint = did_you_mean(name, known)
            raise TypeError(f"Unknown choice {name!r}.{hint} The choices are {', '.join(known)}.")
        grains = _named("application", given.pop("application", None), applications, "name")
        application = _named("grain", given.pop("grain", None), grains, "grain")[0]
        if file := given.get("file"):
            given = {"data_set": "Your file", **given, "file": os.fspath(file)}
        elif "size" in given or "skew" in given:
            given = {"data_set": "Generated", **given}
        offered = _named("data_set", given.pop("data_set", None), application.data_sets, "name")
        given |= {name: _as_list(given[name]) for name in OFFERS if name in given}
        if "heap" in given:
            given["heap"] = list(map(_as_offered, given["heap"]))
        data_set = next(iter(offered), None)
        if is_own_file(data_set):  # Sizes are compared with no limit, which it might not survive.
            given.setdefault("heap", [])
        return cls(application, data_set, **given)

    def __post_init__(self) -> None:
        checked_integer("workers", self.workers, 1, MAX_WORKERS)
        checked_integer("repeats", self.repeats, least=1)
        if self.size is not None:
            checked_integer("size", self.size, least=1)
        Options(chunks=self.chunks, seed=self.seed)
        for name in OFFERS:
            for value in getattr(self, name):
                Options(**{name: value})
        if not all(isinstance(each, str) for each in self.backend):
            raise ValueError(f"backend must be among {OFFERS['backend']}. ms.sweep takes a Client.")
        for store in (each for each in self.store if each not in OFFERS["store"]):
            hint = did_you_mean(store, OFFERS["store"])
            raise ValueError(f"store must be among {OFFERS['store']}, not {store!r}.{hint}")

    def title(self) -> str:
        application, about = self.application, self.application.about_input
        if self.data_set:
            size = self.size or self.data_set.usual_size
            about = self.data_set.about.format(size=size, skew=self.skew, file=self.file)
        grain = f" by {application.grain}" if application.grain else ""
        return f"{application.name}{grain} on {about}"

    def input_maker(self) -> Callable[[], Any]:
        if self.data_set is None:
            return self.application.make_input
        if is_own_file(self.data_set) and not self.file:
            raise ValueError("Give the path of your file or upload it, then press Run.")
        file = os.path.expanduser(self.file)  # noqa: PTH111  # Path would respell the rest
        return self.data_set.code(self.size, self.skew, file, self.reading)

    def unfit_stores(self) -> list[str]:
        is_promised = self.application.has_key_range
        return [name for name, each in STORES.items() if each.needs_key_range and not is_promised]

    def reasons(self) -> dict[str, str]:
        """Each option that does not apply, and why."""
        if not self.application.has_store:
            why = "Stores and their options need a MapReduce with a compiled mapper; this has none."
            return dict.fromkeys((name for name in OFFERS if name != "backend"), why)
        reasons = {"backend": "Stores are compared on threads."}
        if not any(map(buckets_meaning, self._stores())):
            reasons["buckets"] = "None of the ticked stores lets you set its buckets."
        if not any(map(_can_pool, self._stores())):
            reasons["key_pool"] = "None of the ticked stores has any use for the pool."
        if not self.application.fills_heap:
            reasons["heap"] = "This program emits too few pairs to fill a heap."
        if "heap" in reasons or not self.heap:
            why = "Without a heap size, nothing needs collecting."
            reasons |= {"young": why, "collector": why}
        return reasons

    def grids(self) -> list[Grid]:
        """The options to combine. Stores that take the same ones share a grid."""
        if not self.application.has_store:
            return self._grids_for({})
        if not self._stores():
            raise ValueError("Tick at least one store that applies, then press Run.")
        alike: dict[tuple[bool, bool], list[str]] = {}
        for store in self._stores():
            kind = self._takes(store, "buckets"), self._takes(store, "key_pool")
            alike.setdefault(kind, []).append(store)
        return [grid for stores in alike.values() for grid in self._grids_for({"store": stores})]

    def plan(self) -> SweepPlan:
        return SweepPlan.of(row for grid in self.grids() for row in combinations(**grid))

    def _grids_for(self, setting: Grid) -> list[Grid]:
        store = setting.get("store", ["auto"])[0]
        for name in "buckets", "key_pool", "young", "collector", "backend":
            if self._takes(store, name):
                setting[name] = self._swept(name)
        fixed = {"chunks": self.chunks, "seed": self.seed}
        setting |= {name: value for name, value in fixed.items() if value is not None}
        every_count = list(range(1, self.workers + 1))
        if not self._swept("heap"):
            return [{**setting, "workers": every_count}]
        # Just what the views draw: cores with no heap limit, and heap sizes on the most cores.
        return [
            {**setting, "heap": math.inf, "workers": every_count},
            {**setting, "heap": self._swept("heap"), "workers": self.workers},
        ]

    def _takes(self, store: str, name: str) -> bool:
        has_use = {"buckets": bool(buckets_meaning(store)), "key_pool": _can_pool(store)}
        return bool(self._swept(name)) and has_use.get(name, True)

    def _swept(self, name: str) -> list[Any]:
        """An option that stays at its default is left out, which keeps the legend short."""
        values = list(getattr(self, name))
        return [] if name in self.reasons() or values == [_DEFAULTS.get(name)] else values

    def _stores(self) -> list[str]:
        return [store for store in self.store if store not in self.unfit_stores()]


def buckets_meaning(store: str) -> str | None:
    return STORES[store].buckets_meaning if store in STORES else None


def _can_pool(store: str) -> bool:
    """A key in a known range is a small number already."""
    return store not in STORES or not STORES[store].needs_key_range


def _as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | range) else [given]


def _as_offered(heap: Any) -> Any:
    """The form's own spelling of a size, so that "4MB" gets no box beside that of "4 MB"."""
    same = (each for each in OFFERS["heap"] if heap and as_bytes(each) == as_bytes(heap))
    return next(same, heap)


def _named(what: str, name: str | None, items: Sequence[Any], attribute: str) -> list[Any]:
    """The items of this name or, with none given, of the first one's name."""
    names = list(dict.fromkeys(getattr(item, attribute) for item in items))
    if name is not None and name not in names:
        raise ValueError(f"{what} must be among {names}, not {name!r}.{did_you_mean(name, names)}")
    return [item for item in items if getattr(item, attribute) == (name or names[0])]
