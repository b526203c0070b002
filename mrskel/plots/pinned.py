"""Earlier sweeps that are drawn behind the present one, for comparison."""

from collections.abc import Iterable, Mapping

from mrskel.measure import Sweep
from mrskel.measure.answers import first_difference
from mrskel.tables import counted


def named_sweeps(sweep: Sweep, pinned: Iterable[Sweep] | Mapping[str, Sweep]) -> dict[str, Sweep]:
    """Each pinned sweep under the name that the legend gives it."""
    if isinstance(pinned, Mapping):
        named = {str(name): each for name, each in pinned.items()}
    else:
        sweeps = [pinned] if isinstance(pinned, Sweep) else pinned
        named = {f"pinned {number}": each for number, each in enumerate(sweeps, 1)}
    for each in named.values():
        if not isinstance(each, Sweep):
            raise TypeError(f"pinned must hold sweeps, not a {type(each).__name__}")
    return named if isinstance(pinned, Mapping) else _by_machine(sweep, named)


def _by_machine(sweep: Sweep, numbered: dict[str, Sweep]) -> dict[str, Sweep]:
    named: dict[str, Sweep] = {}
    for number, each in numbered.items():
        name = machine_name(each) if is_elsewhere(sweep, each) else number
        named[f"{name} ({number})" if name in named else name] = each
    return named


def is_elsewhere(sweep: Sweep, other: Sweep) -> bool:
    """Whether the two were measured on different hardware."""
    if sweep.machine and other.machine:
        return sweep.machine.hardware != other.machine.hardware
    return sweep.cores != other.cores


def machine_name(sweep: Sweep) -> str:
    return sweep.machine.name if sweep.machine else counted(sweep.cores, "core")


def machines_in_words(sweep: Sweep, pinned: Mapping[str, Sweep]) -> str:
    """A line for the caption, if more than one machine is drawn."""
    others = [
        machine_name(each) + f" ({name})" * (not name.startswith(machine_name(each)))
        for name, each in pinned.items()
        if is_elsewhere(sweep, each)
    ]
    listed = "; ".join(dict.fromkeys(others))
    return listed and f"\nMeasured on {machine_name(sweep)}. Faint lines: {listed}."


def answer_alike(sweep: Sweep, other: Sweep) -> bool:
    """Whether the two solved one problem, so that one baseline can rank the rows of both."""
    if sweep.baseline is None or sweep.answer is None or other.answer is None:
        return False
    return not is_elsewhere(sweep, other) and not first_difference(sweep.answer, other.answer)
