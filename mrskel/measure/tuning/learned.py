"""A tuner that learns from sweeps which store suits which workload on which machine."""

import html
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from mrskel.measure.features import sample_features
from mrskel.measure.machine import describe_machine
from mrskel.measure.plan import Configuration, accepts, distinct, without
from mrskel.measure.saving import load_sweep
from mrskel.measure.sweep_results import Point, Sweep
from mrskel.measure.tuning.tree import Branch, Facts, Leaf, facts_of, fitted
from mrskel.measure.wording import describe
from mrskel.runtime.options import checked_integer
from mrskel.skeletons import SkeletonLike, as_skeleton
from mrskel.stores import STORES
from mrskel.tables import NO_FORMULAS

type Source = Sweep | str | os.PathLike[str]

_LEARNED = ("store", "buckets", "cache_slots", "key_pool", "bypass", "workers")
_HARMLESS = {"backend": "threads", "heap": math.inf}
_WORST_REGRET = 3.0  # Beyond it, how bad a bad setting is would only distract the tree.

_this_machine = cache(describe_machine)


def learn(sweeps: Source | Iterable[Source], depth: int = 4) -> LearnedTuner:
    """Fit a tree of at most `depth` questions to sweeps, their files, or a folder of those.

    >>> import mrskel as ms
    >>> measured = ms.sweep(ms.apps.word_count(), "to be", store="hash", workers=1, repeats=1)
    >>> learn([measured])
    hash...  # 1 sweep
    """
    depth, lessons = checked_integer("depth", depth, least=1), _lessons(sweeps)
    settings = distinct(setting for each in lessons for setting, _ in each.fixed)
    regrets = [[each.regret(setting) for setting in settings] for each in lessons]
    capped = np.fmin(regrets, _WORST_REGRET)  # which is also that of a setting that was not swept
    return LearnedTuner(fitted([each.facts for each in lessons], capped, settings, depth))


@dataclass(frozen=True, repr=False)
class LearnedTuner:
    """What `learn` gives. It displays as its tree.

    >>> import mrskel as ms
    >>> tuner = LearnedTuner(Leaf(({"store": "hash"},), sweeps=1))
    >>> tuner.options(ms.apps.word_count(), "to be", workers=1)
    {'store': 'hash', 'workers': 1}
    """

    tree: Leaf | Branch

    def options(self, skeleton: SkeletonLike, x: Any, **fixed: Any) -> dict[str, Any]:
        """`fixed`, and the tree's setting for a sample of `x`. Just `fixed` if there is none."""
        skeleton, machine = as_skeleton(skeleton), _this_machine()
        skeleton.new_run(fixed)  # Refuses bad options.
        features = sample_features(skeleton, x, fixed.get("seed"))
        for setting in self.tree.leaf_for(facts_of(features, machine)).ranking if features else ():
            if setting.get("workers", 0) >= machine.cores:
                setting = without(setting, "workers")
            # One store's buckets mean nothing to another.
            is_allowed = fixed.get("store", setting["store"]) == setting["store"]
            if is_allowed and accepts(skeleton, {**setting, **fixed}):
                return {**setting, **fixed}
        return fixed

    def run(self, skeleton: SkeletonLike, x: Any, **fixed: Any) -> Any:
        """Sample, choose and run."""
        return as_skeleton(skeleton).run(x, **self.options(skeleton, x, **fixed))

    def regret(self, sweeps: Source | Iterable[Source]) -> pd.DataFrame:
        """For each sweep, the time of the tree's choice and the rule's over the best fixed one's.

        Either is NaN if the sweep did not measure it. The cost of the sample is not in it.
        """
        rows = []
        for each in _lessons(sweeps):
            choice = self.tree.leaf_for(each.facts).ranking[0]
            sizes = each.facts["pairs"], each.facts["distinct keys"]
            rows.append((*sizes, describe(choice), each.regret(choice), each.regret({})))
        return pd.DataFrame(rows, columns=["pairs", "distinct_keys", "choice", "learned", "rule"])

    def __repr__(self) -> str:
        return "\n".join(self.tree.lines())

    def _repr_html_(self) -> str:
        return f'<pre class="{NO_FORMULAS}">{html.escape(repr(self))}</pre>'


@dataclass(frozen=True)
class _Lesson:
    """What one sweep teaches: the seconds of each setting. That of the rule is `{}`."""

    facts: Facts
    timed: list[tuple[Configuration, float]]

    @property
    def fixed(self) -> list[tuple[Configuration, float]]:
        return [(setting, time) for setting, time in self.timed if setting.get("store") in STORES]

    def regret(self, setting: Configuration) -> float:
        seconds = min((time for each, time in self.timed if each == setting), default=math.nan)
        return seconds / min(time for _, time in self.fixed)


def _lessons(sweeps: Source | Iterable[Source]) -> list[_Lesson]:
    sources = [sweeps] if isinstance(sweeps, Sweep | str | os.PathLike) else sweeps
    lessons = [_lesson(each, n) for n, source in enumerate(sources) for each in _opened(source)]
    if not lessons:
        raise ValueError("There is no sweep here. mrskel.measure.training_sweeps() makes some.")
    return lessons


def _opened(source: Source) -> list[Sweep | Path]:
    if isinstance(source, Sweep):
        return [source]
    return [*sorted(Path(source).glob("*.json"))] if Path(source).is_dir() else [Path(source)]


def _lesson(source: Sweep | Path, number: int) -> _Lesson:
    sweep = source if isinstance(source, Sweep) else load_sweep(source)
    name = f"The sweep at index {number}" if source is sweep else source
    if not (sweep.features and sweep.machine):
        raise ValueError(f"{name} has no features. Use ms.sweep on a compiled MapReduce.")
    rows = [row for row in sweep.rows if _is_comparable(row, sweep.cores)]
    timed = [(_setting(row, sweep.cores), row.seconds) for row in rows]
    lesson = _Lesson(facts_of(sweep.features, sweep.machine), timed)
    if not lesson.fixed:
        raise ValueError(f"{name} has no row that sets store= and leaves heap and backend alone.")
    return lesson


def _is_comparable(row: Point, cores: int) -> bool:
    """Not if its time was shaped by something that the tree neither sees nor sets."""
    others = row.options.keys() - {*_LEARNED, "seed", "progress"}
    is_usual = all(row.options[name] in (None, _HARMLESS.get(name)) for name in others)
    return is_usual and row.options["workers"] <= cores


def _setting(row: Point, cores: int) -> Configuration:
    """Without its defaults. So "every core" is one setting, whatever the machine."""
    defaults = {"store": "auto", "workers": cores}
    given = {name: row.options.get(name) for name in _LEARNED}
    return {name: value for name, value in given.items() if value not in (None, defaults.get(name))}
