"""Choosing the columns of a table that make points, and accounting for what is left out."""

import reprlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrskel.inputs import cells
from mrskel.inputs.grid import Grid
from mrskel.runtime.options import did_you_mean

Floats = NDArray[np.float64]
Wanted = str | int | Iterable[str | int] | None

_LINES_NAMED = 5
_CELLS_JUDGED = 1000
_FEW_CODES = 3  # such as "ND" or "absent", which may outnumber a column's measurements


class Columns:
    """`remarks` gathers what must be said about the rows and columns that are left out."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.frame, self.width = grid, grid.frame, grid.table.width
        self.headings = [self._aligned(row.cells) for row in grid.table.headings]
        self.remarks: list[str] = []
        self.gaps: list[int] = []  # the lines that lack a value

    def choose(self, wanted: Wanted) -> list[int]:
        if wanted is None:
            chosen = [column for column in range(self.width) if self._is_coordinate(column)]
            problem = " ".join(["it has no column of numbers.", *self.remarks])
        else:
            listed = [wanted] if isinstance(wanted, str | int | np.integer) else wanted
            chosen, problem = list(map(self._position, listed)), "columns is empty."
        if not chosen:
            raise ValueError(problem)
        return chosen

    def points(self, chosen: list[int]) -> Floats:
        points = np.column_stack([self._numbers(column) for column in chosen])
        points[self.grid.footer + self.grid.shifted()] = np.nan
        is_whole = np.ones(len(points), bool)
        is_whole[np.flatnonzero(np.isnan(points)) // len(chosen)] = False
        if not is_whole.any():
            raise ValueError("no row has a value in every column. Choose fewer with columns=.")
        left_out = np.flatnonzero(~is_whole)
        is_footer = np.isin(left_out, self.grid.footer)
        self.gaps = self.grid.filled(left_out[~is_footer])
        self._mention(self.gaps, "with missing values")
        self._mention(self.grid.filled(left_out[is_footer]), "of totals or notes")
        return points[is_whole] if len(left_out) else points

    def name(self, column: int) -> str:
        fullest = max(self.headings, key=lambda names: len(set(names) - {""}), default=None)
        return fullest[column] if fullest else ""

    def _aligned(self, names: list[str]) -> list[str]:
        """R writes no heading above the names of its rows."""
        lacks_first = len(names) == self.width - 1 and self.frame.iloc[:, -1].notna().any()
        return ([""] * bool(lacks_first) + names + [""] * self.width)[: self.width]

    def _is_coordinate(self, column: int) -> bool:
        values = self.frame[column].dropna()
        if values.empty:
            if self.name(column):
                self.remarks.append(f"Left out {self._called(column)}, which is empty.")
            return False
        if values.dtype.kind not in "iuf":
            return self._is_mostly_numbers(column, values)
        numbers = values.to_numpy()
        counts_up = (
            (numbers[1:] == numbers[:-1] + 1).all() if len(values) > 1 else numbers[0] in (0, 1)
        )
        if column == 0 and self.headings and not self.name(0) and counts_up:
            self.remarks.append("Left out the unnamed first column, which numbers the rows.")
            return False
        return True

    def _is_mostly_numbers(self, column: int, values: Any) -> bool:
        if len(values) > _CELLS_JUDGED:
            values = values.iloc[np.random.default_rng(0).choice(len(values), _CELLS_JUDGED)]
        texts = (str(each).strip() for each in values.drop(self.grid.footer, errors="ignore"))
        counts = Counter(text for text in texts if not cells.is_missing(text))
        like = {text: n for text, n in counts.items() if cells.resembles_number(text)}
        numbers = sum(n for text, n in like.items() if cells.is_meant_as_number(text))
        if numbers and 2 * numbers >= counts.total():
            return True
        is_coded = numbers and len(counts) - len(like) <= _FEW_CODES
        if like and (is_coded or 10 * numbers >= counts.total() or len(like) == len(counts)):
            other = next(text for text in counts if not cells.is_meant_as_number(text))
            self.remarks.append(
                f"Left out {self._called(column)}, since most of it is not numbers, "
                f"such as {reprlib.repr(other)}."
            )
        return False

    def _numbers(self, column: int) -> Floats:
        values = self.frame[column]
        is_parsed = values.dtype.kind in "iuf"
        numbers: Floats = values.to_numpy(np.float64) if is_parsed else self._converted(column)
        for place in np.flatnonzero(np.isinf(numbers))[:1]:
            line, row = self.grid.row(place)
            remedy = ", pass header=True" * bool(place == 0 and not self.headings)
            raise ValueError(
                f"on line {line}, {self._called(column)} has {reprlib.repr(row[column])}, which "
                f"is not a number like the rest. Correct it{remedy}, or choose other columns "
                "with columns=."
            )
        if values.dtype.kind != "f" and (np.abs(numbers) >= 2**53).any():
            self.remarks.append(f"Rounded {self._called(column)} to about 16 digits.")
        return numbers

    def _converted(self, column: int) -> Floats:
        """What pandas left as text. Infinity stands for a cell that is no number."""
        texts, numbers = self.grid.texts(column), np.full(len(self.frame), np.nan)
        units = Counter(map(cells.unit_of, texts.iloc[:_CELLS_JUDGED]))
        unit = max(units, key=lambda each: (units[each], not each), default="")
        values = (cells.value_of(text, self.grid.mark, unit) for text in texts.tolist())
        numbers[texts.index] = [np.inf if value is None else value for value in values]
        return numbers

    def _position(self, column: str | int) -> int:
        for names in reversed(self.headings):
            if isinstance(column, str) and names.count(column) > 1:
                raise ValueError(f"several columns are named {column!r}. Give a position instead.")
            if isinstance(column, str) and column in names:
                return names.index(column)
        if isinstance(column, str) and column.removeprefix("-").isdecimal():  # as a shell gives it
            column = int(column)
        if isinstance(column, int | np.integer) and -self.width <= column < self.width:
            return int(column) % self.width
        names = [name for column in range(self.width) if (name := self.name(column))]
        known = ", ".join(map(repr, names)) or f"unnamed, 0 to {self.width - 1}"
        raise ValueError(
            f"it has no column {column!r}.{did_you_mean(column, names)} Its columns are {known}."
        )

    def _called(self, column: int) -> str:
        return f"column {self.name(column)!r}" if self.name(column) else f"column {column + 1}"

    def _mention(self, lines: list[int], kind: str) -> None:
        if lines:
            s, more = "s" * (len(lines) > 1), ", ..." * (len(lines) > _LINES_NAMED)
            named = ", ".join(map(str, lines[:_LINES_NAMED]))
            self.remarks.append(f"Left out {len(lines):,} row{s} {kind} (line{s} {named}{more}).")
