from functools import partial

from mrskel.skeletons import Farm, For, Fork, Map, Phase, Pipe, Seq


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
