"""Calls of siblings that go to another process together, since a trip costs more than most.

A strand that reaches such a call stands and waits for company. A convoy grows for as long as
its calls prove quick, and a worker process hands back those that it has not begun in good time.
"""

from collections.abc import Sequence
from typing import cast

from mrskel.runtime.backend import CONVOY_SECONDS
from mrskel.runtime.requests import Call
from mrskel.runtime.run import Run
from mrskel.runtime.strands import Siblings, Strand
from mrskel.runtime.trace_recorder import Recorder
lazy from mrskel.runtime.remote.backend import RemoteBackend

_LARGEST, _MOST_GROWTH = 4096, 8


def convoy_size(siblings: Siblings, workers: int) -> int:
    """As many as were quick enough last time, but no more than one worker's share of the rest."""
    undrawn = max(siblings.expected - len(siblings.results), 0)
    left = undrawn + len(siblings.ready) + len(siblings.standing)
    return max(1, min(siblings.pace, left // workers))


def travel(
    convoy: Sequence[Strand], run: Run, recorder: Recorder | None, worker: int
) -> tuple[Strand, BaseException] | None:
    """Answer the calls at which these strands stand. Gives the one that failed, if any did."""
    backend, calls = cast("RemoteBackend", run.backend), [cast(Call, each.call) for each in convoy]
    start = recorder.now() if recorder else 0.0
    try:
        answers, seconds, error = (
            recorder.watch(lambda calls: backend.call_all(calls, run), calls)
            if recorder
            else backend.call_all(calls, run)
        )
    except BaseException as failure:
        answers, seconds, error = [], [], failure
    if recorder:
        _record(convoy, seconds[: len(answers)], recorder, worker, start)
    for strand, answer in zip(convoy, answers, strict=False):
        strand.call, strand.answer = None, answer
    if error is not None:
        failed = convoy[len(answers)]
        failed.call, failed.calling = None, calls[len(answers)].muscle
        return failed, error
    growth = min(CONVOY_SECONDS / max(sum(seconds), 1e-9), _MOST_GROWTH)
    convoy[0].siblings.pace = min(int(len(answers) * growth), _LARGEST)
    return None


def _record(
    convoy: Sequence[Strand], seconds: list[float], recorder: Recorder, worker: int, start: float
) -> None:
    """Each task bears an equal part of the trip."""
    transport = (recorder.now() - start - sum(seconds)) / max(len(seconds), 1)
    for strand, own in zip(convoy, seconds, strict=False):
        end = start + own + transport
        strand.note(cast(Call, strand.call), recorder, worker, start, end)
        start = end
