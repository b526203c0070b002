"""Which configurations a sweep measures, and in what order."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mrskel.runtime import Options, usable_cores
from mrskel.runtime.sizes import default_heap
from mrskel.skeletons import Skeleton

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


def accepts(skeleton: Skeleton, options: Configuration) -> bool:
    """Whether the program can run with these options."""
    try:
        skeleton.new_run(dict(options))
    except ValueError:
        return False
    return True


def check_rereadable(x: Any) -> None:
    if isinstance(x, Iterator):
        raise TypeError("Measuring reads the input many times, so make this iterator a list")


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
