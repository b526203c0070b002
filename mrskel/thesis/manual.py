"""5-manual: the skeleton against the threads in `by_hand`."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import numpy as np

from mrskel import apps
from mrskel.inputs import Text
from mrskel.runtime.trace import duration_text
from mrskel.thesis import workloads
from mrskel.thesis.by_hand.histogram import by_bytes, by_pairs, histogram
from mrskel.thesis.by_hand.word_count import code_units, word_count
from mrskel.thesis.experiment import ByHand, Contest, Experiment
from mrskel.thesis.findings import Finding, above, time_ratio
from mrskel.thesis.records import Panel, fastest
from mrskel.thesis.scale import Scale
from mrskel.thesis.workloads import Workload

DEFAULT = "skeleton"


def contests(scale: Scale) -> list[Contest]:
    pool = ThreadPoolExecutor(scale.cores)  # Its threads end when the contests are dropped.
    return [_counting_words(scale, pool), _counting_levels(scale, pool)]


def _counting_words(scale: Scale, pool: Executor) -> Contest:
    novels = workloads.novels(math.ceil(60 * scale.size))
    # The hand-written program knows no accents, so neither side is given any.
    text = Text(each.encode("ascii", "ignore").decode() for each in novels.documents)
    units = code_units("\n".join(text.documents))
    by_hand = {
        f"by hand, {2**bits:,} slots": ByHand(
            partial(word_count, units, 2**bits, pool), lambda counts: dict(counts.items())
        )
        for bits in (15, 16, 17)
    }
    about = f"{len(units):,} characters of repeated novels"
    return Contest(Workload("Word count", about, apps.word_count(), text), {DEFAULT: {}, **by_hand})


def _counting_levels(scale: Scale, pool: Executor) -> Contest:
    image = workloads.photographs(math.ceil(150 * scale.size))
    by_hand = {
        f"by hand, {name}": ByHand(partial(histogram, image, count, pool))
        for name, count in (("single bytes", by_bytes), ("pairs of bytes", by_pairs))
    }
    workload = Workload("Histogram", workloads.pixels_text(image), apps.histogram(), image)
    return Contest(workload, {DEFAULT: {}, **by_hand})


def test(panels: Sequence[Panel]) -> Iterator[Finding]:
    for panel in panels:
        ours = panel.curves[DEFAULT][-1]
        best = fastest([curve[-1] for label, curve in panel.curves.items() if label != DEFAULT])
        mapping = float(np.median(ours.spent("map")))
        yield above(
            f"{panel.name}: on all cores, the skeleton is slower than the best program by hand.",
            "Ratio of times",
            time_ratio([ours], [best]),
            cause=f"The skeleton maps for {duration_text(mapping)} of its "
            f"{duration_text(ours.median)}. The best peer ({best.label}) takes "
            f"{duration_text(best.median)} in all.",
        )


MANUAL = Experiment(
    id="5-manual",
    title="The skeleton against hand-written threads",
    claim="The skeleton is slower than careful hand-written threads.",
    background="The skeleton runs with its default options, not with a store of the thesis. The "
    "programs by hand are compiled by numba too, and their threads are already running. The word "
    "count by hand knows only Latin and Cyrillic letters, starts with a table that need not grow, "
    "and leaves its counts in several tables. The skeleton handles every script and gathers one "
    "result.",
    against="workers",
    contests=contests,
    test=test,
)
