"""On a stream, any program is a row of stages.

    Pipe(read, Farm(Pipe(blur, shrink), 3), write)

              ┌ blur ┐   ┌ shrink ┐
    read ───▶ │ blur │ ▶ │ shrink │ ───▶ write
              └ blur ┘   └ shrink ┘

A `Pipe` joins rows, a `Farm` multiplies widths, and most other skeletons are one stage.
"""

from dataclasses import dataclass
from typing import Any

from mrskel.runtime.requests import Plan
from mrskel.runtime.run import Run


@dataclass(frozen=True)
class Stage:
    """`width` replicas of the skeleton `body`, each of which takes one item at a time.

    `inside` holds the pipes and farms around it, outermost first.

    >>> import mrskel as ms
    >>> [(each.body, each.width) for each in ms.Pipe(abs, ms.Farm(str, 3)).stream_stages(8)]
    [(Seq(abs), 1), (Seq(str), 3)]
    """

    body: Any
    width: int = 1
    inside: tuple[Any, ...] = ()

    def within(self, outer: Any, replicas: int = 1) -> Stage:
        """This stage, as a part of `outer`."""
        return Stage(self.body, self.width * replicas, (outer, *self.inside))

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        """What the stage does with one item."""
        return (yield from self.body.plan(x, run))
