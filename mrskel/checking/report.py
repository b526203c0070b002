"""What `ms.check` returns."""

import html
from dataclasses import dataclass
from typing import Any, Literal

from mrskel.runtime.requests import muscle_name
from mrskel.skeletons.signatures import explanation

type Kind = Literal[
    "associativity",
    "commutativity",
    "changed input",
    "shared state",
    "wrap-round",
    "compilation",
    "split",
    "randomness",
    "timing",
]


@dataclass(frozen=True)
class Problem:
    """One finding: its kind, the muscle's name, and a few lines of explanation.

    >>> import mrskel as ms
    >>> (problem,) = ms.check(ms.Reduce(pow), [2, 3, 2]).problems
    >>> problem.kind, problem.muscle
    ('associativity', 'pow')
    """

    kind: Kind
    muscle: str
    message: str

    def __str__(self) -> str:
        return self.message


def blame(kind: Kind, muscle: Any, fault: str, *more: str) -> Problem:
    """A problem that reads "<muscle> <fault>", then the muscle's line, then `more`."""
    name = muscle_name(muscle)
    return Problem(kind, name, explanation(muscle, f"{name} {fault}", *more))


@dataclass(frozen=True, repr=False)
class Report:
    """True if nothing was found. `notes` say what was run, and what was left out.

    >>> import mrskel as ms
    >>> report = ms.check(ms.Reduce(max), [3, 1, 4])
    >>> bool(report), report.ok, report.problems
    (True, True, [])
    """

    problems: list[Problem]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n".join([*(map(str, self.problems) if self.problems else [_FINE]), *self.notes])

    def _repr_html_(self) -> str:
        heading, _, rest = repr(self).partition("\n")
        text = f"<b>{html.escape(heading)}</b>\n{html.escape(rest)}"
        style = "white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere"
        return f'<pre class="tex2jax_ignore mathjax_ignore" style="{style}">{text}</pre>'


_FINE = "No problem found."
