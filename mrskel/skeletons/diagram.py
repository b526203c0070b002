"""A skeleton as nested boxes. Data goes from left to right in a `Pipe`, and downwards elsewhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import count, groupby
from typing import Any, Protocol, runtime_checkable

from mrskel.native import Jit
from mrskel.runtime import Options, Run
from mrskel.runtime.requests import muscle_name, without_partials
from mrskel.skeletons import boxes
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.boxes import abreast, column, downwards, looped, remark, rightwards, stacked
from mrskel.skeletons.control import For, If, While
from mrskel.skeletons.data_parallel import DaC, Fork, Map
from mrskel.skeletons.display import arguments, as_text
from mrskel.skeletons.phase import Phase
from mrskel.skeletons.reduce_scan import Reduce, Scan
from mrskel.skeletons.seq import Seq
from mrskel.skeletons.stencil import Stencil
from mrskel.skeletons.task_parallel import Farm, Pipe
from mrskel.tables import counted
lazy from mrskel.plots.style import store_colour

_MOST_OPEN, _MOST_IN_A_ROW = 16, 12  # skeletons; more are folded
_MOST_DRAWN, _DEEPEST = 500, 24  # more are left out, to keep the notebook small


@runtime_checkable
class _MapReduce(Protocol):
    mapper: Any
    reduce: Any
    combine: Any
    split: Any
    keys: range | None
    uses_store: bool

    def phases(self, run: Run) -> Skeleton: ...


@dataclass(frozen=True, repr=False)
class Diagram:
    """What `skeleton.diagram()` gives. With `options`, each MapReduce is open at its phases."""

    skeleton: Skeleton
    options: dict[str, Any] | None = None

    def boxes(self) -> str:
        pen = _Pen(self.options, _levels_to_open(self.skeleton))
        return boxes.div("display:flex", pen.draw(self.skeleton))

    def _repr_html_(self) -> str:
        return boxes.page(self.boxes())

    def __repr__(self) -> str:
        inside = (each for each in self.skeleton._walk() if isinstance(each, _MapReduce))
        phases = (_stages(_phases(each, self.options)) for each in inside)
        lines = (f"  {stage!r}" for stages in phases for stage in stages)
        return "\n".join([repr(self.skeleton), *lines])


@dataclass(frozen=True)
class _Pen:
    """Draws the skeletons at one depth."""

    options: dict[str, Any] | None
    open_levels: int
    depth: int = 0
    colour: str | None = None  # of the store whose phases these are
    drawn: Iterator[int] = field(default_factory=count)

    def draw(self, skeleton: Skeleton) -> str:
        if self.depth > _DEEPEST or next(self.drawn) > _MOST_DRAWN:
            return remark(f"{skeleton.label} …")
        if type(skeleton) is Seq:
            return _muscle(skeleton.f)
        title = f"<b>{boxes.name(skeleton.label)}</b>"
        if isinstance(skeleton, Phase):
            title = f"<b>{boxes.name(str(skeleton.name))}</b>"
            if type(skeleton.body) is Map:  # one box will do for both
                title, skeleton = f"{title} Map", skeleton.body
        content = _shape(skeleton)(skeleton, replace(self, depth=self.depth + 1))
        return boxes.frame(title, content, self._opens(skeleton), self.colour)

    def _opens(self, skeleton: Skeleton) -> bool:
        """If phases were asked for, no fold hides them."""
        leads_to_phases = self.options is not None and any(s.uses_store for s in skeleton._walk())
        return self.depth < self.open_levels or leads_to_phases

    def row(self, arrange: Callable[..., str], skeletons: Sequence[Skeleton]) -> str:
        """The first few of a long row, and the others folded."""
        shown, others = skeletons[:_MOST_IN_A_ROW], skeletons[_MOST_IN_A_ROW:]
        if len(others) < 2:
            return arrange(*map(self.draw, skeletons))
        first, folded = [*map(self.draw, shown)], list[str]()
        for each in others:
            if next(self.drawn) > _MOST_DRAWN:
                folded.append(remark(f"and {len(others) - len(folded):,} not drawn"))
                break
            folded.append(self.draw(each))
        return arrange(*first, boxes.frame(f"{len(others):,} more", arrange(*folded), False))


def _levels_to_open(skeleton: Skeleton) -> int:
    """As many as show no more than a screenful."""
    level, shown = [skeleton], 0
    for levels in range(_DEEPEST):
        level = [child for each in level for child in each.children[:_MOST_IN_A_ROW]]
        shown += sum(3 if isinstance(each, _MapReduce) else 1 for each in level)
        if shown > _MOST_OPEN:
            return levels
    return _DEEPEST


def _muscle(f: Any, role: str = "") -> str:
    name = repr(f) if isinstance(f, str) else muscle_name(f)
    return boxes.muscle(name, "" if name == role else role, isinstance(without_partials(f), Jit))


def _pipe(pipe: Pipe, pen: _Pen) -> str:
    return pen.row(rightwards, pipe.stages) if pipe.stages else remark("no stages")


def _farm(farm: Farm, pen: _Pen) -> str:
    width = counted(farm.width, "replica") if farm.width else "a replica for each worker"
    return column(stacked(pen.draw(farm.body)), remark(width))


def _if(choice: If, pen: _Pen) -> str:
    yes = boxes.branch("then", pen.draw(choice.then))
    otherwise = choice.otherwise
    no = pen.row(rightwards, _stages(otherwise)) if pen.colour else pen.draw(otherwise)
    return column(_muscle(choice.condition, "if"), abreast(yes, boxes.branch("otherwise", no)))


def _for(loop: For, pen: _Pen) -> str:
    return looped(pen.draw(loop.body), "once" if loop.times == 1 else f"{loop.times:,} times")


def _while(loop: While, pen: _Pen) -> str:
    body = downwards(_muscle(loop.condition, "while"), pen.draw(loop.body))
    return looped(body, "test again")


def _map(each: Map, pen: _Pen) -> str:
    parts = stacked(pen.draw(each.body))
    if pen.colour:  # with no words for the roles, all of a store's phases fit on a line
        return downwards(_muscle(each.split), parts, _muscle(each.merge))
    return _split_and_merged(each, parts)


def _fork(fork: Fork, pen: _Pen) -> str:
    return _split_and_merged(fork, boxes.bracketed(pen.row(abreast, fork.bodies)))


def _dac(dac: DaC, pen: _Pen) -> str:
    again = stacked(boxes.muscle("DaC", "↺ this"))
    yes = boxes.branch("then", _split_and_merged(dac, again))
    no = boxes.branch("otherwise", pen.draw(dac.body))
    return column(_muscle(dac.condition, "divide if"), abreast(yes, no))


def _split_and_merged(skeleton: Map | Fork | DaC, parts: str) -> str:
    return downwards(_muscle(skeleton.split, "split"), parts, _muscle(skeleton.merge, "merge"))


def _reduce(fold: Reduce, _: _Pen) -> str:
    return downwards(
        stacked(_muscle(fold.op, "fold each chunk")), _muscle(fold.op, "fold the totals")
    )


def _scan(scan: Scan, _: _Pen) -> str:
    within, carry = (_muscle(scan.op, role) for role in ("scan each chunk", "carry into each"))
    return downwards(stacked(within), _muscle(scan.op, "scan the totals"), stacked(carry))


def _stencil(stencil: Stencil, _: _Pen) -> str:
    window = remark(f"radius {stencil.radius:,}, edge {stencil.edge!r}")
    return column(stacked(_muscle(stencil.f, "each window")), window)


def _phase(phase: Phase, pen: _Pen) -> str:
    return pen.draw(phase.body)


def _map_reduce(program: _MapReduce, pen: _Pen) -> str:
    keys = "" if program.keys is None else f", below {program.keys.stop:,}"
    steps = [_muscle(program.split, "split")] if program.split is not None else []
    group = boxes.div("padding:3px 0", remark(f"group by key{keys}"))
    steps += [stacked(_muscle(program.mapper, "map")), group]
    if program.combine is not None:
        steps.append(_muscle(program.combine, "combine"))
    if program.reduce is not None or program.combine is None:
        steps.append(stacked(_muscle(program.reduce or "list", "reduce")))
    arrange = downwards if pen.depth > 1 and pen.options is None else rightwards
    return arrange(*steps) + _opened(program, pen)


def _opened(program: _MapReduce, pen: _Pen) -> str:
    """The real skeletons of a MapReduce, in its store's colour."""
    options = (pen.options or {}) if program.uses_store else {}
    colour = "#8f8f8f"
    if isinstance(store := options.get("store", "auto"), type) or store != "auto":
        colour = store_colour(getattr(store, "__name__", store))
    inner = replace(pen, open_levels=_DEEPEST, colour=colour)
    # The bypass is as wide as a whole store, so it gets a line to itself.
    lines = groupby(_stages(_phases(program, options)), key=lambda stage: isinstance(stage, If))
    phases = downwards(*(inner.row(rightwards, list(stages)) for _, stages in lines))
    given = ", ".join(f"{name}={as_text(value)}" for name, value in options.items())
    return (
        f'<details{" open" * (pen.options is not None)} style="margin:3px 0 0 0">'
        f'<summary style="cursor:pointer;font-size:12px">'
        f"phases{escape(given and f' with {given}')}</summary>{phases}</details>"
    )


