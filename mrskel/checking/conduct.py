"""Run a program as plain sequential Python, and watch how its muscles behave."""

import copy
import functools
import operator
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from mrskel.checking.changes import GENERATORS, Snapshot, State, memory_of
from mrskel.checking.outcomes import Outcome
from mrskel.checking.report import Problem, blame
from mrskel.checking.twins import Twins, replace_muscles
from mrskel.mapreduce.combiner_check import LawError, regrouping
from mrskel.runtime.origins import Origin
from mrskel.skeletons import DaC, Fork, Map, Skeleton, While

IN_ONE_PIECE: dict[str, Any] = {"backend": "sequential", "chunks": 1, "progress": False}
WRAP_ROUND = (
    "Python's integers have no limit. Compiled ones wrap round at 64 bits, and NumPy's at their "
    "own width, which is 8 bits for a pixel. Write int(value) to widen a narrow one; beyond 64 "
    "bits use floats, or Python's integers without @ms.jit."
)
_EXACT: dict[Any, Any] = {np.add: operator.add, np.multiply: operator.mul}


class FoundError(Exception):
    """Ends a run that has shown its problem."""


class Conduct:
    """One run. The first `watched` calls of each muscle are examined, and the end of the run."""

    def __init__(self, skeleton: Skeleton, x: Any, seed: int | None, watched: float) -> None:
        self.watched, self.twins = watched, Twins(is_plain=True, adapt=self._adapt)
        self.problem: Problem | None = None
        self.overflow: Problem | None = None
        self.turns = 0  # of all While loops
        self._shared: list[dict[int, Any]] = []  # among the parts of each split under way
        program, x = self.twins((skeleton, x))
        given, state = Snapshot(x), State(self.twins.variables)
        self._callers = set(map(memory_of, given.reached.values()))
        with np.errstate(all="ignore", over="log", call=self):
            self.outcome = Outcome.of(program.run, x, seed=seed, **IN_ONE_PIECE).drawn()
        if isinstance(error := self.outcome.error, LawError):
            self.problem = _broken_law(error)
        self.has_changed = bool(given.changed() or state.first_change())

    def write(self, message: str) -> None:
        """NumPy calls this on an overflow. It does not say whether of integers or of floats."""
        frame = sys._getframe(1)
        kinds = {each.dtype.kind for each in frame.f_locals.values() if _is_numpy(each)}
        if "scalar" in message and kinds & {"i", "u"} and not self.overflow:
            name, at = frame.f_code.co_name, Origin(frame.f_code.co_filename, frame.f_lineno)
            text = f"{name} has a NumPy integer that overflows and wraps round.\n  {at}"
            self.overflow = Problem("wrap-round", name, f"{text}\n{WRAP_ROUND}")

    def _adapt(self, _original: Skeleton, twin: Skeleton) -> Skeleton:
        replace_muscles(twin, functools.partial(self._spy, twin))
        return twin

    def _spy(self, owner: Skeleton, role: str, muscle: Any) -> Callable[..., Any]:
        inner = exact(muscle) if role == "op" else muscle
        has_parts, calls, last = isinstance(owner, Map | Fork | DaC), 0, list[Any]()

        @functools.wraps(muscle, updated=())
        def spy(*args: Any) -> Any:
            nonlocal calls
            calls += 1
            self.turns += isinstance(owner, While)
            if has_parts and role == "merge" and self._shared:
                self._shared.pop()
            is_watched = calls <= self.watched
            operands = (
                Outcome.of(copy.deepcopy, args).value if is_watched and role == "op" else None
            )
            result = self._examined(muscle, inner, args) if is_watched else inner(*args)
            if operands:
                self._regroup(spy, inner, last, args[0], operands)
                last[:] = result, operands
            if has_parts and role == "split" and np.iterable(result):
                result = list(result)
                self._shared.append(_common_to(result) if is_watched else {})
            return result

        return spy

    def _examined(self, muscle: Any, inner: Any, args: tuple[Any, ...]) -> Any:
        given, state = Snapshot(args), State(self.twins.variables)
        result = inner(*args)
        for each in given.changed():
            if memory_of(each) in self._callers:
                self._found(_changed_input(muscle, each, "It is the caller's own data"))
            if any(id(each) in shared for shared in self._shared):
                self._found(_changed_input(muscle, each, "Other parts of the split hold it too"))
        if change := state.first_change():
            self._found(_changed_state(muscle, *change))
        return result

    def _regroup(self, named: Any, op: Any, last: list[Any], a: Any, operands: Any) -> None:
        """If this call goes on from the last, the two make op(op(a, b), c) of real neighbours."""
        if last and last[0] is a and (error := regrouping(op, *last[1], operands[1])):
            self._found(_broken_law(error, named))

    def _found(self, problem: Problem) -> None:
        self.problem = self.problem or problem
        raise FoundError


def exact(op: Any) -> Any:
    """`op`, but NumPy's sum or product of two Python integers is left to Python."""
    if not isinstance(op, np.ufunc):
        return op

    @functools.wraps(op, updated=())
    def on_a_pair(a: Any, b: Any) -> Any:
        return (_EXACT.get(op, op) if isinstance(a, int) and isinstance(b, int) else op)(a, b)

    return on_a_pair


def _is_numpy(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic)


def _common_to(parts: list[Any]) -> dict[int, Any]:
    reached = [Snapshot(part).reached for part in parts]
    holders = Counter(number for each in reached for number in each)
    return {number: x for each in reached for number, x in each.items() if holders[number] > 1}


def _broken_law(error: LawError, op: Any = None) -> Problem:
    remedy = (
        "Chunks are folded apart and then joined, so the grouping must not matter. Carry what you "
        "need, such as (sum, count) for a mean, and finish in a later step."
        if op
        else "Use reduce=f(key, values), which gets all the values in input order."
    )
    kind: Any = error.law.removesuffix("e") + "ity"
    return blame(kind, op or error.operator, f"is not {error.law}.", f"{error.example}.", remedy)


def _changed_input(muscle: Any, changed: Any, why: str) -> Problem:
    fault = f"changes its input ({type(changed).__name__}) in place."
    remedy = "Work on a copy, and return that: sorted(items), say, rather than items.sort()."
    return blame("changed input", muscle, fault, f"{why}. {remedy}")


def _changed_state(muscle: Any, name: str, changed: Any) -> Problem:
    if isinstance(changed, GENERATORS):
        fault = f"draws random numbers from shared state: {name}."
        remedy = "Give each part a seed, and call np.random.default_rng(seed) inside the muscle."
        return blame("randomness", muscle, fault, f"Parallel calls draw in any order. {remedy}")
    return blame(
        "shared state",
        muscle,
        f"changes shared state: {name}.",
        "Parallel calls would race for it, and other processes would change only their own copy. "
        "Return or emit the value, and let a merge or a reducer collect it.",
    )
