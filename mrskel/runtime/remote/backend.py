"""What the back ends with other processes have in common."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from mrskel.native.clock import add_compile_seconds
from mrskel.runtime.backend import Backend
from mrskel.runtime.remote.blocks import Array
from mrskel.runtime.remote.errands import Errand, Fetched, Reply, unsendable
from mrskel.runtime.remote.mirrors import Mirrors
from mrskel.runtime.remote.parcels import Lender
from mrskel.runtime.remote.pickling import Pickled, dump, load
from mrskel.runtime.requests import Call, muscle_name
from mrskel.runtime.run import Run

POLL_SECONDS = 0.05


class Answered(NamedTuple):
    """The answers to some calls, up to the first that raised `error`, and the time each took."""

    answers: list[Any]
    seconds: list[float]
    error: BaseException | None


class RemoteBackend(Backend, ABC):
    """Sends calls away. The thread that asked waits for the answers, so it stands for a process."""

    is_remote = True
    mirrors: Mirrors | None = None  # if the workers share our disk
    token_type: type

    @abstractmethod
    def carry(
        self, errand: Errand, tokens: list[Any], keep: int | None, run: Run
    ) -> tuple[Reply, list[Any]]:
        """Have a worker `serve` the errand. Gives its reply, and a token for each kept part."""

    def call(self, call: Call, run: Run) -> Any:
        if call.here:
            self.settle()
            return super().call(call, run)
        outcome = self.call_all([call], run)
        if outcome.error is not None:
            raise outcome.error
        return outcome.answers[0]

    def takes_company(self, call: Call) -> bool:
        return not call.here and call.keep is None and not self.tokens_in(call.x)

    def call_all(self, calls: Sequence[Call], run: Run) -> Answered:
        """Make the calls in one trip: at least the first, and then as many as are quick."""
        tokens: list[Any] = []
        with closing(Lender(self.mirrors)) as lender:
            errand = self._errand(calls, lender, tokens)
            reply, kept = self.carry(errand, tokens, calls[0].keep, run)
            lender.apply(reply.changes)
            answers = load(reply.results, lender.unpack(reply.parcel))
        add_compile_seconds(reply.compile_seconds)
        error = load(reply.error) if reply.error else None
        return Answered(answers if calls[0].keep is None else [kept], reply.seconds, error)

    def tokens_in(self, x: Any) -> set[type]:
        """The kinds of item in the list `x` that stand for values elsewhere."""
        if type(x) is not list:
            return set()
        delayed = getattr(sys.modules.get("dask.delayed"), "Delayed", self.token_type)
        kinds = set(map(type, x))
        return {kind for kind in kinds if issubclass(kind, self.token_type | delayed)}

    def _errand(self, calls: Sequence[Call], lender: Lender, tokens: list[Any]) -> Errand:
        arrays: list[Array] = []
        name = muscle_name(calls[0].muscle)
        bare = [(call.muscle, call.then, call.keep, call.spends_x) for call in calls]
        muscles = _dump(bare, arrays, f"{name}, with the globals that it uses,")
        captured = len(arrays)
        inputs = [self._without_tokens(call.x, tokens) for call in calls]
        pickled = _dump(inputs, arrays, f"The input of {name}")
        folder = self.mirrors.folder if self.mirrors else None
        return Errand(muscles, pickled, lender.pack(arrays, captured), folder)

    def _without_tokens(self, x: Any, tokens: list[Any]) -> Any:
        if not (kinds := self.tokens_in(x)):
            return x
        items = list(x)
        for place, item in enumerate(items):
            if type(item) in kinds:
                items[place] = Fetched(len(tokens))
                tokens.append(item)
        return items


def _dump(value: Any, arrays: list[Array], what: str) -> Pickled:
    try:
        return dump(value, arrays)
    except Exception as error:
        raise unsendable(what, error) from None
