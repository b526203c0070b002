"""Trace one run while no other measurement is under way."""

from collections.abc import Callable
from typing import Any

from mrskel.measure.plan import Configuration, check_rereadable
from mrskel.measure.stopwatch import Stopwatch
from mrskel.runtime import Trace
from mrskel.skeletons import SkeletonLike, as_skeleton

_PAINT_SECONDS = 0.25  # a whole new widget takes longer to paint than a plot


class LiveTrace:
    """`skeleton.trace(x, **options)`, which waits for its turn and which any thread may cancel.

    >>> LiveTrace(abs, -3, {"workers": 1}).run().result
    3
    """

    def __init__(self, skeleton: SkeletonLike, x: Any, options: Configuration) -> None:
        check_rereadable(x)
        self._skeleton, self._x, self._options = as_skeleton(skeleton), x, options
        self._stopwatch = Stopwatch()
        self.workers = self._skeleton.new_run(dict(options)).workers  # Refuses bad options, too.

    def run(self, show: Callable[[Trace], object] = lambda trace: None) -> Trace:
        """Nothing is measured while `show` runs. After `cancel`, this raises `CancelledError`."""
        with self._stopwatch.turn():
            self._stopwatch.let_browser_paint(_PAINT_SECONDS)
            show(trace := self._stopwatch.trace(self._skeleton, self._x, self._options))
        return trace

    def cancel(self) -> None:
        """End the run now."""
        self._stopwatch.cancel()
