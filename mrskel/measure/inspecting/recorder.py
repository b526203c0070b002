"""What the recorders of all schemes share: the real mapper, the real reducer, and the steps."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import ClassVar

import numpy as np

from mrskel.apps.word_count import count_words
from mrskel.mapreduce import MapReduce
from mrskel.mapreduce.columns import LaneColumn
from mrskel.mapreduce.compiled import CompiledMuscles
from mrskel.mapreduce.reducing import Part
from mrskel.measure.inspecting.phrases import quoted, some
from mrskel.measure.inspecting.steps import Cell, Entry, Panel, Recording, Row, Setting, Step
from mrskel.memory import PairRun
from mrskel.memory.lists import list_starts
from mrskel.native import Array
from mrskel.runtime import Options, Run
from mrskel.stores import StagedStore

type Marks = Mapping[tuple[str, int, str], str]  # by panel, row and key

MOST_SLOTS_SHOWN = 32


class Recorder(ABC):
    """One recording. Threads take turns, a pair each, so it is the same every time."""

    program: ClassVar[MapReduce] = MapReduce(count_words, "sum")
    phases: ClassVar[tuple[str, ...]]
    titles: ClassVar[dict[str, str]]  # of the scheme's own panels, from top to bottom
    usual_buckets: ClassVar[int | None] = 16
    usual_cache_slots: ClassVar[int | None] = None
    buckets_label: ClassVar[str] = "Slots"
    about: ClassVar[str]

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        # The mapper feeds a plain buffer, from which we hand out the pairs one by one.
        self.run = Run(Options(**setting.options | {"store": "serial"}))
        self.stock = CompiledMuscles(self.program.program, self.run)
        self.rows: dict[str, dict[int, Row]] = {}
        self.steps: list[Step] = []
        self.parts: list[Part | None] = []
        self.stored = 0

    @abstractmethod
    def open(self, pairs: Array) -> list[Array]:
        """Make the empty structures and show them. Gives each thread's pairs."""

    @abstractmethod
    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        """Give the store one pair, and say what it did."""

    @abstractmethod
    def finish(self) -> None:
        """The steps from the last pair to the last reducer."""

    def counters(self) -> dict[str, int]:
        """The scheme's own counts so far."""
        return {}

    def record(self) -> Recording:
        with closing(self.stock):
            self._store_in_turns(self.open(self._map()))
            self.finish()
            result = dict(self.stock.merge(self.parts))
        self.note("reduce", f"Done: {some(self.stored, 'pair')} gave {some(len(result), 'key')}.")
        last = replace(self.steps.pop(), pipeline=self.program.diagram(store=self.setting.store))
        return Recording(self.setting, (*self.steps, last), result)

    def _map(self) -> Array:
        for chunk in self.stock.split(self.setting.text):
            self.stock.map(chunk)
        self.job = job = self.stock.job
        pairs = np.concatenate([run.rows for run in self.stock.grouping.generations.young_runs()])
        job.young.clear()
        keys = pairs[:, : job.layout.key_lanes]
        names = LaneColumn(self.stock.encoding.key, [keys], job.lexicons).objects()
        self._names = dict(zip(map(tuple, keys.tolist()), map(str, names), strict=True))
        return pairs

    def _store_in_turns(self, shares: list[Array]) -> None:
        for thread in range(len(shares)):
            self._show_pairs(thread, shares[thread], done=0)
        self.show_list("reduce", 1, "result", [])
        pairs, threads = some(sum(map(len, shares)), "pair"), some(len(shares), "thread")
        self.note("map", f"The mapper gives {pairs}, one for each word, for {threads} to store.")
        for thread, i in _turns(shares):
            self._show_pairs(thread, shares[thread], done=i, now=i)
            self.stored += 1
            number = sum(map(len, shares[:thread])) + i
            sentence, marks = self.store_pair(thread, shares[thread][i : i + 1], number)
            self.note("store" if "store" in self.phases else "map", sentence, marks)
            self._show_pairs(thread, shares[thread], done=i + 1)

    def _show_pairs(self, thread: int, pairs: Array, done: int, now: int | None = None) -> None:
        marks = ("now" if i == now else "done" * (i < done) for i in range(len(pairs)))
        entries = (replace(e, mark=m) for e, m in zip(self.folded(pairs), marks, strict=True))
        self.show_list("pairs", thread, f"thread {thread}", entries)

    def key_of(self, row: Array) -> str:
        return self._names[tuple(row[: self.job.layout.key_lanes].tolist())]

    def folded(self, rows: Array) -> tuple[Entry, ...]:
        """Rows of key and value."""
        lane = self.job.layout.key_lanes
        return tuple(Entry(self.key_of(row), int(row[lane])) for row in rows)

    def show(self, panel: str, row: int, label: str, cells: Iterable[Cell]) -> None:
        self.rows.setdefault(panel, {})[row] = Row(label, tuple(cells))

    def show_list(self, panel: str, row: int, label: str, entries: Iterable[Entry]) -> None:
        self.show(panel, row, label, [Cell("", tuple(entries))])

    def place_of(self, panel: str, row: int, key: str) -> Cell | None:
        """The cell in which a key was last shown."""
        cells = self.rows[panel][row].cells
        return next((cell for cell in cells if any(e.key == key for e in cell.entries)), None)

    def reduce(self, run: PairRun) -> tuple[Entry, ...]:
        """Call the real reduce muscle, and add its answers to the result."""
        part = self.stock.answered(run)
        self.parts.append(part)
        answers = self.folded(np.hstack([part.keys, part.answers])) if part else ()
        self.show_list("reduce", 1, "result", [*self.rows["reduce"][1].entries, *answers])
        return answers

    def note(self, phase: str, sentence: str, marks: Marks | None = None) -> None:
        """Add a step, with everything as it was last shown."""
        titles = {"pairs": "Pairs from the mapper", **self.titles, "reduce": "Reducers"}
        if phase not in ("map", "store"):
            del titles["pairs"]  # all are stored, and the later phases need the room
        panels = {
            name: Panel(title, _marked(name, self.rows[name], marks or {}))
            for name, title in titles.items()
            if name in self.rows
        }
        counters = {"pairs": self.stored, **self.counters()}
        number = len(self.steps)
        self.steps.append(
            Step(self.setting, number, phase, self.phases, sentence, panels, counters)
        )


