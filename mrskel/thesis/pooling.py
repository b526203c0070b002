"""6.2.1, 6.7 and 6.11: the key pool, and the bypass that its count of keys allows."""

from collections.abc import Iterator, Sequence

from mrskel.thesis import heaps, workloads
from mrskel.thesis.experiment import Contest, Experiment
from mrskel.thesis.findings import Finding, needs, needs_distinct_keys, slower
from mrskel.thesis.heaps import needs_full_heap, needs_whole_pool, sizes_text
from mrskel.thesis.records import Panel
from mrskel.thesis.scale import Scale

PLAIN, POOLED, BYPASSED = "no key pool", "key pool", "key pool and bypass"
_POOLS = {PLAIN: {"key_pool": False}, POOLED: {"key_pool": True, "bypass": False}}
_CLEARLY = 1.1


def test_repeating_keys(panels: Sequence[Panel]) -> Iterator[Finding]:
    for panel in panels:
        yield from needs_full_heap(panel)
        yield from needs_whole_pool(panel)
        plain, pooled = panel.curves[PLAIN], panel.curves[POOLED]
        half = len(plain) // 2
        statement = f"{panel.name}: in {sizes_text(plain[-half:])}, it is slower with the pool."
        yield slower(statement, pooled[-half:], plain[-half:])
        statement = f"{panel.name}: in {sizes_text(plain[:half])}, it is slower without the pool."
        yield slower(statement, plain[:half], pooled[:half])


def test_distinct_keys(panels: Sequence[Panel]) -> Iterator[Finding]:
    (panel,) = panels
    yield from needs_full_heap(panel)
    yield from needs_distinct_keys(panel)
    for plain, pooled in zip(panel.curves[PLAIN], panel.curves[POOLED], strict=True):
        yield slower(f"In {sizes_text([plain])}, it is slower with the pool.", [pooled], [plain])


def bypass_contests(scale: Scale) -> list[Contest]:
    """With 256 buckets for so many keys, the store would be too easy to beat."""
    store = {"store": "phoenix", "buckets": 2**16}
    curves = {**_POOLS, BYPASSED: {"bypass": True}}
    stored = {label: {**store, **options} for label, options in curves.items()}
    return [Contest(workloads.matrix_product(scale), stored)]


def test_bypass(panels: Sequence[Panel]) -> Iterator[Finding]:
    (panel,) = panels
    bypassed = panel.curves[BYPASSED][-1]
    yield from needs_distinct_keys(panel)
    yield from needs(bypassed.count("bypasses") > 0, "The bypass is taken.")
    for label, which in (POOLED, "with"), (PLAIN, "without"):
        statement = f"On all cores, storing {which} the pool is clearly slower than the bypass."
        yield slower(statement, panel.curves[label][-1:], [bypassed], _CLEARLY)


REPEATING_KEYS = Experiment(
    id="6.2.1",
    title="The key pool, where keys repeat",
    claim="The key pool costs time on large heaps, and pays on small ones.",
    background="The pool costs a look-up for each pair. In a JVM it saves a whole string object "
    "for each. Here it shrinks a pair only from 24 bytes to 16, so at best it spares a third of "
    "the minor collections. It also lets the store compare numbers in place of words, whatever "
    "the heap.",
    against="heap",
    contests=lambda scale: heaps.on_text(scale, _POOLS),
    test=test_repeating_keys,
)

DISTINCT_KEYS = Experiment(
    id="6.7",
    title="The key pool, where all keys are distinct",
    claim="No key of a matrix product repeats, so the key pool only costs time.",
    background="The pool finds no key twice, so it saves no memory. But ours may take only a share "
    "of the heap. When that is full, it forces a minor collection and starts again, which keeps "
    "the store's batches small. Without the pool, a young space of distinct keys can be too much "
    "for the store, which then drops its work and tries a smaller batch. The bypass is off.",
    against="heap",
    contests=lambda scale: [heaps.squeezed(workloads.matrix_product(scale), _POOLS)],
    test=test_distinct_keys,
)

BYPASS = Experiment(
    id="6.11",
    title="Bypassing the store",
    claim="Where all keys are distinct, skipping the store is clearly faster.",
    background="The bypass needs the key pool, which counts the keys. So it trades a look-up in a "
    "shared table for the store, the join and the laying out of value lists. Each new key makes "
    "the cores pass the pool's cache lines between them, which costs far more where they share no "
    "cache. Unlike the thesis's, our bypass would still call a reducer on each lone value.",
    against="workers",
    contests=bypass_contests,
    test=test_bypass,
    stretch=10,
)
