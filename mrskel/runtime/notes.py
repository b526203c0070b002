"""The note on an error that says where in the program it was raised.

Plans keep no record of their nesting, which would slow every run for the sake of a few.
A paused generator already knows which generator it is delegating to, and each `plan`
method knows its `self`, so the nesting is read from them once something has gone wrong.
"""

from collections.abc import Iterator
from itertools import groupby
from traceback import walk_tb
from types import FrameType, GeneratorType

from mrskel.runtime.requests import muscle_name
from mrskel.runtime.strands import Strand

_OPENING = "Raised inside "
_ARROW = " > "
_MOST_NAMES = 24


def note_nesting(error: BaseException, strand: Strand, extend: bool) -> None:
    """Give `error` one note, such as "Raised inside Pipe > Map > Seq > parse".

    A note from an earlier run is replaced or, if that run was inside this one, extended.
    """
    notes = list(getattr(error, "__notes__", []))
    earlier = [note for note in notes if str(note).startswith(_OPENING)]
    names = _shortened(_nesting(error, strand))
    if extend:
        names += [note.removeprefix(_OPENING) for note in earlier]
    others = [note for note in notes if note not in earlier]
    # Not add_note, which an exception that is a frozen dataclass refuses.
    vars(error)["__notes__"] = [*others, _OPENING + _ARROW.join(names)]


def _nesting(error: BaseException, strand: Strand) -> list[str]:
    outermost_first = reversed(list(strand.lineage()))
    frames = [frame for each in outermost_first for frame in _paused_frames(each.plan)]
    if strand.calling is not None:
        return [*_labels(frames), muscle_name(strand.calling)]
    # A plan raised the error itself, so its frames have moved to the traceback.
    return _labels(frames + [frame for frame, _ in walk_tb(error.__traceback__)])


def _paused_frames(plan: object) -> Iterator[FrameType]:
    while isinstance(plan, GeneratorType) and plan.gi_frame is not None:
        yield plan.gi_frame
        plan = plan.gi_yieldfrom


def _labels(frames: list[FrameType]) -> list[str]:
    owners = (frame.f_locals.get("self") for frame in frames if frame.f_code.co_name == "plan")
    return [str(label) for owner in owners if (label := getattr(owner, "label", None))]


def _shortened(names: list[str]) -> list[str]:
    repeats = [(name, len(list(group))) for name, group in groupby(names)]
    short = [name if n == 1 else f"{name} ({n:,} deep)" for name, n in repeats]
    half = _MOST_NAMES // 2
    return short if len(short) <= _MOST_NAMES else [*short[:half], "...", *short[-half:]]
