"""All the cells of a table, with the line that each row came from."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrskel.inputs import cells
from mrskel.inputs.frames import parse
from mrskel.inputs.rows import Row, rows
from mrskel.inputs.tables import Table

_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


class Grid:
    """A row's *place* is its index in `frame`. Blank lines have places too."""

    def __init__(self, table: Table, mark: str) -> None:
        self.table, self.mark = table, mark
        self.frame = parse(table, mark)
        self._refuse_swallowed_rows()
        self.footer = self._footer()

    def row(self, place: int) -> Row:
        """As it stands in the file."""
        start, stop = self._starts[place : place + 2].tolist()
        text, line = "\n".join(self._lines[start:stop]), self.table.first_line + start
        return next(rows(text, self.table.separator, line), Row(line, []))

    def filled(self, places: NDArray[np.intp]) -> list[int]:
        """The lines of these rows, but for those that are blank."""
        nothing, first = self.table.separator + ' \t"', self.table.first_line
        starts = self._starts[places].tolist() if len(places) else []
        return [first + start for start in starts if self._lines[start].strip(nothing)]

    def texts(self, column: int) -> Any:
        """The cells of a column that hold something, by place."""
        texts = self.frame[column].drop(self.footer).dropna().astype(str).str.strip()
        return texts[~texts.isin(cells.MISSING)]

    def shifted(self) -> list[int]:
        """The short rows, if blanks separate cells: nothing tells which of their cells is gone."""
        last = self.table.width - 1
        if self.table.separator != " " or last not in self.table.numeric:
            return []
        doubtful = np.flatnonzero(self.frame[last].isna()).tolist()
        return [place for place in doubtful if len(self.row(place).cells) <= last]

    @cached_property
    def _lines(self) -> list[str]:
        return self.table.body.split("\n")

    @cached_property
    def _has_tall_rows(self) -> bool:
        body = self.table.body
        return '"' in body and len(self.frame) != body.count("\n") + (not body.endswith("\n"))

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        """Each row's index in `_lines`, and then their end."""
        if not self._has_tall_rows:
            return np.arange(len(self.frame) + 1)
        starts = [row.line - self.table.first_line for row in self.table.rows()]
        return np.array([*starts, len(self._lines)])

    def _refuse_swallowed_rows(self) -> None:
        """A quote that is left open runs on to the next one, and makes one cell of many rows."""
        for start, stop in pairwise(self._starts.tolist() if self._has_tall_rows else ()):
            if stop > start + 1 and sum(map(self._looks_like_row, self._lines[start:stop])) > 1:
                raise ValueError(
                    f"a quote on line {self.table.first_line + start} is left open, and takes in "
                    "the rows below. Close it or remove it."
                )

    def _looks_like_row(self, line: str) -> bool:
        row = next(rows(line.replace('"', ""), self.table.separator), Row(0, []))
        numbers = map(cells.is_number, row.at(self.table.numeric))
        return len(row.cells) == self.table.width and any(numbers)

    def _footer(self) -> list[int]:
        """The places of the last rows, while they are totals or notes."""
        found: list[int] = []
        for place in reversed(range(len(self.frame))):
            filled = [str(cell).strip() for cell in self.frame.iloc[place].dropna()]
            is_note = len(filled) == 1 < self.table.width and not cells.resembles_number(filled[0])
            if filled and not (is_note or filled[0].lower().rstrip(":") in _SUMMARIES):
                return found
            found.append(place)
        return []  # with nothing above them, they sum up nothing
