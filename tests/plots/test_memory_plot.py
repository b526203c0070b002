import math

import pytest

import mrskel as ms
from mrskel.measure import MemoryUse
from mrskel.plots import plot_memory
from mrskel.runtime.memory_record import Collection, MemorySample

SAMPLES = (MemorySample(0, 100, 0, 0), MemorySample(1, 200, 400, 50), MemorySample(3, 0, 0, 0))
PAUSES = (Collection("spill", 1.5, 0.25, 650, 250), Collection("minor", 1, 0.75, 650, 250))


def drawn(figure, gid):
    return figure.findobj(lambda artist: artist.get_gid() == gid)


def test_the_spaces_are_stacked_under_the_limit_and_the_pauses_marked():
    figure = plot_memory(MemoryUse(4, 1000, SAMPLES, PAUSES, spilled_bytes=400), "$x_$")
    spaces, lanes = figure.axes
    assert [layer.get_paths()[0].get_extents().y1 for layer in spaces.collections] == [
        400,
        600,
        650,
    ]
    assert drawn(figure, "heap-limit")[0].get_ydata() == [1000, 1000]
    bars = [
        [tuple(bar.get_extents().intervalx) for bar in k.get_paths()] for k in lanes.collections
    ]
    assert bars == [[(1, 2)], [], [(1.5, 1.75)]]
    assert figure.texts[0].get_text() == (
        "$x_$\n4.0 s in all, 25% collecting. Peak 650 B of 1 kB; 400 B spilled to disk."
    )


@pytest.mark.parametrize(("heap", "words"), [(10**9, "650 B of 1 GB;"), (math.inf, "650 B;")])
def test_a_distant_limit_does_not_squash_the_spaces(heap, words):
    figure = plot_memory(MemoryUse(4, heap, SAMPLES))
    assert not drawn(figure, "heap-limit")
    assert figure.axes[0].get_ylim()[1] < 1000
    assert words in figure.texts[0].get_text()


def test_a_trace_draws_its_own_collections(assert_tidy):
    trace = ms.apps.word_count().trace(ms.datasets.novels(), store="serial", heap="1MB")
    figure = trace.plot_memory()
    (minors,) = drawn(figure, "pauses-minor")
    assert len(minors.get_paths()) == trace.counters["minor_collections"] > 0
    assert_tidy(figure)


def test_a_run_without_a_heap_says_so(assert_tidy):
    figure = ms.Seq(abs).trace(1).plot_memory()
    assert "no compiled MapReduce" in figure.texts[0].get_text()
    assert_tidy(figure)
