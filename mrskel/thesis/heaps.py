"""What the experiments on a shrinking heap share: their store, and the conditions to meet."""

import math
from collections.abc import Iterator, Mapping

from mrskel.measure.plan import Configuration
from mrskel.measure.wording import size_text
from mrskel.thesis import workloads
from mrskel.thesis.experiment import Contest
from mrskel.thesis.findings import Finding, Side, needs
from mrskel.thesis.records import Panel
from mrskel.thesis.scale import Scale
from mrskel.thesis.workloads import Workload

# More buckets than Phoenix's 256, as 6.1.1 advises, but few enough for the smallest heap.
_STORE = {"store": "phoenix", "buckets": 4096}


def squeezed(workload: Workload, curves: Mapping[str, Configuration]) -> Contest:
    """The baseline has no limit: a small heap would slow it too, and so hide what that costs."""
    stored = {label: {**_STORE, **options} for label, options in curves.items()}
    return Contest(workload, stored, baseline={**_STORE, "heap": math.inf})


def on_text(scale: Scale, curves: Mapping[str, Configuration]) -> list[Contest]:
    applications = workloads.word_count, workloads.inverted_index
    return [squeezed(application(scale), curves) for application in applications]


def needs_full_heap(panel: Panel) -> Iterator[Finding]:
    is_filled = all(curve[0].count("minor_collections") for curve in panel.curves.values())
    return needs(is_filled, f"{panel.name}: the smallest heap fills.")


def needs_whole_pool(panel: Panel) -> Iterator[Finding]:
    """A pool that is too small starts again and again, and forces collections of its own."""
    pooled = [timing for timing in panel.timings if timing.options.get("key_pool")]
    is_whole = all(each.count("pooled_keys") >= each.count("distinct_keys") for each in pooled)
    return needs(is_whole, f"{panel.name}: the key pool holds all the keys, in every heap.")


def where_counted(counter: str, one: Side, other: Side) -> tuple[Side, Side]:
    """Two curves, at just the heaps where either has the collections that `counter` counts."""
    both = [pair for pair in zip(one, other, strict=True) if any(t.count(counter) for t in pair)]
    return [first for first, _ in both], [second for _, second in both]


def sizes_text(side: Side) -> str:
    """The heaps of these points, as "4 MB" or "4 MB to 16 MB"."""
    ends = (size_text(side[end].options["heap"]) for end in (0, -1))
    return " to ".join(dict.fromkeys(ends))
