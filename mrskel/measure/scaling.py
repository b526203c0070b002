"""The laws of speedup, fitted to one setting of a sweep."""

import math
from dataclasses import dataclass
from typing import Self

from mrskel.measure import laws


@dataclass(frozen=True)
class Scaling:
    """`work` and `span` are of the run on one worker. A law with too few points is None.

    >>> scaling = Scaling.fitted(work=8, span=2, speedups={1: 1.0, 2: 2.0})
    >>> scaling.serial, scaling.scalability, scaling.columns["parallelism"]
    (0.0, None, 4.0)
    """

    work: float
    span: float
    serial: float | None
    scalability: laws.Scalability | None

    @classmethod
    def fitted(cls, work: float, span: float, speedups: dict[int, float]) -> Self:
        points = list(speedups), list(speedups.values())
        parallel = sum(workers > 1 for workers in speedups)
        are_enough = parallel >= laws.LEAST_COUNTS_FOR_SCALABILITY
        serial = laws.fit_amdahl(*points) if parallel else None
        return cls(work, span, serial, laws.fit_scalability(*points) if are_enough else None)

    @property
    def columns(self) -> dict[str, float]:
        law = self.scalability
        return {
            "work": self.work,
            "span": self.span,
            "parallelism": self.work / self.span if self.span else math.nan,
            "serial_fraction": math.nan if self.serial is None else self.serial,
            "contention": law.contention if law else math.nan,
            "coherence": law.coherence if law else math.nan,
            "peak_workers": law.peak if law else math.nan,
        }
