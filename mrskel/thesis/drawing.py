"""An experiment's figure: a column for each application, and a row for each quantity."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from mrskel.measure import Sweep, SweepPlan
from mrskel.measure.wording import describe
from mrskel.plots.axis import Axis, axis_for
from mrskel.plots.figures import framed_figure
from mrskel.plots.style import (
    FONT_SIZE,
    INK,
    STORE_COLOURS,
    scale_from_zero,
    style_axes,
    variant_style,
)
from mrskel.thesis.experiment import Experiment, Quantity
from mrskel.thesis.records import Panel
from mrskel.thesis.rounds import BASELINE
from mrskel.thesis.verdicts import Verdict

# For curves that are not named after a store. Paul Tol's colours.
_COLOURS = ("#4477aa", "#ee6677", "#228833", "#aa3377", "#ccbb44", "#66ccee")
_ROW_HEIGHT, _PIXELS_PER_INCH = 2.3, 130
_MOST_WIDE_PANELS = 3

Styles = dict[str, dict[str, Any]]


def draw(experiment: Experiment, panels: Sequence[Panel], cores: int, verdict: Verdict) -> Figure:
    styles, rows = _styles(panels), len(experiment.quantities)
    legend = [(Line2D([], [], **style), label) for label, style in styles.items()]
    figure = framed_figure(_caption(experiment, panels, verdict), legend, _ROW_HEIGHT * rows)
    gap = 0.2 if len(panels) <= _MOST_WIDE_PANELS else 0.5
    figure.subplots_adjust(left=0.09, right=0.98, wspace=gap, hspace=0.15)
    grid = figure.subplots(rows, len(panels), squeeze=False)
    for panel, column in zip(panels, grid.T, strict=True):
        axis = _axis(experiment, panel, cores)
        for quantity, axes in zip(experiment.quantities, column, strict=True):
            style_axes(axes, panel.name if axes is column[0] else "")
            _draw_curves(axes, axis, panel, quantity, styles)
            if len(panels) > _MOST_WIDE_PANELS:
                _fit_narrow(axes, experiment.against)
            if axes is not column[-1]:
                axes.set(xlabel="", xticklabels=[])
    for quantity, axes in zip(experiment.quantities, grid[:, 0], strict=True):
        axes.set_ylabel(quantity.label, color=INK, fontsize=FONT_SIZE)
    return figure


def _fit_narrow(axes: Axes, against: str) -> None:
    axes.set_title(axes.get_title("left"), loc="left", color=INK, size=FONT_SIZE - 1, weight="bold")
    axes.set_xlabel(against.capitalize())
    axes.tick_params(labelsize=FONT_SIZE - 2)


def as_png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=_PIXELS_PER_INCH, facecolor="white")
    return image.getvalue()


def _styles(panels: Sequence[Panel]) -> Styles:
    labels = dict.fromkeys(label for panel in panels for label in panel.curves)
    return {
        label: {
            "color": STORE_COLOURS.get(label, _COLOURS[number % len(_COLOURS)]),
            "linewidth": 2,
            "markersize": 6,
            **variant_style(number),
        }
        for number, label in enumerate(labels)
    }


def _caption(experiment: Experiment, panels: Sequence[Panel], verdict: Verdict) -> str:
    baseline, workers = panels[0].baseline, panels[0].timings[-1].options["workers"]
    is_apart = baseline.label == BASELINE
    against = describe(baseline.options) if is_apart else "a panel's fastest curve on 1 worker"
    held = f"All points are on {describe({'workers': workers})}. " * is_apart
    return (
        f"{experiment.id}  {experiment.title}. Verdict: {verdict}.\n"
        f"Speedup is against {against}. {held}"
        f"Points are medians of {len(baseline.laps)} rounds, and whiskers span them all."
    )


def _axis(experiment: Experiment, panel: Panel, cores: int) -> Axis:
    rows = tuple(timing.options for timing in panel.timings)
    return axis_for(Sweep(SweepPlan(rows, ()), (), cores), experiment.against)


def _draw_curves(axes: Axes, axis: Axis, panel: Panel, quantity: Quantity, styles: Styles) -> None:
    highest = 0.0
    for label, curve in panel.curves.items():
        values = np.array([quantity.of(panel, timing) for timing in curve])
        low, median, high = np.percentile(values, [0, 50, 100], axis=1)
        x = [axis.place(timing.options) for timing in curve]
        whiskers = median - low, high - median
        axes.errorbar(x, median, whiskers, elinewidth=1, capsize=3, label=label, **styles[label])
        highest = max(highest, min(high.max(), 2 * median.max()))  # One stall must not flatten all.
    axis.draw(axes)
    _scale(axes, highest, quantity.unit)


def _scale(axes: Axes, highest: float, unit: str) -> None:
    scale_from_zero(axes, 1 / 1.1 if unit == "%" else highest, unit)
    if unit == "%":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    elif not unit:
        axes.yaxis.set_major_formatter("{x:g}×")
