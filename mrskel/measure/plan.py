"""Which configurations a sweep measures, and in what order."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mrskel.runtime import Options, usable_cores
from mrskel.runtime.sizes import default_heap

# The options of one run. Without its workers, a configuration is called a setting.
Configuration = Mapping[str, Any]


def combinations(**options: Any) -> list[Configuration]:
    """Every way to pick one value for each option. `workers` is 1 to all cores unless given.

    >>> combinations(chunks=8, workers=[1, 2])
    [{'chunks': 8, 'workers': 1}, {'chunks': 8, 'workers': 2}]
    """
    if options.get("workers") is None:
        options["workers"] = range(1, usable_cores() + 1)
    choices = [_values_of(name, given) for name, given in options.items()]
    return [dict(zip(options, values, strict=True)) for values in itertools.product(*choices)]


def _values_of(name: str, given: Any) -> list[Any]:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    values = given if isinstance(given, list | tuple | range) else [given]
    if not values:
        raise ValueError(f"{name} has no values to sweep; give at least one, or leave it out")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


@dataclass(frozen=True)
class SweepPlan:
    """The rows of a sweep, and the candidates of which the fastest becomes its baseline.

    >>> SweepPlan.of(combinations(chunks=8, workers=4)).schedule
    [{'chunks': 8, 'workers': 1}, {'chunks': 8, 'workers': 4}]
    """

    rows: tuple[Configuration, ...]
    baselines: tuple[Configuration, ...]

    @classmethod
    def of(cls, rows: Iterable[Configuration], baseline: Configuration | None = None) -> Self:
        """Plan to measure `rows` against `baseline`, or their best on one worker, unbounded."""
        rows = distinct(_with_heaps(list(map(_spelt_out, rows))))
        if not rows:
            raise ValueError("a sweep needs at least one configuration")
        if baseline is None:
            return cls(tuple(rows), tuple(distinct(map(_as_baseline, rows))))
        return cls(tuple(rows), (_chosen_baseline(baseline, rows[0]),))

    @property
    def schedule(self) -> list[Configuration]:
        """All that must be measured, largest heap first, each after what it is compared with."""
        needed = [*map(on_one_worker, self.rows), *self.rows]
        needed.sort(key=lambda row: (-(row.get("heap") or math.inf), row["workers"]))
        return distinct([*self.baselines, *needed])

    @property
    def option_names(self) -> list[str]:
        """The options that any row sets, with `workers` last."""
        names = dict.fromkeys(name for row in self.rows for name in without(row, "workers"))
        return [*names, "workers"]

    def values(self, name: str) -> list[Any]:
        """The different values that the rows give a numeric option, smallest first."""
        return sorted({row[name] for row in self.rows if is_number(row.get(name))})


def is_number(value: Any) -> bool:
    """Whether an option has a place on an axis, unlike None or buckets="keys"."""
    return isinstance(value, int | float | np.number)


def _spelt_out(configuration: Configuration) -> Configuration:
    """Check the options. Give the heap in bytes, and the workers even if left to the default."""
    options = Options(**configuration)
    heap = {"heap": options.heap} if options.heap else {}
    return {**configuration, **heap, "workers": options.workers}


def _with_heaps(rows: list[Configuration]) -> list[Configuration]:
    """Where heap sizes are compared, the default must be a size too."""
    if not any(row.get("heap") for row in rows):
        return rows
    default = default_heap()
    return [{**row, "heap": row.get("heap") or default} for row in rows]


def _as_baseline(row: Configuration) -> Configuration:
    """A tight heap would slow the baseline too, and so hide what that heap costs."""
    return on_one_worker({**row, "heap": math.inf} if row.get("heap") else row)


def _chosen_baseline(baseline: Configuration, row: Configuration) -> Configuration:
    if not isinstance(baseline, Mapping):
        raise TypeError(f"baseline must be options, such as {{'store': 'hash'}}, not {baseline!r}")
    # The seed is part of the question: under another, the baseline would do different work.
    seed = {"seed": row["seed"]} if "seed" in row else {}
    return _spelt_out({**seed, "workers": 1, **baseline})


def on_one_worker(configuration: Configuration) -> Configuration:
    """The same setting, with no parallelism."""
    return {**configuration, "workers": 1}


def without(configuration: Configuration, name: str) -> Configuration:
    """The other options."""
    return {key: value for key, value in configuration.items() if key != name}


def distinct(configurations: Iterable[Configuration]) -> list[Configuration]:
    """Each configuration once, in order of first appearance."""
    kept: list[Configuration] = []
    for configuration in configurations:
        if configuration not in kept:
            kept.append(configuration)
    return kept


def describe(configuration: Configuration) -> str:
    """A configuration in a few words, for legends and messages.

    >>> describe({"workers": 2, "heap": 16_000_000, "buckets": 256, "store": "phoenix"})
    'phoenix, buckets=256, 16 MB heap, 2 workers'
    """
    others = dict(configuration)
    store = [option_text(others.pop("store"))] if "store" in others else []
    size, count = others.pop("heap", None), others.pop("workers", 0)
    heap = [f"{size_text(size)} heap" if size < math.inf else "no heap limit"] if size else []
    workers = [f"{count} worker{'s' * (count > 1)}"] if count else []
    named = (f"{name}={option_text(value)}" for name, value in others.items())
    return ", ".join([*store, *named, *heap, *workers])


def plain(options: Configuration) -> dict[str, Any]:
    """A store's class or a Client goes into a table or a file by its name."""
    return {
        name: value if isinstance(value, str | int | float | None) else option_text(value)
        for name, value in options.items()
    }


def option_text(value: Any) -> str:
    """An option's value as text. A store given as a class goes by its name."""
    if hasattr(value, "scheduler_info"):  # A Client's own text changes as its workers work.
        return f"Dask ({getattr(value.scheduler, 'address', 'closed')})"
    if isinstance(value, float):
        return f"{value:.3g}"
    return value.__name__ if isinstance(value, type) else str(value)


def size_text(size: float) -> str:
    """A number of bytes, to three digits.

    >>> size_text(1_234_567), size_text(999_999), size_text(math.inf)
    ('1.23 MB', '1 MB', 'no limit')
    """
    if size == math.inf:
        return "no limit"
    rounded = float(f"{size:.3g}")
    power = min(int(math.log10(max(rounded, 1))) // 3, 4)
    return f"{rounded / 1000**power:g} {('B', 'kB', 'MB', 'GB', 'TB')[power]}"
