"""5.5, 6.8 and 6.9: what the garbage collector costs, and two ways to tune it."""

from collections.abc import Iterator, Sequence

import numpy as np

from mrskel.thesis import heaps
from mrskel.thesis.experiment import SPEEDUP, Experiment, Quantity
from mrskel.thesis.findings import Finding, above, alike, needs, slower
from mrskel.thesis.heaps import needs_full_heap, needs_whole_pool, sizes_text, where_counted
from mrskel.thesis.records import PAUSES, ByRound, Panel, Timing
from mrskel.thesis.verdicts import Ratio

_BADLY = 1.5
SMALL_YOUNG, LARGE_YOUNG = "old:young 2:1", "old:young 1:1"
_YOUNG_SPACES = {
    SMALL_YOUNG: {"key_pool": True, "young": 1 / 3},
    LARGE_YOUNG: {"key_pool": True, "young": 1 / 2},
}
_COLLECTORS = {name: {"key_pool": True, "collector": name} for name in ("copying", "compacting")}


def share_collecting(panel: Panel, timing: Timing) -> ByRound:
    """The pauses, less the storing in them, which the largest heap does too but with no pause."""
    storing = panel.timings[-1].spent("store", "join", "partition")
    return np.maximum(timing.spent(*PAUSES.values()) - storing, 0) / timing.seconds


def test_share(panels: Sequence[Panel]) -> Iterator[Finding]:
    for panel in panels:
        curve = panel.timings
        filled = [timing for timing in curve if timing.count("minor_collections")]
        yield from needs_full_heap(panel)
        yield from needs(len(filled) > 1, f"{panel.name}: at least two heaps fill.")
        yield from needs(curve[-1] not in filled, f"{panel.name}: the largest heap does not fill.")
        if len(filled) > 1:
            yield _share_grows(panel, filled[0], filled[-1])
        small, large = sizes_text(curve[:1]), sizes_text(curve[-1:])
        statement = f"{panel.name}: a run is much slower in {small} than in {large}."
        yield slower(statement, curve[:1], curve[-1:], _BADLY)


def _share_grows(panel: Panel, small: Timing, large: Timing) -> Finding:
    """A share may be nothing, and so make a poor divisor. What it leaves never is."""
    more, less = share_collecting(panel, small), share_collecting(panel, large)
    return above(
        f"{panel.name}: collecting takes a larger share in {sizes_text([small])} than in "
        f"{sizes_text([large])}.",
        "Ratio of the shares left for the program, large heap over small",
        Ratio.of(1 - less, 1 - more),
        cause=f"Collecting takes {np.median(more):.0%} against {np.median(less):.0%}.",
    )


def test_young(panels: Sequence[Panel]) -> Iterator[Finding]:
    for panel in panels:
        yield from needs_full_heap(panel)
        yield from needs_whole_pool(panel)
        curves = panel.curves[SMALL_YOUNG], panel.curves[LARGE_YOUNG]
        small, large = where_counted("minor_collections", *curves)
        if small:
            statement = f"{panel.name}: in {sizes_text(small)}, 2:1 is slower than 1:1."
            yield slower(statement, small, large)


def test_collectors(panels: Sequence[Panel]) -> Iterator[Finding]:
    """The collectors differ only in major collections, so heaps that have none tell nothing."""
    words, index = panels
    for panel in panels:
        yield from needs_whole_pool(panel)
    copying, compacting = where_counted("major_collections", *words.curves.values())
    yield from needs(len(copying) > 1, f"{words.name}: two heaps have major collections.")
    if len(copying) > 1:
        statement = f"{words.name}: in {sizes_text(copying[-1:])}, compacting is the slower."
        yield slower(statement, compacting[-1:], copying[-1:])
        statement = f"{words.name}: in {sizes_text(copying[:1])}, copying is the slower."
        yield slower(statement, copying[:1], compacting[:1])
    copying, compacting = where_counted("major_collections", *index.curves.values())
    yield from needs(bool(copying), f"{index.name}: some heap has major collections.")
    if copying:
        statement = f"{index.name}: in {sizes_text(copying)}, compacting is as fast as copying."
        yield alike(statement, compacting, copying)


SHARE = Experiment(
    id="5.5",
    title="Time spent collecting as the heap shrinks",
    claim="As the heap shrinks, the collector's share of the time grows until it harms speedup "
    "badly.",
    background="Our minor collection also stores the young pairs, which is the program's work and "
    "no part of a JVM's pause. So the share drawn is the time paused, less the time that the "
    "largest heap takes to store, join and partition. What remains is starting the store afresh "
    "in each pause, major collections and spilling.",
    against="heap",
    contests=lambda scale: heaps.on_text(scale, {"phoenix": {}}),
    test=test_share,
    quantities=(SPEEDUP, Quantity("Share collecting", share_collecting, "%")),
)

YOUNG = Experiment(
    id="6.8",
    title="A larger young generation",
    claim="With the key pool on, old and young spaces of 1:1 are faster than 2:1.",
    background="In a JVM, the keys that the pool replaces die young, and a dead object costs a "
    "minor collection nothing, so fewer collections are a plain gain. Here those keys are never "
    "allocated, and every young pair must be stored, however large the young space is. A larger "
    "one saves the fixed cost of some pauses. But it leaves less old space, and less room for the "
    "store to work in. A store that runs out of room starts again with smaller batches, each of "
    "which has that fixed cost.",
    against="heap",
    contests=lambda scale: heaps.on_text(scale, _YOUNG_SPACES),
    test=test_young,
)

COLLECTORS = Experiment(
    id="6.9",
    title="Two collectors",
    claim="For word count, the default collector wins on large heaps and the other on small ones. "
    "For the inverted index they are alike.",
    background="This is an analogue. The thesis compares two of the JVM's collectors for the young "
    "generation, and ours are for the old. Copying, the default, hashes the survivors into a "
    "reserve, so it collects and spills sooner. Compacting needs no reserve, but sorts, both "
    "in its pauses and in the last merge, which counts as “join”. And a fuller old space "
    "leaves the store less room, so minor collections may have to work in smaller batches. A JVM "
    "cannot spill, so room is worth more to it than to us.",
    against="heap",
    contests=lambda scale: heaps.on_text(scale, _COLLECTORS),
    test=test_collectors,
)