class StagedRecorder(Recorder):
    """For the thesis's schemes, which keep a list of values for each key."""

    store: StagedStore

    def shares(self, pairs: Array, count: int | None = None) -> list[Array]:
        """The store's own division of the pairs among its threads."""
        stretches = self.store.stretches([PairRun(pairs)], count)
        return [np.concatenate([batch for batch, _ in stretch]) for stretch in stretches]

    def listed(self, combiners: Array) -> tuple[Entry, ...]:
        """Combiners, with the values that their links lead to."""
        if not len(combiners):
            return ()
        starts = list_starts(combiners)
        numbers = np.empty(starts[-1], np.int64)
        self.store.lists.walk(combiners, numbers)
        values = self.store.lists.values[numbers, 0].tolist()
        return tuple(
            Entry(self.key_of(row), tuple(values[start:stop]))
            for row, (start, stop) in zip(combiners, itertools.pairwise(starts), strict=True)
        )

    def reduce_lists(self, groups: list[Array]) -> None:
        shares = self.store.partition(groups)
        self.show_list("reduce", 0, "lists", [e for share in shares for e in self.listed(share)])
        lists = some(sum(map(len, shares)), "list")
        tasks = some(len(shares), "reduce task")
        self.note("partition", f"Partition lays out {lists} in arrays, as work for {tasks}.")
        for run in map(self.store.lay_out, shares):
            for i, (start, stop) in enumerate(itertools.pairwise(list_starts(run.rows))):
                assert run.values is not None
                (answer,) = self.reduce(PairRun(run.rows[i : i + 1], run.values[start:stop]))
                self.note(
                    "reduce",
                    f"The reducer sums the {some(stop - start, 'value')} of "
                    f"{quoted(answer.key)} to {answer.value}.",
                    {("reduce", 0, answer.key): "now", ("reduce", 1, answer.key): "new"},
                )


def slot_cells(held: Mapping[int, tuple[Entry, ...]], slots: int) -> list[Cell]:
    """A cell for each slot or, once a table has grown large, for each that holds a key."""
    shown = range(slots) if slots <= MOST_SLOTS_SHOWN else sorted(held)
    return [Cell(f"slot {slot}", held.get(slot, ())) for slot in shown]


def _turns(shares: list[Array]) -> Iterator[tuple[int, int]]:
    for i in range(max(map(len, shares))):
        yield from ((thread, i) for thread, share in enumerate(shares) if i < len(share))


def _marked(panel: str, rows: dict[int, Row], marks: Marks) -> tuple[Row, ...]:
    def marked(row: int, cell: Cell) -> Cell:
        entries = (replace(e, mark=marks.get((panel, row, e.key), e.mark)) for e in cell.entries)
        return replace(cell, entries=tuple(entries))

    touched = {row for name, row, _ in marks if name == panel}
    return tuple(
        Row(row.label, tuple(marked(i, cell) for cell in row.cells)) if i in touched else row
        for i, row in sorted(rows.items())
    )
