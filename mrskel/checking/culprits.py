"""Two runs gave different answers. Go through the plain one again, to find the step to blame."""

import functools
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mrskel.checking.changes import Snapshot
from mrskel.checking.conduct import IN_ONE_PIECE, WRAP_ROUND, FoundError, exact
from mrskel.checking.outcomes import Outcome, difference
from mrskel.checking.report import Problem, blame
from mrskel.checking.twins import Twins, muscles_of, replace_muscles
from mrskel.mapreduce import MapReduce
from mrskel.native import CompileError
from mrskel.runtime.remote.pickling import shared_generators
from mrskel.runtime.requests import muscle_name
from mrskel.skeletons import Reduce, Scan, Seq, Skeleton, Stencil

PLAIN, COMPILED = "in plain Python", "when compiled"


@dataclass(frozen=True)
class _Step:
    """One muscle, or one skeleton that cuts its own input, in each way that it can be run."""

    muscles: list[Any]
    plain: Callable[[Any], Any]
    as_written: Callable[[Any], Any]
    in_chunks: Callable[[Any], Any] | None = None


class Search:
    """`problem` is the first step that differs when compiled or cut into `chunks`, if any.

    A step that draws random numbers is blamed only for want of another: a random pivot is fine.
    """

    def __init__(
        self, skeleton: Skeleton, x: Any, seed: int | None, chunks: int | None, is_random: bool
    ) -> None:
        self.options, self.chunks = IN_ONE_PIECE | {"seed": seed}, chunks
        self.is_random, self.written = is_random, Twins(is_plain=False)
        self.certain: Problem | None = None
        self.suspected: Problem | None = None
        program, x = Twins(is_plain=True, adapt=self._adapt)((skeleton, x))
        Outcome.of(program.run, x, **self.options)
        self.problem = self.certain or self.suspected

    def _adapt(self, original: Skeleton, twin: Skeleton) -> Skeleton:
        written = self.written(original)
        muscles = muscles_of(written)
        if not isinstance(twin, MapReduce | Reduce | Scan | Stencil):
            replace_muscles(twin, lambda role, plain: self._of_muscle(role, plain, muscles[role]))
            return twin
        replace_muscles(twin, lambda role, muscle: exact(muscle) if role == "op" else muscle)
        whole = (functools.partial(each.run, **self.options) for each in (twin, written))
        in_chunks = functools.partial(written.run, **self.options | {"chunks": self.chunks})
        first_to_last = sorted(muscles, key=lambda role: role != "mapper")
        step = _Step([muscles[role] for role in first_to_last], next(whole), next(whole), in_chunks)
        stand_in = Seq(lambda x: self._examined(step, list(x) if isinstance(x, Iterator) else x))
        vars(stand_in)["uses_store"] = original.uses_store
        return stand_in

    def _of_muscle(self, role: str, plain: Any, written: Any) -> Callable[..., Any]:
        def called(muscle: Any, args: tuple[Any, ...]) -> Any:
            result = muscle(*args)
            return list(result) if role == "split" else result

        step = _Step([written], *(functools.partial(called, each) for each in (plain, written)))
        return lambda *args: self._examined(step, args)

    def _examined(self, step: _Step, x: Any) -> Any:
        given, plain = Snapshot(x), Outcome.of(step.plain, x)
        if not (self.certain or given.is_spent()) and self._is_repeatable(step, x, plain):
            self.certain = None if self.is_random else self._compared(step, x, plain)
        if self.certain:
            raise FoundError
        return plain.result()

    def _is_repeatable(self, step: _Step, x: Any, plain: Outcome) -> bool:
        before, again = _generators(), Outcome.of(step.plain, x)
        found = difference(plain, again, x, "in one run", "in the next")
        if not found and _generators() == before:
            return True
        self.suspected = self.suspected or blame(
            "randomness",
            step.muscles[0],
            "gives different results for the same input, as with unseeded random numbers.",
            *filter(None, [found]),
            "For a mapper, pass seed=1 to run and to check. In other muscles, make a generator "
            "from a seed that comes with the input: np.random.default_rng(seed).",
        )
        return False

    def _compared(self, step: _Step, x: Any, plain: Outcome) -> Problem | None:
        written = Outcome.of(step.as_written, x)
        if found := difference(plain, written, x, PLAIN, COMPILED):
            return _when_compiled(step, found, plain, written)
        if step.in_chunks is None:
            return None
        pieces = f"in {self.chunks} chunks" if self.chunks else "in the usual chunks"
        found = difference(written, Outcome.of(step.in_chunks, x), x, "in one piece", pieces)
        return _when_split(step, found) if found else None


def _generators() -> bytes:
    return pickle.dumps(shared_generators())


def _when_compiled(step: _Step, found: str, plain: Outcome, written: Outcome) -> Problem:
    muscle, others = step.muscles[0], _with_others(step)
    if isinstance(written.error, CompileError):
        return Problem("compilation", muscle_name(muscle), str(written.error))
    if plain.is_past_64_bits() or isinstance(written.error, OverflowError):
        fault = f"{others}has an integer that overflows or wraps round."
        return blame("wrap-round", muscle, fault, found, WRAP_ROUND)
    causes = (
        "It must work without @ms.jit too. Only compiled code gets a list or a range as an array."
        if plain.error
        else f"The usual cause is an integer that overflows on the way. {WRAP_ROUND}"
    )
    return blame(
        "compilation", muscle, f"{others}behaves differently when compiled.", found, causes
    )


def _when_split(step: _Step, found: str) -> Problem:
    return blame(
        "split",
        step.muscles[0],
        f"{_with_others(step)}gives a result that depends on how the input is split.",
        found,
        "A mapper sees one chunk, so it misses pairs across a cut, and counts positions from the "
        "chunk's start. Work on one line or row at a time, or give a split= whose parts overlap. "
        "An operator must be associative, and accept its own results on either side.",
    )


def _with_others(step: _Step) -> str:
    others = " or ".join(map(muscle_name, step.muscles[1:]))
    return others and f"(or {others}) "
