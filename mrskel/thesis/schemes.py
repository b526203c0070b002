"""5-schemes: the four ways to store pairs, on each application."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mrskel.runtime.trace import duration_text
from mrskel.thesis import workloads
from mrskel.thesis.experiment import SPEEDUP, Contest, Experiment, Quantity
from mrskel.thesis.findings import Finding, above, needs, time_ratio
from mrskel.thesis.records import ByRound, Panel, Timing
from mrskel.thesis.scale import Scale
from mrskel.thesis.verdicts import Ratio, Verdict

_STORES = ("serial", "concurrent", "cached", "phoenix")
_APPLICATIONS = (
    *(workloads.word_count, workloads.inverted_index, workloads.histogram),
    *(workloads.kmeans, workloads.matrix_product),
)
_PAIRS_FOR_A_REPEATING_KEY = 10
_LEAST_GAIN = 1.15


def contests(scale: Scale) -> list[Contest]:
    curves = {store: {"store": store} for store in _STORES}
    return [Contest(application(scale), curves) for application in _APPLICATIONS]


def test(panels: Sequence[Panel]) -> Iterator[Finding]:
    repeating = [panel for panel in panels if _has_repeating_keys(panel.baseline)]
    most_workers = panels[0].timings[-1].options["workers"]
    yield from needs(most_workers > 1, "There are several cores, so that threads can collide.")
    yield from needs(bool(repeating), "Keys repeat in some application.")
    for panel in repeating if most_workers > 1 else ():
        yield _suffers(panel)
        yield _is_relieved(panel)


def _has_repeating_keys(timing: Timing) -> bool:
    return timing.count("pairs") > _PAIRS_FOR_A_REPEATING_KEY * timing.count("distinct_keys")


def _suffers(panel: Panel) -> Finding:
    """Phoenix's threads share nothing while they store, so they show what the cores can give."""
    shared, private = (_gain(panel.curves[store]) for store in ("concurrent", "phoenix"))
    finding = above(
        f"{panel.name}: the shared map gains less from the cores than private arrays do.",
        "Ratio of gains, private over shared",
        Ratio.of(private, shared),
        cause=f"From one worker to all, the shared map's speed is multiplied by "
        f"{np.median(shared):.2f}, and that of phoenix by {np.median(private):.2f}.",
    )
    if np.median(private) < _LEAST_GAIN:
        doubt = "The threads hardly ran at once, so they had little chance to collide."
        return replace(finding, verdict=Verdict.NOISE, cause=f"{finding.cause} {doubt}")
    return finding


def _is_relieved(panel: Panel) -> Finding:
    shared, cached = (panel.curves[store][-1] for store in ("concurrent", "cached"))
    hits = cached.count("hits") / max(1, cached.count("hits") + cached.count("misses"))
    first, second = (duration_text(float(np.median(_storing(each)))) for each in (shared, cached))
    return above(
        f"{panel.name}: on all cores, storing takes longer without the cache.",
        "Ratio of times",
        Ratio.of(_storing(shared), _storing(cached)),
        cause=f"It takes {first} against {second}, and {hits:.0%} of the pairs hit the cache. "
        f"For whole runs the ratio is {time_ratio([shared], [cached])}.",
    )


def _gain(curve: Sequence[Timing]) -> ByRound:
    return _storing(curve[0]) / _storing(curve[-1])


def _storing(timing: Timing) -> ByRound:
    return timing.spent("store", "flush", "join")


SCHEMES = Experiment(
    id="5-schemes",
    title="Four ways to store the pairs",
    claim="Where keys repeat, threads collide in the shared map, and a cache relieves it.",
    background="Threads can collide only while they store, so the test times those phases alone: "
    "store, flush and join. A collision need not be a wait for a lock. Two cores that write to "
    "one key's entry also pass its cache line back and forth. The matrix product repeats no key, "
    "and is drawn but not judged.",
    against="workers",
    contests=contests,
    test=test,
    quantities=(SPEEDUP, Quantity("Time storing", lambda _, timing: _storing(timing), "s")),
)
