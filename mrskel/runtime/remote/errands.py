"""What a worker process is asked to do, and how it does it."""

from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from mrskel.native.clock import compile_seconds
from mrskel.runtime.backend import CONVOY_SECONDS
from mrskel.runtime.remote import changes
from mrskel.runtime.remote.blocks import Array
from mrskel.runtime.remote.parcels import Borrower, Change, Parcel
from mrskel.runtime.remote.pickling import Pickled, dump, load
from mrskel.runtime.requests import Call


class Errand(NamedTuple):
    """Some calls, to be made in order. `folder` is for large results, if we share a disk."""

    calls: Pickled  # as tuples, without their inputs
    inputs: Pickled
    parcel: Parcel
    folder: Path | None


class Reply(NamedTuple):
    """A result for each call up to the first that failed, and how long each took."""

    results: Pickled
    parcel: Parcel
    changes: list[Change]
    seconds: list[float]
    compile_seconds: float
    error: Pickled | None


class Fetched(NamedTuple):
    """Stands in an input list for one of the values that the back end delivers itself."""

    number: int


def serve(errand: Errand, fetched: Sequence[Any]) -> tuple[Reply, list[Pickled]]:
    """Do the errand. Beside the reply come the parts that are to stay with this worker."""
    borrower, compiled_before = Borrower(errand.parcel), compile_seconds()
    results: list[Any] = []
    seconds: list[float] = []
    classes: list[type] = []
    kept, failure = [], None
    try:
        calls = _calls(errand, borrower.arrays, fetched, classes)
        _make_all(calls, classes, results, seconds)
        if calls[0].keep is not None:
            kept, results = list(map(dump, results.pop())), [None]
    except BaseException as error:
        failure = _portable(error)
    arrays: list[Array] = []
    try:
        pickled = dump(results, arrays)
    except Exception as error:
        pickled, failure = dump([]), _portable(unsendable("A muscle's result", error))
    parcel, compiling = borrower.pack(arrays, errand.folder), compile_seconds() - compiled_before
    return Reply(pickled, parcel, borrower.changes(), seconds, compiling, failure), kept


def unsendable(what: str, cause: Exception) -> TypeError:
    return TypeError(
        f"{what} cannot be sent to another process: {cause}. "
        'Make such things inside the muscle that uses them, or use backend="threads".'
    )


def _calls(
    errand: Errand, arrays: list[Array], fetched: Sequence[Any], classes: list[type]
) -> list[Call]:
    calls, inputs = load(errand.calls, arrays, classes), load(errand.inputs, arrays, classes)
    if fetched:
        inputs = [[_resolved(each, fetched) for each in x] for x in inputs]
    return [
        Call(muscle, x, then, keep=keep, spends_x=spends_x)
        for (muscle, then, keep, spends_x), x in zip(calls, inputs, strict=True)
    ]


def _resolved(item: Any, fetched: Sequence[Any]) -> Any:
    if not isinstance(item, Fetched):
        return item
    value = fetched[item.number]
    return load(value) if isinstance(value, Pickled) else value


def _make_all(
    calls: list[Call], classes: list[type], results: list[Any], seconds: list[float]
) -> None:
    muscles = {id(call.muscle): call.muscle for call in calls}.values()
    watch = changes.watch_muscles([*muscles], classes)
    deadline = perf_counter() + 2 * CONVOY_SECONDS
    for call in calls:
        start = perf_counter()
        results.append(_make(call))
        seconds.append((end := perf_counter()) - start)
        if end > deadline:  # other workers may be idle by now
            break
    try:
        changes.check_muscles(watch, calls[0].muscle)
    except RuntimeError:
        results.clear()
        raise


def _make(call: Call) -> Any:
    is_safe = call.spends_x or type(call.x) in changes.ATOMS
    watch = None if is_safe else changes.watch_input(call.x)
    result = call.muscle(call.x)
    answer = result if call.then is None else call.then(result)
    if watch:
        changes.check_input(watch, call.muscle, answer)
    return answer


def _portable(error: BaseException) -> Pickled:
    """The error itself if it survives the trip, else one that tells of it."""
    try:
        pickled = dump(error)
        load(pickled)
    except Exception as cause:
        substitute = RuntimeError(f"{type(error).__name__}: {error}")
        substitute.add_note(f"The original could not be sent from its process: {cause}")
        return dump(substitute.with_traceback(error.__traceback__))
    return pickled
