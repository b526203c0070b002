"""Which configurations a sweep measures, and in what order."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mrskel.runtime import Options, usable_cores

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
        """Plan to measure `rows` against `baseline`, or against their best on one worker."""
        rows = distinct(map(_with_workers, rows))
        if not rows:
            raise ValueError("a sweep needs at least one configuration")
        if baseline is None:
            return cls(tuple(rows), tuple(distinct(map(on_one_worker, rows))))
        return cls(tuple(rows), (_chosen_baseline(baseline, rows[0]),))

    @property
    def schedule(self) -> list[Configuration]:
        """All that must be measured, each after whatever its speedups are relative to."""
        by_workers = sorted(self.rows, key=lambda row: row["workers"])
        return distinct([*self.baselines, *map(on_one_worker, self.rows), *by_workers])

    @property
    def option_names(self) -> list[str]:
        """The options that any row sets, with `workers` last."""
        names = dict.fromkeys(name for row in self.rows for name in without(row, "workers"))
        return [*names, "workers"]


def _with_workers(configuration: Configuration) -> Configuration:
    """Check the options, and spell out the workers that a run would take by default."""
    default = Options(**configuration).workers
    return {**configuration, "workers": configuration.get("workers") or default}


def _chosen_baseline(baseline: Configuration, row: Configuration) -> Configuration:
    if not isinstance(baseline, Mapping):
        raise TypeError(f"baseline must be options, such as {{'store': 'hash'}}, not {baseline!r}")
    # The seed is part of the question: under another, the baseline would do different work.
    seed = {"seed": row["seed"]} if "seed" in row else {}
    return _with_workers({**seed, "workers": 1, **baseline})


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

    >>> describe({"workers": 2, "buckets": 256, "store": "phoenix"})
    'phoenix, buckets=256, 2 workers'
    """
    others = dict(configuration)
    store = [option_text(others.pop("store"))] if "store" in others else []
    count = others.pop("workers", 0)
    workers = [f"{count} worker{'s' * (count > 1)}"] if count else []
    return ", ".join([*store, *(f"{k}={option_text(v)}" for k, v in others.items()), *workers])


def option_text(value: Any) -> str:
    """An option's value as text. A store given as a class goes by its name."""
    return value.__name__ if isinstance(value, type) else str(value)