def _phases(program: _MapReduce, options: dict[str, Any] | None) -> Skeleton:
    return program.phases(Run(Options(**options or {})))


def _stages(skeleton: Skeleton) -> list[Skeleton]:
    """A pipe of pipes as one row."""
    if not isinstance(skeleton, Pipe):
        return [skeleton]
    return [each for stage in skeleton.stages for each in _stages(stage)]


def _any_other(skeleton: Skeleton, pen: _Pen) -> str:
    """A skeleton of the user's own: whatever its constructor was given."""
    parts = []
    for parameter, value in arguments(skeleton):
        group = value if isinstance(value, tuple) else (value,)
        if group and all(isinstance(each, Skeleton) for each in group):
            role = "" if parameter.name == "body" else remark(parameter.name)
            parts += [role, pen.row(abreast, group)]
        elif callable(value):
            parts.append(boxes.div("margin:2px 0", _muscle(value, parameter.name)))
        elif value is not None:
            parts.append(remark(f"{parameter.name} = {as_text(value)}"))
    return column(*parts)


_SHAPES: dict[type, Callable[[Any, _Pen], str]] = {
    Pipe: _pipe,
    Farm: _farm,
    If: _if,
    For: _for,
    While: _while,
    Map: _map,
    Fork: _fork,
    DaC: _dac,
    Reduce: _reduce,
    Scan: _scan,
    Stencil: _stencil,
    Phase: _phase,
    _MapReduce: _map_reduce,
}


def _shape(skeleton: Skeleton) -> Callable[[Any, _Pen], str]:
    return next((draw for kind, draw in _SHAPES.items() if isinstance(skeleton, kind)), _any_other)
