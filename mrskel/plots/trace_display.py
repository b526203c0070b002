"""How a notebook shows a trace: its figures, a small timeline, and where the time went."""

from mrskel import tables
from mrskel.measure.wording import size_text
from mrskel.plots.figures import to_svg
from mrskel.plots.timeline import TimelinePlot
from mrskel.runtime import Trace
from mrskel.runtime.trace import duration_text


def trace_html(trace: Trace) -> str:
    """A compact table, the summary and any advice, and a small timeline.

    >>> import mrskel as ms
    >>> "<th>span</th>" in trace_html(ms.Map(range, abs, sum).trace(4))
    True
    """
    figures = _figures(trace)
    table = tables.table(list(figures), [list(figures.values())], trace.summary)
    picture = to_svg(TimelinePlot(trace).draw(is_small=True), "A timeline of the run")
    return f'{table}{tables.paragraph(trace.advice)}<div style="max-width: 760px">{picture}</div>'


def _figures(trace: Trace) -> dict[str, object]:
    """The first five always, and the others where the run had any."""
    peak = trace.counters.get("peak_bytes")
    optional = {
        "compiling": trace.compile_seconds and duration_text(trace.compile_seconds),
        "store": trace.choices.get("store"),
        "pairs": trace.counters.get("pairs"),
        "peak memory": peak and size_text(peak),
        "pauses": len(trace.collections),
    }
    return {
        "predicted time" if trace.is_predicted else "time": duration_text(trace.seconds),
        "workers": trace.workers,
        "tasks": len(trace.tasks),
        "work": duration_text(trace.work),
        "span": duration_text(trace.span),
    } | {name: value for name, value in optional.items() if value}
