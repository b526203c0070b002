"""Group a sweep's rows into curves, each with a label and a look of its own."""

from dataclasses import dataclass
from typing import Any

from mrskel.measure import Point, Sweep
from mrskel.measure.plan import Configuration, describe, distinct, option_text, without
from mrskel.plots.style import STORE_COLOURS, store_colour, variant_style


@dataclass(frozen=True)
class Curve:
    """The rows that differ only in their workers, fewest workers first."""

    label: str
    style: dict[str, Any]
    points: list[Point]

    @property
    def workers(self) -> list[int]:
        """Where the points lie along the x axis."""
        return [point.options["workers"] for point in self.points]


def curves_of(sweep: Sweep) -> list[Curve]:
    """A curve for each setting of the plan, measured yet or not, so a live legend holds still."""
    settings = distinct(without(row, "workers") for row in sweep.plan.rows)
    variants = distinct(filter(None, map(_variant, settings)))
    rows = sorted(sweep.rows, key=lambda row: row.options["workers"])
    return [
        Curve(
            label=describe(setting) or "default options",
            style=_style(setting, variants),
            points=[row for row in rows if without(row.options, "workers") == setting],
        )
        for setting in settings
    ]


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
