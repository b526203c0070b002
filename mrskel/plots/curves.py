"""Group a sweep's rows into curves, each with a label and a look of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mrskel.measure import Point, Sweep
from mrskel.measure.plan import Configuration, distinct, without
from mrskel.measure.wording import describe, option_text
from mrskel.plots.axis import Axis
from mrskel.plots.style import STORE_COLOURS, setting_colour, variant_style

_PINNED = {"alpha": 0.5, "linewidth": 1.5, "zorder": 1.5}


@dataclass(frozen=True)
class Curve:
    """The rows of `sweep` that differ only in the option on the x axis, and their places `x`."""

    label: str
    style: dict[str, Any]
    points: list[Point]
    x: list[float]
    sweep: Sweep
    pin: str | None = None  # the name of `sweep`, if it is a pinned one

    @property
    def is_pinned(self) -> bool:
        return self.pin is not None


def curves_of(sweep: Sweep, axis: Axis, pinned: Mapping[str, Sweep]) -> list[Curve]:
    """A curve for each setting of the plan, measured yet or not, so a live legend holds still."""
    sweeps = [(None, sweep), *pinned.items()]
    groups = [(name, each, rows) for name, each in sweeps for rows in _groups(each, axis)]
    variants: list[tuple[str | None, Configuration]] = []
    curves = []
    for name, each, rows in groups:
        setting = _setting(rows[0], axis)
        if (name, _variant(setting)) not in variants:
            variants.append((name, _variant(setting)))
        style = _style(setting, variants.index((name, _variant(setting))))
        points = [point for point in each.rows if point.options in rows]
        if name is None:
            label = describe(setting) or "default options"
        else:
            differs = axis.held_in(each) != axis.held
            details = describe({**setting, **(axis.held_in(each) if differs else {})})
            label, style = ": ".join(filter(None, [name, details])), style | _PINNED
        if axis.can_place(rows[0]):
            points.sort(key=lambda point: axis.place(point.options))
            x = [axis.place(point.options) for point in points]
        else:  # One measurement, whatever the x: a line from edge to edge, without markers.
            x = [place for place, _ in axis.workers_along()] if points else []
            points, style = points * 2, style | {"marker": ""}
            label += "" if axis.option in setting else f" (default {axis.option})"
        curves.append(Curve(label, style, points, x, each, name))
    return curves


def _groups(sweep: Sweep, axis: Axis) -> list[list[Configuration]]:
    held = axis.held_in(sweep).items()
    rows = [row for row in sweep.plan.rows if all(row[name] == value for name, value in held)]
    keys = [{**_setting(row, axis), "is_placed": axis.can_place(row)} for row in rows]
    return [
        [row for row, its_key in zip(rows, keys, strict=True) if its_key == key]
        for key in distinct(keys)
    ]


def _setting(row: Configuration, axis: Axis) -> Configuration:
    """Workers and heap are on the x axis, or else the same for all curves."""
    setting = without(without(row, "workers"), "heap")
    return setting if isinstance(row.get(axis.option), str) else without(setting, axis.option)


def _style(setting: Configuration, variant: int) -> dict[str, Any]:
    return {
        "color": setting_colour(setting),
        "linewidth": 2,
        "markersize": 7,
        **variant_style(variant),
    }


def _variant(setting: Configuration) -> Configuration:
    """What colour alone does not show. Two stores of a user's own may share a colour."""
    return without(setting, "store") if _store_name(setting) in STORE_COLOURS else setting


def _store_name(setting: Configuration) -> str:
    return option_text(setting.get("store", "auto"))
