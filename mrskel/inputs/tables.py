"""Where the data lies in a text file of rows: its separator, its headings, its first line.

`csv.Sniffer` takes decimal commas for separators and is thrown by a title. So each separator is
tried on the first lines, and the one that lays bare the most numbers wins.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from mrskel.inputs.cells import is_meant_as_number, is_missing, is_number

SEPARATORS = ("\t", ";", "|", ",", " ")

_SAMPLE_ROWS = 100
_COMMENT = re.compile(r"^[ \t]*#[ \t#].*", re.MULTILINE)
_HASHED_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`body` is the text from line `first_line` on, with its comments blanked out."""

    separator: str
    width: int
    headings: list[Row]
    titles: list[Row]
    first_line: int
    body: str

    def rows(self) -> Iterator[Row]:
        return _rows(self.body, self.separator, self.first_line)


def find_table(text: str, separator: str | None, header: bool | None) -> Table | None:
    """None if there are no numbers. Lines in `text` must end in a line feed alone."""
    samples = {each: _sample(text, each) for each in ([separator] if separator else SEPARATORS)}
    separator = max(samples, key=lambda each: _fitness(samples[each]))
    sample = samples[separator]
    width = _usual_width(sample)
    numeric = _numeric_columns(sample, width)
    if not numeric:
        return None
    start = _start(sample, numeric, header)
    first_line = sample[min(start, len(sample) - 1)].line + (start == len(sample))
    *above, body = text.split("\n", first_line - 1)
    if "#" in body:
        body = _HASHED_LINE.sub(lambda line: _unless_comment(line[0], separator, numeric), body)
    uncommented = _COMMENT.sub(_as_heading, "\n".join(above))
    earlier = [row for row in _rows(uncommented, separator) if any(row.cells)]
    headings = [row for row in earlier if _names_columns(row.cells, width)]
    return Table(separator, width, headings, earlier, first_line, body)


def _rows(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line
    for cells in reader:
        is_padded = separator == " " and cells[-1:] == [""]
        yield Row(line, [cell.strip() for cell in cells[: len(cells) - is_padded]])
        line = first_line + reader.line_num


def _sample(text: str, separator: str) -> list[Row]:
    """The first rows that are neither blank nor plainly comments."""
    head = text if len(text) <= 2**20 else text[: text.rfind("\n", 0, 2**20)]
    filled = (row for row in _rows(_COMMENT.sub("", head), separator) if any(row.cells))
    try:
        return list(islice(filled, _SAMPLE_ROWS))
    except csv.Error:  # under a wrong separator, a quote may open a cell that never ends
        return []


def _usual_width(sample: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in sample if any(map(is_number, row.cells)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _fitness(sample: list[Row]) -> tuple[int, float]:
    width = _usual_width(sample)
    numbers = sum(sum(map(is_number, row.cells)) for row in sample if len(row.cells) == width)
    if width == 1 and any("," in row.cells[0] for row in sample[:1]):
        numbers = 0  # "x,y" above "1,5" is two columns
    return numbers, numbers / max(width, 1)


def _numeric_columns(sample: list[Row], width: int) -> list[int]:
    rows = [
        row.cells for row in sample if len(row.cells) == width and any(map(is_number, row.cells))
    ]
    columns = [
        [cell for cell in column if not is_missing(cell)] for column in zip(*rows, strict=True)
    ]
    return [
        number
        for number, cells in enumerate(columns)
        if cells and 2 * sum(map(is_meant_as_number, cells)) >= len(cells)
    ]


def _start(sample: list[Row], numeric: list[int], header: bool | None) -> int:
    """The first row of data: before the first complete one may come some with gaps or typos."""
    picked = [_picked(row, numeric) for row in sample]
    is_complete = [all(map(is_meant_as_number, cells)) for cells in picked]
    start = is_complete.index(True) if any(is_complete) else len(sample)
    while start and _may_be_data(sample[start - 1], numeric):
        start -= 1
    above = next((place for place in reversed(range(start)) if any(picked[place])), None)
    has_heading = above is not None and all(picked[above])
    if above is not None and has_heading:  # what looked like titles under it are empty rows
        start = above + 1
    if header is None:
        header = start + 1 < len(sample) and _is_numbering(picked[start], picked[start + 1 :])
    return start + (header and not has_heading)


def _picked(row: Row, columns: list[int]) -> list[str]:
    return [row.cells[column] if column < len(row.cells) else "" for column in columns]


def _may_be_data(row: Row, numeric: list[int]) -> bool:
    cells = _picked(row, numeric)
    has_gaps_only = all(map(is_missing, cells)) and (any(cells) or all(row.cells[:1]))
    is_title = sum(map(bool, row.cells)) == 1 and not any(map(is_number, cells))
    return not is_title and (any(map(is_number, cells)) or has_gaps_only)


def _is_numbering(cells: list[str], later: list[list[str]]) -> bool:
    """Whether these are years, or pandas's 0, 1, 2, above rows of another kind."""
    if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    numbers = list(map(int, cells))
    counts_up = all(b == a + 1 for a, b in pairwise(numbers))
    has_fractions = all(any(not cell.lstrip("-").isdigit() for cell in row) for row in later)
    return counts_up and has_fractions and (numbers[0] == 0 or 1800 < numbers[0] < 2200)


def _as_heading(comment: re.Match[str]) -> str:
    """NumPy writes its heading as a comment."""
    return re.sub(r'^\s*#\s+|"', "", comment[0])


def _names_columns(cells: list[str], width: int) -> bool:
    least_cells = width - 1 if width > 2 else width
    is_wide_enough = len(cells) >= least_cells and 2 * sum(map(bool, cells)) >= width
    return is_wide_enough and not any(cells[width:])


def _unless_comment(line: str, separator: str, numeric: list[int]) -> str:
    """A row of data may start with a hash too, as "#N/A" and "#ff0000" do."""
    cells = _picked(next(_rows(line, separator)), numeric)
    is_data = all(is_number(cell) or is_missing(cell) for cell in cells) and any(cells)
    return line if is_data and not _COMMENT.match(line) else ""
