"""Earlier sweeps that are drawn behind the present one, for comparison."""

from collections.abc import Iterable, Mapping

from mrskel.measure import Sweep
from mrskel.measure.answers import first_difference


def named_sweeps(pinned: Iterable[Sweep] | Mapping[str, Sweep]) -> dict[str, Sweep]:
    """Each sweep under the name that the legend gives it."""
    if isinstance(pinned, Mapping):
        named = {str(name): each for name, each in pinned.items()}
    else:
        sweeps = [pinned] if isinstance(pinned, Sweep) else pinned
        named = {f"pinned {number}": each for number, each in enumerate(sweeps, 1)}
    for each in named.values():
        if not isinstance(each, Sweep):
            raise TypeError(f"pinned must hold sweeps, not a {type(each).__name__}")
    return named


def answer_alike(sweep: Sweep, other: Sweep) -> bool:
    """Whether the two solved one problem, so that one baseline can rank the rows of both."""
    if sweep.baseline is None or sweep.answer is None or other.answer is None:
        return False
    return not first_difference(sweep.answer, other.answer)
