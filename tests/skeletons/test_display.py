import re
from functools import partial
from html import unescape

import pytest

import mrskel as ms
from mrskel.plots import STORE_COLOURS
from mrskel.skeletons import Farm, For, Fork, Map, Phase, Pipe, Seq
from mrskel.stores import BlockSink, Store


def test_repr_reads_like_the_program():
    program = Pipe(Farm(abs), Farm(For(2, abs), width=3), Fork(range, [min, partial(max)], sum))
    assert repr(program) == (
        "Pipe(Farm(Seq(abs)), Farm(For(2, Seq(abs)), width=3), "
        "Fork(range, [Seq(min), Seq(max)], sum))"
    )


def test_html_nests_and_escapes():
    html = Phase("<script>", Map(range, Seq(lambda x: x), sum))._repr_html_()
    assert "<script>" not in html
    assert html.index("&lt;script&gt;") < html.index("Map") < html.index("&lt;lambda&gt;")
    assert html.count("<div") == html.count("</div>")


def shown(thing):
    """The words of a diagram, in order."""
    return " ".join(unescape(re.sub("<[^>]*>", " ", thing._repr_html_())).split())


@ms.jit
def compiled(x):
    return x


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (Pipe(abs, compiled, str), "Pipe abs → compiled @jit → str"),
        (Pipe(), "Pipe no stages"),
        (Farm(partial(compiled), 3), "Farm compiled @jit 3 replicas"),
        (Map(range, abs, sum), "Map split range ↓ abs ↓ merge sum"),
        (Fork(range, [min, max], sum), "Fork split range ↓ min max ↓ merge sum"),
        (ms.If(bool, abs, str), "If if bool then abs otherwise str"),
        (For(4, abs), "For abs ↺ 4 times"),
        (ms.While(bool, abs), "While while bool ↓ abs ↺ test again"),
        (
            ms.DaC(bool, range, abs, sum),
            "DaC divide if bool then split range ↓ ↺ this DaC ↓ merge sum otherwise abs",
        ),
        (ms.Reduce(max), "Reduce fold each chunk max ↓ fold the totals max"),
        (ms.Scan(max), "Scan scan each chunk max ↓ scan the totals max ↓ carry into each max"),
        (ms.Stencil(sum, 2), "Stencil each window sum radius 2, edge 'nearest'"),
    ],
)
def test_each_skeleton_has_its_shape(program, words):
    assert shown(program) == words


def test_a_skeleton_of_ones_own_shows_its_arguments():
    class Best(ms.Skeleton):
        def __init__(self, rivals, judge, note):
            self._set(rivals=rivals, judge=judge, note=note)

        def plan(self, x, run):
            yield

    program = Best((Seq(abs), Seq(str)), max, "<i>$x_$")
    assert shown(program) == "Best rivals abs str judge max note = '<i>$x_$'"


def test_large_programs_are_folded_and_huge_ones_cut_short():
    small = Pipe(abs, Map(range, Farm(abs), sum))
    assert small._repr_html_().count("<details open") == 3
    assert "<details style" in Pipe(*[small] * 10)._repr_html_()
    deep = doubling = Seq(abs)
    for _ in range(2000):
        deep, doubling = For(1, deep), Pipe(doubling, doubling)
    for program in deep, doubling, Pipe(*[abs] * 20_000):
        html = program._repr_html_()
        assert len(html) < 500_000
        assert "…" in html or "not drawn" in html


def test_every_application_is_drawn():
    sizes = {"kmeans": [3], "life": [2], "string_match": [["a"]]}
    for name in filter(str.islower, ms.apps.__all__):
        program = getattr(ms.apps, name)(*sizes.get(name, []))
        assert shown(program).startswith(program.label)
        assert "…" not in shown(program)


@pytest.mark.parametrize(
    "options",
    [{"store": name} for name in ("serial", "concurrent", "cached", "phoenix", "hash")]
    + [{"store": "phoenix", "key_pool": True}],
    ids=str,
)
def test_a_map_reduce_opens_into_the_muscles_that_a_run_calls(options):
    program = ms.apps.word_count()
    called = dict.fromkeys(task.name for task in program.trace("a b a", workers=1, **options).tasks)
    drawn = re.findall("monospace[^>]*><bdi>(.*?)<", program.diagram(**options)._repr_html_())
    untaken = {"as_groups"} if "key_pool" in options else set()
    assert [name for name in dict.fromkeys(drawn[2:]) if name not in untaken] == list(called)


def test_the_bypass_is_drawn_only_where_it_is_tried():
    program = ms.apps.word_count()
    bypass = "if are_all_distinct then bypass as_groups otherwise store Map"
    assert bypass in shown(program.diagram("phoenix", key_pool=True))
    assert bypass not in shown(program.diagram("phoenix", key_pool=True, bypass=False))
    assert bypass not in shown(program.diagram("hash", key_pool=True))


def test_a_nested_store_is_unfolded_and_has_its_colour():
    program, opened = ms.apps.kmeans(2), r"<details open[^>]*><summary[^>]*><b><bdi>MapReduce"
    html = program.diagram("cached")._repr_html_()
    assert STORE_COLOURS["cached"] in html
    assert re.search(opened, html)
    assert not re.search(opened, program._repr_html_())


def test_a_plain_mapper_and_a_store_of_ones_own_are_drawn():
    class Mine(Store):
        def sink(self):
            return BlockSink(self.job)

        def skeleton(self):
            return Seq(sorted)

    assert "→ sorted → reduce Map" in shown(ms.apps.word_count().diagram(Mine))
    plain = ms.MapReduce(lambda chunk, emit: None, combine=max)
    assert "group by key → combine max phases map Map" in shown(plain)
    assert "store store → reduce Map" in shown(plain)


def test_a_diagram_refuses_what_a_run_would():
    with pytest.raises(ValueError, match="Did you mean 'phoenix'"):
        ms.apps.word_count().diagram("pheonix")
    with pytest.raises(ValueError, match="keys=range"):
        ms.apps.word_count().diagram("dense")
    with pytest.raises(ValueError, match="compiled mapper"):
        Seq(abs).diagram("phoenix")
