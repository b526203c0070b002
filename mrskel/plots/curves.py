"""Group a sweep's rows into curves, each with a label and a look of its own."""

from dataclasses import dataclass
from typing import Any

from mrskel.measure import Point, Sweep
from mrskel.measure.plan import Configuration, describe, distinct, option_text, without
from mrskel.plots.axis import Axis
from mrskel.plots.style import STORE_COLOURS, store_colour, variant_style


@dataclass(frozen=True)
class Curve:
    """The rows that differ only in the option on the x axis, and their places `x` along it."""

    label: str
    style: dict[str, Any]
    points: list[Point]
    x: list[float]


def curves_of(sweep: Sweep, axis: Axis) -> list[Curve]:
    """A curve for each setting of the plan, measured yet or not, so a live legend holds still."""
    settings = distinct(map(_setting, filter(axis.shows, sweep.plan.rows)))
    variants = distinct(filter(None, map(_variant, settings)))
    rows = [row for row in sweep.rows if axis.shows(row.options)]
    rows.sort(key=lambda row: axis.place(row.options))
    curves = []
    for setting in settings:
        points = [row for row in rows if _setting(row.options) == setting]
        label, x = describe(setting) or "default options", [axis.place(p.options) for p in points]
        curves.append(Curve(label, _style(setting, variants), points, x))
    return curves


def _setting(row: Configuration) -> Configuration:
    """One of these two options is on the x axis, and the other is the same for all curves."""
    return without(without(row, "workers"), "heap")


def _style(setting: Configuration, variants: list[Configuration]) -> dict[str, Any]:
    variant = _variant(setting)
    return {
        "color": store_colour(_store_name(setting)),
        "linewidth": 2,
        "markersize": 7,
        **variant_style(variants.index(variant) if variant else 0),
    }


def _variant(setting: Configuration) -> Configuration:
    """What colour alone does not show. Two stores of a user's own may share a colour."""
    return without(setting, "store") if _store_name(setting) in STORE_COLOURS else setting


def _store_name(setting: Configuration) -> str:
    return option_text(setting.get("store", "auto"))
