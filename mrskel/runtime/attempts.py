"""Run a plan that may fail in one expected way, without failing the whole run."""

from dataclasses import replace
from typing import Any

from mrskel.runtime.requests import All, Call, Label, Muscle, Plan, muscle_name


class _Attempt:
    def __init__(self, expected: type[Exception]) -> None:
        self.expected = expected
        self.error: Exception | None = None

    def plan(self, inner: Plan[Any]) -> Plan[Any]:
        """`inner`, until any muscle of the attempt has raised the expected error."""
        answer = None
        try:
            while self.error is None:
                try:
                    request = inner.send(answer)
                except StopIteration as end:
                    return end.value
                if isinstance(request, Call):
                    request = replace(request, muscle=self._guarded(request), then=None)
                elif isinstance(request, All):
                    request = All(map(self.plan, request.plans), request.count)
                answer = None  # so that it does not outlive its use
                answer = yield request
            return None
        finally:
            inner.close()

    def _guarded(self, call: Call) -> Muscle:
        muscle, then = call.muscle, call.then

        def guarded(x: Any) -> Any:
            try:
                return then(muscle(x)) if then else muscle(x)
            except self.expected as error:
                self.error = self.expected(*error.args)  # without the frames, and all they hold
                return None

        guarded.__name__ = muscle_name(muscle)
        return guarded


def attempt(plan: Plan[Any], expected: type[Exception]) -> Plan[Any]:
    """The result of `plan`, or else the `expected` error, as a value.

    >>> import mrskel as ms
    >>> class Tolerant(ms.Skeleton):
    ...     def plan(self, x, run):
    ...         return (yield from attempt(ms.Map(list, int, sum).plan(x, run), ValueError))
    >>> Tolerant().run("123"), type(Tolerant().run("12x"))
    (6, <class 'ValueError'>)
    """
    trial, phase = _Attempt(expected), (yield Label(None))
    yield Label(phase)
    result = yield from trial.plan(plan)
    yield Label(phase)  # a plan that is cut short does not restore it
    return trial.error or result
