"""A sweep's table as it is shown: few columns, units, and a bar for each speedup."""

import html
from collections.abc import Callable

from mrskel.measure.wording import describe, option_text, size_text
from mrskel.tables import NO_FORMULAS
lazy from mrskel.measure.sweep_results import Point, Sweep

_MOST_ROWS, _BAR_PIXELS = 40, 80


def as_text(sweep: Sweep) -> str:
    columns = [[name, *cells] for name, cells in _columns(sweep).items()]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join([*map("  ".join, zip(*padded, strict=True)), *_notes(sweep)])


def as_html(sweep: Sweep) -> str:
    columns = {name: list(map(html.escape, cells)) for name, cells in _columns(sweep).items()}
    columns["speedup"] = list(map(str.__add__, columns["speedup"], _bars(sweep), strict=True))
    header = "".join(f"<th>{name}</th>" for name in columns)
    rows = ["<td>" + "</td><td>".join(row) + "</td>" for row in zip(*columns.values(), strict=True)]
    if (hidden := len(rows) - _MOST_ROWS) > 0:
        rows[_MOST_ROWS:] = [f'<td colspan="{len(columns)}">{hidden:,} more in .table</td>']
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    notes = "<br>".join(map(html.escape, _notes(sweep)))
    return (
        f'<div class="{NO_FORMULAS}" style="overflow-x: auto">'
        '<table style="margin-left: 0; white-space: nowrap; table-layout: auto">'
        f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table><p>{notes}</p></div>"
    )


def _columns(sweep: Sweep) -> dict[str, list[str]]:
    rows = sweep.rows
    cells: dict[str, Callable[[Point], str]] = {
        "time": lambda row: _time(row.seconds),
        "range": lambda row: f"{_time(min(row.times))} to {_time(max(row.times))}",
        "speedup": lambda row: f"{sweep.speedup(row):.2f}×",
        "self_speedup": lambda row: f"{sweep.speedup(row, 'self_speedup'):.2f}×",
    }
    if any(row.options["workers"] > 1 for row in rows):
        cells["karp_flatt"] = lambda row: f"{sweep.karp_flatt(row):.0%}".replace("nan%", "")
    if any(row.peak_bytes for row in rows):
        cells["peak_bytes"] = lambda row: f"{row.peak_bytes:,}"
    if any(row.memory.collections for row in rows):
        cells["collecting"] = lambda row: f"{row.memory.paused_share:.0%}"
        cells["spilled_bytes"] = lambda row: f"{row.memory.spilled_bytes:,}"
    options = {
        name: [_option(sweep, row, name) for row in rows] for name in sweep.plan.option_names
    }
    return options | {name: list(map(cell, rows)) for name, cell in cells.items()}


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def _option(sweep: Sweep, row: Point, name: str) -> str:
    value = row.options.get(name, "")
    if name == "workers" and value > sweep.cores:
        return f"{value}*"
    return size_text(value) if name == "heap" and value else option_text(value)


def _bars(sweep: Sweep) -> list[str]:
    speedups = [sweep.speedup(row) for row in sweep.rows]
    widths = [round(_BAR_PIXELS * each / max(speedups)) for each in speedups]
    return [
        f'<span style="display: inline-block; width: {width}px; border-top: 8px solid; '
        f'opacity: 0.45; margin: 0 {_BAR_PIXELS - width}px 0 6px"></span>'
        for width in widths
    ]


def _notes(sweep: Sweep) -> list[str]:
    notes = [f"Baseline: {describe(sweep.baseline.options) if sweep.baseline else 'not measured'}"]
    if any(row.options["workers"] > sweep.cores for row in sweep.rows):
        notes.append(f"* Oversubscribed: more workers than the cores, {sweep.cores}")
    if (fastest := sweep.fastest) and fastest.summary:
        notes.append(f"Fastest: {describe(fastest.options)}. {fastest.summary}")
    return notes
