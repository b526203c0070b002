"""Reading the numeric columns of a table. pandas is imported on first use."""

from __future__ import annotations

import io
import os
import reprlib
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrskel.inputs import cells
from mrskel.inputs.tables import SEPARATORS, Row, Table, find_table
from mrskel.inputs.text_files import read_text
from mrskel.runtime.options import did_you_mean

Floats = NDArray[np.float64]

_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
_LINES_NAMED = 5


def read_points(
    path: str | os.PathLike[str],
    columns: str | int | Iterable[str | int] | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Floats:
    """Read a CSV or similar file as an array with a row for each point.

    `columns` are names, or positions from 0; by default, all that hold numbers. Rows that lack a
    value are left out, with a `UserWarning`. A typo among numbers raises `ValueError`. The other
    arguments are found from the file, which asks for them if it is ambiguous.

    >>> from mrskel import datasets
    >>> read_points(datasets.path("us_airports.csv")).shape
    (3376, 2)
    """
    if decimal not in (None, ".", ",") or separator not in (None, *SEPARATORS):
        raise ValueError(f"decimal must be '.' or ',', and separator one of {SEPARATORS}")
    # Digits are alike in every encoding that needs no mark, so a stray byte can spoil only text.
    text, *others = read_text([path], encoding, errors="replace").documents
    if others:
        raise ValueError(f"{path} is a folder. read_points reads one file.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    try:
        table = find_table(text, separator, header)
        if table is None:
            raise ValueError("it has no column of numbers")
        if separator is None and decimal is None:
            _refuse_two_readings(table)
        reading = _Reading(table, decimal or _decimal_mark(table))
        points = reading.points(columns)
    except ValueError as error:
        raise ValueError(f"Cannot read points from {path}: {error}") from None
    if header is None and table.headings and any(map(cells.is_number, table.headings[-1].cells)):
        line = table.headings[-1].line
        reading.remarks.append(f"Took line {line} for headings; header=False makes it a point.")
    if reading.remarks:
        warnings.warn(f"{path}: {' '.join(reading.remarks)}", stacklevel=2)
    return points


def _refuse_two_readings(table: Table) -> None:
    is_under_one_word = table.titles and len(table.titles[-1].cells) == 1
    if table.separator == "," and table.width == 2 and is_under_one_word:
        lines = [",".join(row.cells) for row in islice(table.rows(), 100) if any(row.cells)]
        if all(map(cells.is_number, lines)):
            raise ValueError(
                f"{lines[0]!r} may be one number or two. Pass separator=',' for two, "
                "or separator=';' and decimal=',' for one."
            )


def _decimal_mark(table: Table) -> str:
    if table.separator == "," and '"' not in table.body:
        return "."
    if table.separator != ";" and "," not in table.body:
        return "."
    if mark := cells.likeliest_mark(cell for row in table.rows() for cell in row.cells):
        return mark
    doubtful = ".," if table.separator == ";" else ","
    for line, row in table.rows():
        for cell in row:
            if any(mark in cell for mark in doubtful) and cells.is_number(cell):
                raise ValueError(
                    f"on line {line}, {cell!r} may hold a fraction or thousands. "
                    "Pass decimal='.' or decimal=','."
                )
    return "."


class _Reading:
    """A table's cells, and what must be said about those that are left out."""

    def __init__(self, table: Table, mark: str) -> None:
        self.table, self.mark = table, mark
        self.remarks: list[str] = []
        self.frame = self._parse()
        self.headings = [self._aligned(row.cells) for row in table.headings]
        self.footer = self._footer()

    def points(self, columns: str | int | Iterable[str | int] | None) -> Floats:
        wanted = [columns] if isinstance(columns, str | int) else columns
        chosen = self._numeric_columns() if wanted is None else list(map(self._position, wanted))
        if not chosen:
            raise ValueError(
                "it has no column of numbers" if wanted is None else "columns is empty"
            )
        points = np.column_stack([self._numbers(column) for column in chosen])
        points[self.footer] = np.nan
        is_whole = ~np.isnan(points).any(axis=1)
        if not is_whole.any():
            raise ValueError("no row has a value in every column. Choose fewer with columns=.")
        self._report(np.flatnonzero(~is_whole).tolist())
        return points if is_whole.all() else points[is_whole]

    def _parse(self) -> Any:
        import pandas as pd

        table = self.table
        widest = max([table.width, *(len(row.cells) for row in islice(table.rows(), 100))])
        try:
            frame = pd.read_csv(
                io.StringIO(table.body),
                sep=table.separator,
                decimal=self.mark,
                names=range(widest + 1),
                na_values=cells.MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError:
            self._refuse_long_rows()
            raise
        if frame.iloc[:, table.width :].notna().to_numpy().any():
            self._refuse_long_rows()
        return frame.iloc[:, : table.width]

    def _refuse_long_rows(self) -> None:
        width = self.table.width
        for line, row in self.table.rows():
            if any(row[width:]):
                raise ValueError(f"line {line} has {len(row)} cells, where most have {width}.")

    def _aligned(self, names: list[str]) -> list[str]:
        """R writes no heading above the names of its rows."""
        lacks_first = len(names) == self.table.width - 1 and self.frame.iloc[:, -1].notna().any()
        return ([""] * bool(lacks_first) + names + [""] * self.table.width)[: self.table.width]

    def _footer(self) -> list[int]:
        """The last rows, while they are totals or notes."""
        found = []
        for place in reversed(range(len(self.frame))):
            filled = [str(cell).strip() for cell in self.frame.iloc[place].dropna()]
            is_note = len(filled) == 1 < self.table.width and not cells.is_number(filled[0])
            if filled and not (is_note or filled[0].lower().rstrip(":") in _SUMMARIES):
                break
            found.append(place)
        return found

    def _texts(self, column: int) -> Any:
        texts = self.frame[column].drop(self.footer).dropna().astype(str).str.strip()
        return texts[~texts.isin(cells.MISSING)]

    def _numeric_columns(self) -> list[int]:
        chosen = []
        for column in range(self.table.width):
            values = self.frame[column].dropna()
            if values.empty and self._name(column):
                self.remarks.append(f"Left out {self._called(column)}, which is empty.")
            elif column == 0 and self._numbers_the_rows(values):
                self.remarks.append("Left out the unnamed first column, which numbers the rows.")
            elif not values.empty and (values.dtype.kind in "iuf" or self._is_numeric(column)):
                chosen.append(column)
        return chosen

    def _numbers_the_rows(self, values: Any) -> bool:
        is_unnamed = bool(self.headings) and not self._name(0) and values.dtype.kind in "iuf"
        return is_unnamed and not values.empty and bool((np.diff(values) == 1).all())

    def _is_numeric(self, column: int) -> bool:
        counts = self._texts(column).value_counts()
        has_digit = counts[counts.index.str.match(r"\W*[0-9]")]
        numbers = sum(n for text, n in has_digit.items() if cells.is_meant_as_number(text))
        return bool(numbers and 2 * numbers >= counts.sum())

    def _numbers(self, column: int) -> Floats:
        if self.frame[column].dtype.kind in "iuf":
            numbers: Floats = self.frame[column].to_numpy(np.float64)
        else:
            texts, numbers = self._texts(column), np.full(len(self.frame), np.nan)
            values = (cells.value_of(text, self.mark) for text in texts)
            numbers[texts.index] = [np.inf if value is None else value for value in values]
        for place in np.flatnonzero(np.isinf(numbers))[:1]:
            line, row = next(islice(self.table.rows(), place, None))
            remedy = ", pass header=True" * bool(place == 0 and not self.headings)
            raise ValueError(
                f"on line {line}, {self._called(column)} has {reprlib.repr(row[column])}, which "
                f"is not a number. Correct it{remedy}, or choose other columns with columns=."
            )
        return numbers

    def _position(self, column: str | int) -> int:
        for names in reversed(self.headings):
            if names.count(str(column)) > 1 and isinstance(column, str):
                raise ValueError(f"several columns are named {column!r}. Give a position instead.")
            if column in names:
                return names.index(str(column))
        if isinstance(column, int | np.integer) and -self.table.width <= column < self.table.width:
            return int(column) % self.table.width
        names = [name for column in range(self.table.width) if (name := self._name(column))]
        known = ", ".join(map(repr, names)) or f"unnamed, 0 to {self.table.width - 1}"
        raise ValueError(
            f"it has no column {column!r}.{did_you_mean(column, names)} Its columns are {known}."
        )

    def _name(self, column: int) -> str:
        fullest = max(self.headings, key=lambda names: sum(map(bool, names)), default=None)
        return fullest[column] if fullest else ""

    def _called(self, column: int) -> str:
        return f"column {self._name(column)!r}" if self._name(column) else f"column {column + 1}"

    def _report(self, places: Sequence[int]) -> None:
        left_out, footer = set(places), set(self.footer)
        rows = enumerate(islice(self.table.rows(), max(places, default=-1) + 1))
        filled = [(place, row) for place, row in rows if place in left_out and any(row.cells)]
        self._mention([row for place, row in filled if place not in footer], "with missing values")
        self._mention([row for place, row in filled if place in footer], "of totals or notes")

    def _mention(self, rows: list[Row], kind: str) -> None:
        if rows:
            s, more = "s" * (len(rows) > 1), ", ..." * (len(rows) > _LINES_NAMED)
            lines = ", ".join(str(row.line) for row in rows[:_LINES_NAMED])
            self.remarks.append(f"Left out {len(rows):,} row{s} {kind} (line{s} {lines}{more}).")
