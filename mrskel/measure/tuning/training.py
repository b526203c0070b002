"""Sweeps of made-up workloads, for the learned tuner to learn from."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mrskel.measure.features import sample_features
from mrskel.measure.plan import Configuration, SweepPlan, distinct
from mrskel.measure.sweep_results import Sweep
from mrskel.measure.sweeping import LiveSweep
from mrskel.measure.workloads import Workload
from mrskel.runtime import usable_cores

SETTINGS: tuple[Configuration, ...] = (
    {"store": "auto"},
    {"store": "hash"},
    {"store": "hash", "buckets": 2**17},
    {"store": "partitioned", "buckets": 32},
    {"store": "partitioned"},
)

WORKLOADS = (
    *(Workload(10_000, keys) for keys in (30, 8000)),
    *(Workload(100_000, keys) for keys in (500, 60_000)),
    *(Workload(2_000_000, keys) for keys in (4, 800, 12_000, 50_000, 400_000, 1_600_000)),
    *(Workload(2_000_000, keys, "zipf") for keys in (60_000, 500_000)),
    *(Workload(2_000_000, keys, "sorted") for keys in (20_000, 800_000)),
    *(Workload(1_000_000, keys, kind="tuples") for keys in (400, 25_000, 600_000)),
    *(Workload(1_000_000, keys, kind="words") for keys in (6000, 400_000)),
    *(Workload(size, size // 20, "zipf", "words") for size in (40_000, 1_000_000)),
    *(Workload(20_000, keys, reduce="list") for keys in (20, 9000)),
    *(Workload(1_000_000, keys, reduce="list") for keys in (10, 1500, 40_000, 700_000)),
    Workload(1_000_000, 200_000, "zipf", reduce="list"),
)


def training_sweeps(
    workloads: Iterable[Workload] = WORKLOADS,
    folder: str | os.PathLike[str] | None = None,
    settings: Iterable[Configuration] = SETTINGS,
    repeats: int = 2,
) -> list[Sweep]:
    """Time each setting on one worker and on all. Each sweep is saved in `folder` as it ends.

    >>> (measured,) = training_sweeps([Workload(1000, 5, kind="words")], settings=SETTINGS[:2])
    >>> measured.features.distinct_keys
    5
    """
    counts = 1, usable_cores()
    plan = SweepPlan.of(distinct({"workers": n, **each} for each in settings for n in counts))
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
    sweeps = []
    for workload in workloads:
        sweeps.append(_swept(workload, plan, repeats))
        if folder is not None:
            sweeps[-1].save(Path(folder, f"{'-'.join(map(str, vars(workload).values()))}.json"))
    return sweeps


def _swept(workload: Workload, plan: SweepPlan, repeats: int) -> Sweep:
    skeleton, x = workload.skeleton, workload.make_input()
    measured = _QuickSweep(skeleton, x, plan, repeats).run()
    return replace(measured, answer=None, features=sample_features(skeleton, x))


class _QuickSweep(LiveSweep):
    """Compares only the answers' sizes: sorting them would take longer than all the runs."""

    def _compare(self, options: Configuration, answer: Any) -> None:
        super()._compare(options, len(answer))

    def _is_worth_replaying(self, options: Configuration) -> bool:
        return False
