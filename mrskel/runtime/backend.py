"""Where muscles are called. A back end knows `Call`, and nothing about skeletons."""

from typing import Any

from mrskel.runtime.requests import Call
lazy from mrskel.runtime.run import Run

CONVOY_SECONDS = 0.05  # of muscles, for one trip to another process


class Backend:
    """Calls each muscle on the thread that asks: the back ends "threads" and "sequential".

    One instance serves one run.
    """

    is_remote = False  # whether muscles run in other processes

    def call(self, call: Call, run: Run) -> Any:
        """The answer to `call`."""
        result = run.frozen(call.muscle)(call.x)
        return result if call.then is None else call.then(result)

    def takes_company(self, call: Call) -> bool:
        """Whether `call` may share a trip with others."""
        return False

    def settle(self) -> None:
        """Bring home what muscles have changed in place, since a result is to be handed over."""

    def close(self) -> None:
        """Settle, and let go of everything, since the run has ended."""
