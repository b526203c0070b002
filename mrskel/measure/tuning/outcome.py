"""What a search found, and what it tried on the way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

lazy import pandas as pd

from mrskel import tables
from mrskel.measure.plan import Configuration
from mrskel.measure.wording import describe
from mrskel.runtime.trace import duration_text

_HEAD = ("setting", "fastest run", "runs", "remark")


@dataclass
class Trial:
    """A setting, without the fixed options, and the times of those of its runs that ended.

    >>> Trial({"workers": 1}, [0.3, 0.2]).seconds
    0.2
    """

    setting: Configuration
    times: list[float] = field(default_factory=list)
    remark: str = ""

    @property
    def seconds(self) -> float:
        """The fastest run, since the first is often slow. Infinite if none ended."""
        return min(self.times, default=float("inf"))

    @property
    def name(self) -> str:
        return describe(self.setting) or "the default"


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Mapping[str, Any]):
    """The options to run with, fixed ones included. It displays as what was tried.

    The search took `seconds`, of which `compile_seconds` went to compiling.

    >>> import mrskel as ms
    >>> dict(ms.tune(sorted, [2, 1], workers=1, backend="threads"))
    {'workers': 1, 'backend': 'threads'}
    """

    options: Configuration
    trials: tuple[Trial, ...]
    verdict: str
    seconds: float
    compile_seconds: float

    def __getitem__(self, name: str) -> Any:
        return self.options[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.options)

    def __len__(self) -> int:
        return len(self.options)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each setting, in the order in which they were tried."""
        rows = [
            (each.name, each.seconds if each.times else None, len(each.times), each.remark)
            for each in self.trials
        ]
        return pd.DataFrame(rows, columns=["setting", "seconds", "runs", "remark"])

    def __repr__(self) -> str:
        rows = [_HEAD, *self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
        return "\n".join([f"Tuning({dict(self)})", *lines, self._summary()])

    def _repr_html_(self) -> str:
        chosen = tables.paragraph(f"Options: {dict(self)}")
        return chosen + tables.table(_HEAD, self._rows(), self._summary())

    def _rows(self) -> list[tuple[str, ...]]:
        return [
            (t.name, duration_text(t.seconds) if t.times else "", str(len(t.times)), t.remark)
            for t in self.trials
        ]

    def _summary(self) -> str:
        compiling = f", of which {duration_text(self.compile_seconds)} went to compiling"
        spent = duration_text(self.seconds) + compiling * bool(self.compile_seconds)
        return f"{self.verdict} The search took {spent}."
