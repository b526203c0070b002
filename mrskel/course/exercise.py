"""An exercise judges a student's answer at once, and never stops the notebook."""

import html
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from mrskel.course.blanks import has_blank
from mrskel.measure.answers import first_difference

Status = Literal["right", "wrong", "unsolved"]
_HEADINGS: dict[Status, tuple[str, str]] = {
    "right": ("✓ Right.", "--jp-success-color1, green"),
    "wrong": ("✗ Not yet.", "--jp-warn-color1, orange"),
    "unsolved": ("○ Your turn: replace each ... above.", "--jp-border-color1, grey"),
}


@dataclass(frozen=True)
class Feedback:
    """What a check says. It is true only if the answer is right."""

    status: Status
    lines: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return "\n".join([_HEADINGS[self.status][0], *self.lines])

    def _repr_html_(self) -> str:
        heading, colour = _HEADINGS[self.status]
        lines = "".join(f"\n{html.escape(line)}" for line in self.lines)
        return (
            f'<div class="mathjax_ignore" style="border-left: 4px solid var({colour}); '
            f'padding: 0.3em 0.8em; white-space: pre-wrap"><b>{heading}</b>{lines}</div>'
        )


class WrongAnswerError(Exception):
    """Raised by a judge, to say what is wrong."""


class UnsolvedError(Exception):
    """Raised where a judge meets a blank."""


@dataclass(frozen=True)
class Exercise:
    """`judge` raises for a wrong answer, and returns what the right one has shown.

    >>> @exercise(hint="Count the spaces.")
    ... def words(answer):
    ...     expect(answer, 3, "for 'a b c'")
    ...     return "Words are one more than spaces."
    >>> words.check(2)
    ✗ Not yet.
    Got 2 for 'a b c', but expected 3.
    Hint: Count the spaces.
    >>> words.check(...).status, words.check(3).status
    ('unsolved', 'right')
    """

    judge: Callable[..., str]
    hint: str

    def check(self, *answers: Any) -> Feedback:
        try:
            return Feedback("right", (self.judge(*map(filled, answers)),))
        except UnsolvedError, NotImplementedError:
            return Feedback("unsolved")
        except WrongAnswerError as error:
            fault = str(error)
        except Exception as error:
            fault = f"Your answer raised {type(error).__name__}: {error}"
        return Feedback("wrong", (fault, f"Hint: {self.hint}"))


def exercise(hint: str) -> Callable[[Callable[..., str]], Exercise]:
    return lambda judge: Exercise(judge, hint)


def filled(answer: Any) -> Any:
    """The answer, unless it is `...` or still has one in it."""
    if has_blank(answer):
        raise UnsolvedError
    return answer


def require(condition: object, fault: str) -> None:
    if not condition:
        raise WrongAnswerError(fault)


def expect(got: Any, wanted: Any, where: str) -> None:
    """For the results of a student's code. It shows `wanted`, so a quiz uses `require`."""
    difference = first_difference(filled(got), wanted)
    if difference is None:
        return
    shown = [reprlib.repr(dict(x) if isinstance(x, Mapping) else x) for x in (got, wanted)]
    fault = f"Got {shown[0]} {where}, but expected {shown[1]}."
    is_cut_short = any("..." in each for each in shown)
    raise WrongAnswerError(f"{fault} Of these two, {difference}." if is_cut_short else fault)
