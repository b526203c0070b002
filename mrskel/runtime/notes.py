"""The note on an error that says where in the program it was raised.

Plans keep no record of their nesting, which would slow every run for the sake of a few.
A paused generator already knows which generator it is delegating to, and each `plan`
method knows its `self`, so the nesting is read from them once something has gone wrong.
"""

from collections.abc import Iterator
from itertools import groupby
from traceback import walk_tb
from types import FrameType, GeneratorType
from typing import Any

from mrskel.runtime import tracebacks
from mrskel.runtime.requests import muscle_name
from mrskel.runtime.stages import Stage
from mrskel.runtime.strands import Strand

_OPENING = "Raised inside "
_ARROW = " > "
_MOST_NAMES = 24


def explain(error: BaseException, strand: Strand, extend: bool) -> None:
    """Trim `error`'s traceback, and give it one note, such as this:

        Raised inside Map > Seq > parse
          Map > Seq: File "demo.py", line 7: program = ms.Map(str.split, parse, sum)

    A note from an earlier run is replaced or, if that run was inside this one, extended.
    """
    notes = list(getattr(error, "__notes__", []))
    earlier = [note for note in notes if str(note).startswith(_OPENING)]
    skeletons = [each for each in _enclosing(error, strand) if _is_worth_naming(each)]
    muscles = [] if strand.calling is None else [muscle_name(strand.calling)]
    names, lines = _shortened([*_labels(skeletons), *muscles]), _source_lines(skeletons)
    for note in earlier if extend else ():
        inner_names, *inner_lines = note.removeprefix(_OPENING).split("\n")
        names, lines = [*names, inner_names], lines + inner_lines
    note = "\n".join([_OPENING + _ARROW.join(names), *lines])
    # Not add_note, which an exception that is a frozen dataclass refuses.
    vars(error)["__notes__"] = [*(each for each in notes if each not in earlier), note]
    tracebacks.trim(error, from_muscle=bool(muscles))


def _enclosing(error: BaseException, strand: Strand) -> Iterator[Any]:
    outermost_first = reversed(list(strand.lineage()))
    frames = [frame for each in outermost_first for frame in _paused_frames(each.plan)]
    if strand.calling is None:  # a plan raised the error, so its frames are in the traceback
        frames += [frame for frame, _ in walk_tb(error.__traceback__)]
    for frame in frames:
        if frame.f_code.co_name == "plan":
            owner = frame.f_locals.get("self")
            yield from owner.inside if isinstance(owner, Stage) else [owner]


def _paused_frames(plan: object) -> Iterator[FrameType]:
    while isinstance(plan, GeneratorType) and plan.gi_frame is not None:
        yield plan.gi_frame
        plan = plan.gi_yieldfrom


def _is_worth_naming(owner: object) -> bool:
    """Of the stock skeletons, only those with a name of their own, such as "map phase"."""
    label = getattr(owner, "label", None)
    is_stock = getattr(owner, "_origin", True) is None
    return bool(label) and not (
        is_stock and label in [kind.__name__ for kind in type(owner).__mro__]
    )


def _labels(skeletons: list[Any]) -> list[str]:
    return [str(each.label) for each in skeletons]


def _source_lines(skeletons: list[Any]) -> list[str]:
    """One for each stretch of skeletons that one line built."""
    built = (each for each in skeletons if getattr(each, "_origin", None))
    stretches = groupby(built, key=lambda each: each._origin)
    lines = [f"  {_ARROW.join(_shortened(_labels([*group])))}: {at}" for at, group in stretches]
    return _without_middle(list(dict.fromkeys(lines)), "  ...")


def _shortened(names: list[str]) -> list[str]:
    repeats = [(name, len(list(group))) for name, group in groupby(names)]
    return _without_middle([name if n == 1 else f"{name} ({n:,} deep)" for name, n in repeats])


def _without_middle(items: list[str], gap: str = "...") -> list[str]:
    half = _MOST_NAMES // 2
    return items if len(items) <= _MOST_NAMES else [*items[:half], gap, *items[-half:]]
