"""The judges of lesson 2."""

from collections.abc import Callable, Sequence
from itertools import product
from numbers import Integral
from typing import Any

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require

_TICKS = {"decode": 3, "denoise": 5, "compress": 4, "write": 2}
_CAMERA_TICKS, _MOST_WORKERS = 2, 7


@exercise(hint="Look at the gaps between results in the charts. A stage may itself be a program.")
def service_time(answer: Callable[[Any], float]) -> str:
    cases = [
        (4, 4),
        (("pipe", 1, 3, 1), 3),
        (("farm", 3, 2), 1.5),
        (("pipe", 1, ("farm", 3, 3), 1), 1),
        (("pipe", 2, ("farm", 3, 6)), 2),
        (("pipe", 7), 7),
        (("farm", ("pipe", 2, ("farm", 12, 2), ("pipe", 1, 5)), 4), 1.5),
    ]
    for program, ticks in cases:
        expect(answer(program), ticks, f"for {program}")
    return "Three rules give the pace of any nesting, before anything runs."


@exercise(hint="Start with one worker for each stage. Where does the next one do any good?")
def best_widths(answer: Callable[[list[int], int], Sequence[int]]) -> str:
    cases = [([2, 6, 1], 5), ([4], 3), ([2, 9], 2), ([5, 4], 5), ([1, 1, 20], 6), ([7, 2, 5, 3], 9)]
    for ticks, workers in cases:
        widths = answer(list(ticks), workers)
        got = f"Got {widths} for ticks {ticks} and {workers} workers"
        require(_are_widths(widths, len(ticks)), f"{got}. Each stage needs a whole width from 1.")
        require(sum(widths) <= workers, f"{got}, which needs {sum(widths)}.")
        every_way = product(range(1, workers + 1), repeat=len(ticks))
        best = min(_pace(ticks, each) for each in every_way if sum(each) <= workers)
        pace = _pace(ticks, widths)
        require(pace <= best, f"{got}: a service time of {pace:.3g}, but {best:.3g} is possible.")
    return "Trying every possible sharing found none better."


@exercise(
    hint="Each farm's width is rounded up to whole workers, so fewer farms waste less. "
    "A plain function that calls several muscles is one stage; a Pipe of them is several."
)
def encoder(build: Callable[..., Any]) -> str:
    program = build(*map(_signing, _TICKS))
    require(isinstance(program, ms.Skeleton), "encoder must return a skeleton.")
    expect(program.run(()), tuple(_TICKS), "as the muscles that a frame met")
    stages = program.stream_stages(_MOST_WORKERS)
    for stage in stages:
        names = stage.body.run(())
        pace = sum(_TICKS[name] for name in names) / stage.width
        require("write" not in names or stage.width == 1, "Replicas of write may run out of turn.")
        slow = f"The stage with {' and '.join(names)} gives a frame only every {pace:.3g} ticks."
        require(pace <= _CAMERA_TICKS, slow)
    widths = [stage.width for stage in stages]
    needed = f"{' + '.join(map(str, widths))} = {sum(widths)}"
    require(sum(widths) <= _MOST_WORKERS, f"It keeps up, but with {needed} workers.")
    return f"It keeps up with {needed} workers, and none of them is ever idle."


def _are_widths(widths: Any, count: int) -> bool:
    is_whole = hasattr(widths, "__len__") and all(isinstance(each, Integral) for each in widths)
    return is_whole and len(widths) == count and min(widths) >= 1


def _pace(ticks: Sequence[int], widths: Sequence[int]) -> float:
    return max(each / width for each, width in zip(ticks, widths, strict=True))


def _signing(name: str) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    """A muscle that adds its name to the frame, which so tells where it has been."""
    return lambda frame: (*frame, name)
