"""Cutting the lines of a table into cells, and finding the separator that does so.

`csv.Sniffer` takes decimal commas for separators and is thrown by a title. So each separator is
tried on the first lines, and the one that lays bare the most numbers wins.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mrskel.inputs.cells import SPREADSHEET_ERROR, is_missing, is_number, resembles_number

SEPARATORS = ("\t", ";", "|", ",", " ")
COMMENT_MARKS = ("#", "%", "//", "```")
MAYBE_COMMENT = re.compile(
    rf"^[ \t]*(?!{SPREADSHEET_ERROR}|#N/A)({'|'.join(COMMENT_MARKS)}).*", re.MULTILINE
)

_LINE = re.compile(r".*\n|.+")
_DIGIT = re.compile(r"\d")
_SAMPLE_ROWS, _MOST_LEADING_ROWS = 100, 20_000


class Row(NamedTuple):
    line: int
    cells: list[str]

    def at(self, columns: list[int]) -> list[str]:
        return [self.cells[column] if column < len(self.cells) else "" for column in columns]


def rows(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """Lines must end in a line feed alone. The separator " " stands for any run of blanks."""
    csv.field_size_limit(2**31 - 1)  # by default a cell of 128 KiB is an error; the limit is global
    lines = (with_plain_blanks(line[0], separator) for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    for cells in reader:
        is_padded = separator == " " and cells[-1:] == [""]
        yield Row(line, [cell.strip() for cell in cells[: len(cells) - is_padded]])
        line = first_line + reader.line_num


def with_plain_blanks(text: str, separator: str) -> str:
    return text.replace("\t", " ") if separator == " " else text


class Sample:
    """The first rows of a text, as one separator cuts them."""

    def __init__(self, text: str, separator: str) -> None:
        self.separator = separator
        self.rows = list(_first_rows(text, separator))
        with_numbers = [row.cells for row in self.rows if any(map(is_number, row.cells))]
        widths = Counter(map(len, with_numbers))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.usual_rows = [cells for cells in with_numbers if len(cells) == self.width]

    @cached_property
    def numeric_columns(self) -> list[int]:
        filled = ([cell for cell in each if not is_missing(cell)] for each in self._columns)
        return [
            column
            for column, cells in enumerate(filled)
            if any(map(is_number, cells)) and 2 * sum(map(resembles_number, cells)) >= len(cells)
        ]

    @cached_property
    def fitness(self) -> tuple[int, float]:
        numbers = sum(sum(map(is_number, cells)) for cells in self.usual_rows)
        if self.width == 1 and "," in self.rows[0].cells[0]:
            numbers = 0  # "x,y" above "1,5" is two columns
        return numbers, numbers / max(self.width, 1)

    @property
    def has_heading(self) -> bool:
        """Whether a row of words, one for each of several columns, stands above the numbers."""
        for _, cells in self.rows:
            if len(cells) == self.width > 1 and (any(map(is_number, cells)) or all(cells)):
                return not any(map(is_number, cells))
        return False

    @property
    def is_tidy(self) -> bool:
        """Whether it has columns of numbers, and no row of them seems to be cut otherwise."""
        data = [row.cells for row in self.rows if any(map(resembles_number, row.cells))]
        is_uncut = (" " in c and resembles_number(c) and not is_number(c) for r in data for c in r)
        is_even = self.has_heading or all(len(cells) == self.width for cells in data)
        is_even = is_even and all(not any(cells[self.width :]) for cells in data)
        return self.width > 1 and bool(self.numeric_columns) and is_even and not any(is_uncut)

    def rivals(self, other: Sample) -> bool:
        """Whether it gives several columns, and explains the headings and most rows as well."""
        explains_rows = 2 * len(self.usual_rows) >= len(other.usual_rows)
        is_table = self.width > 1 and bool(self.numeric_columns)
        return is_table and explains_rows and self.has_heading >= other.has_heading

    @property
    def _columns(self) -> Iterator[tuple[str, ...]]:
        return zip(*self.usual_rows, strict=True)


def best_sample(text: str, separator: str | None) -> Sample:
    """Commas also stand inside numbers, and blanks inside dates and names, so both give way."""
    if separator:
        return Sample(text, separator)
    *signs, comma, blank = (Sample(text, each) for each in SEPARATORS)
    sign = max(signs, key=lambda sample: (sample.width > 1, sample.fitness))
    cuts_every_row = len(sign.usual_rows) >= len(blank.usual_rows)
    explains_all = sign.is_tidy and cuts_every_row and sign.has_heading >= blank.has_heading
    if sign.rivals(comma) and (explains_all or sign.fitness >= blank.fitness):
        return sign
    if blank.rivals(comma) and _has_commas_in_numbers_only(blank):
        if blank.has_heading or not comma.is_tidy:
            return blank
        raise ValueError(
            f"in {' '.join(blank.usual_rows[0])!r}, commas or blanks may separate the cells. "
            "Pass separator=',' or separator=' '."
        )
    return comma if comma.is_tidy else max(*signs, comma, blank, key=lambda sample: sample.fitness)


def _has_commas_in_numbers_only(sample: Sample) -> bool:
    """For rows cut at blanks. A cell that holds a blank was in quotes, and may hold anything."""
    cells = [cell for row in sample.usual_rows for cell in row if "," in cell and " " not in cell]
    return bool(cells) and all(c.strip(",").count(",") == 1 and resembles_number(c) for c in cells)


def _first_rows(text: str, separator: str) -> Iterator[Row]:
    """Rows without a digit do not count, since a preamble may be long."""
    left = _SAMPLE_ROWS
    for row in islice((row for row in rows(text, separator) if any(row.cells)), _MOST_LEADING_ROWS):
        yield row
        left -= any(map(_DIGIT.search, row.cells))
        if not left:
            return
