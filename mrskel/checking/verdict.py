"""`check`: one plain run, some parallel ones, and a search for the cause if they differ."""

import functools
import itertools
import math
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.checking.conduct import Conduct
from mrskel.checking.culprits import PLAIN, Search
from mrskel.checking.outcomes import Outcome, difference
from mrskel.checking.report import Problem, Report
from mrskel.checking.samples import sample_of
from mrskel.checking.twins import Twins, replace_muscles
from mrskel.mapreduce import MapReduce
from mrskel.native import CompileError
from mrskel.runtime.options import checked_integer
from mrskel.skeletons import Skeleton, SkeletonLike, While
from mrskel.skeletons.seq import as_skeleton

_TRIALS = ((1, 1), (2, None), (2, 2), (3, 3), (4, 7), (4, 64))  # workers and chunks
_WATCHED_CALLS = 100  # of each muscle; all of them, once something is known to be wrong
_SEEDED = "Random numbers differ when compiled or split, so only worker counts were compared."


def check(
    skeleton: SkeletonLike, x: Any, *, seed: int | None = None, limit: int | None = 1_000_000
) -> Report:
    """Run a program as plain Python and in parallel, and explain the first difference.

    The runs get copies of `x` and of the muscles' globals. Of an input with more than `limit`
    characters or numbers, only the start is checked. `seed` is the option of `run`.

    >>> import mrskel as ms
    >>> def minus(a, b):
    ...     return a - b
    >>> ms.check(ms.Reduce(minus), [9, 5, 1])
    minus is not associative...minus(minus(9, 5), 1) is 3 and minus(9, minus(5, 1)) is 5...
    """
    program = as_skeleton(skeleton, "What ms.check takes first")
    program.new_run({"seed": seed})
    limit = None if limit is None else checked_integer("limit", limit, least=1)
    x, notes = sample_of(x, limit, cuts_tuples=isinstance(program, MapReduce))
    case = _Case(program, x, seed, notes)
    with _generators_kept(), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        problem = case.first_problem()
    return Report([problem] if problem else [], notes)


@dataclass
class _Case:
    program: Skeleton
    x: Any
    seed: int | None
    notes: list[str]
    is_random: bool = False  # whether the seed changes the result

    def first_problem(self) -> Problem | None:
        plain = self._plain_run(_WATCHED_CALLS)
        if plain.has_changed and not plain.problem:
            return self._plain_run(math.inf).problem or _UNSEEN_CHANGE
        if plain.problem:
            return plain.problem
        self.is_random = self._depends_on_seed(plain.outcome)
        expected = None if self.is_random else plain.outcome
        for workers, chunks, outcome in self._trials(plain.turns):
            self._raise_if_both_fail(plain.outcome, outcome)
            expected, way = expected or outcome, f"with workers={workers}, chunks={chunks}"
            first = "on one worker" if self.is_random else PLAIN
            if found := difference(expected, outcome, self.x, first, way):
                return plain.overflow or self._explained(found, chunks)
        if not plain.overflow:
            self.notes.insert(0, _SEEDED if self.is_random else _AGREED)
        return plain.overflow

    def _plain_run(self, watched: float) -> Conduct:
        return Conduct(self.program, self.x, self.seed, watched)

    def _depends_on_seed(self, outcome: Outcome) -> bool:
        seeds = () if self.seed is None else range(self.seed + 1, self.seed + 4)
        others = (Conduct(self.program, self.x, seed, 0).outcome for seed in seeds)
        return any(difference(outcome, other, self.x, "", "") for other in others)

    def _trials(self, turns: int) -> Iterator[tuple[int, int | None, Outcome]]:
        """The program as it was written. One twin serves, since no muscle changes anything."""
        bound = functools.partial(_bounded, itertools.count(), len(_TRIALS) * (1000 + 10 * turns))
        program, x = Twins(is_plain=False, adapt=bound)((self.program, self.x))
        for workers, chunks in _TRIALS:
            options = {"workers": workers, "chunks": None if self.is_random else chunks}
            outcome = Outcome.of(program.run, x, seed=self.seed, progress=False, **options)
            yield workers, options["chunks"], outcome.drawn()

    def _raise_if_both_fail(self, plain: Outcome, written: Outcome) -> None:
        if plain.error is not None and written.error is not None:
            error = plain.error if isinstance(written.error, CompileError) else written.error
            for note in self.notes:
                error.add_note(note)
            raise error

    def _explained(self, found: str, chunks: int | None) -> Problem:
        is_split = chunks != 1 and not self.is_random  # then a later triple may break the law
        problem = self._plain_run(math.inf).problem if is_split else None
        problem = problem or Search(self.program, self.x, self.seed, chunks, self.is_random).problem
        return problem or Problem("timing", "", _UNEXPLAINED.format(found))


@contextmanager
def _generators_kept() -> Iterator[None]:
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])  # noqa: NPY002


def _bounded(turns: Iterator[int], most: int, _original: Skeleton, twin: Skeleton) -> Skeleton:
    """A loop that ends in plain Python may never end once its number has wrapped round."""

    def counting(_role: str, condition: Any) -> Any:
        @functools.wraps(condition, updated=())
        def counted(x: Any) -> Any:
            if next(turns) > most:
                raise RuntimeError("A While loop goes on far longer than in plain Python")
            return condition(x)

        return counted

    if isinstance(twin, While):
        replace_muscles(twin, counting)
    return twin


_AGREED = f"Plain Python and {len(_TRIALS)} runs with other workers and chunks agree on this input."
_UNEXPLAINED = (
    "The result changes from run to run, though no one muscle could be blamed.\n{}\n"
    "Look for something that calls share, such as a file, a clock or a class's attribute."
)
_UNSEEN_CHANGE = Problem(
    "shared state",
    "",
    "The program changes its input or shared state, outside the muscles that check can watch.",
)
