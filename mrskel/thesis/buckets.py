"""6.1.1: the size of Phoenix's hash array."""

from collections.abc import Iterator, Sequence

from mrskel.thesis import workloads
from mrskel.thesis.experiment import Contest, Experiment
from mrskel.thesis.findings import Finding, needs, slower, time_ratio
from mrskel.thesis.records import Panel, Timing, fastest
from mrskel.thesis.scale import Scale
from mrskel.thesis.verdicts import all_of, any_of

_MANY_WORDS = 100_000
_PHOENIX = {"store": "phoenix"}
_WORSE, _MUCH_WORSE = 1.1, 1.5
_BEYOND_THE_CACHES = 2**22  # buckets, which take 34 MB for each thread


def contests(scale: Scale) -> list[Contest]:
    baseline = {**_PHOENIX, "buckets": 2**16}
    few, many = workloads.histogram(scale), workloads.word_count(scale, _MANY_WORDS)
    inputs = few, many, workloads.matrix_product(scale)
    return [Contest(each, {"phoenix": _PHOENIX}, baseline) for each in inputs]


def test(panels: Sequence[Panel]) -> Iterator[Finding]:
    most = _size(panels[0].timings[-1])
    yield from needs(most >= _BEYOND_THE_CACHES, "There is memory for arrays beyond the caches.")
    yield _no_size_suits_all(panels)
    for panel in panels:
        best = fastest(panel.timings)
        statement = f"{panel.name}: {most:,} buckets are much slower than the best number."
        yield slower(statement, panel.timings[-1:], [best], _MUCH_WORSE)


def _no_size_suits_all(panels: Sequence[Panel]) -> Finding:
    """Which size is fastest on a plateau is chance, so ask whether one size is on all plateaus."""
    bests = [fastest(panel.timings) for panel in panels]
    losses = {
        _size(at_size[0]): [
            time_ratio([each], [best]) for each, best in zip(at_size, bests, strict=True)
        ]
        for at_size in zip(*(panel.timings for panel in panels), strict=True)
    }
    verdict = all_of(any_of(loss.above(_WORSE) for loss in each) for each in losses.values())
    worst = {size: max(each, key=lambda loss: loss.median) for size, each in losses.items()}
    compromise = min(worst, key=lambda size: worst[size].median)
    evidence = (
        f"The best compromise is {compromise:,} buckets. Its worst ratio to an application's "
        f"best time: {worst[compromise]}; the bar is {_WORSE}."
    )
    cause = " ".join(
        f"{panel.name}, with {best.count('distinct_keys'):,} keys, is fastest at {_size(best):,}."
        for panel, best in zip(panels, bests, strict=True)
    )
    return Finding("No one size is near the best for every application.", verdict, evidence, cause)


def _size(timing: Timing) -> int:
    return int(timing.options["buckets"])


BUCKETS = Experiment(
    id="6.1.1",
    title="The size of the hash array",
    claim="The best size depends on the input. Past a limit set by the memory system, a larger "
    "array is much slower.",
    background="With few buckets, each is a long sorted list to search and to shift. With many, "
    "every thread must clear an array of 8 bytes a bucket, its look-ups miss the caches, and the "
    "join visits every bucket, empty or not.",
    against="buckets",
    contests=contests,
    test=test,
)
