"""Where the data lies in a text file of rows: its comments, its headings, its first line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mrskel.inputs.cells import is_meant_as_number, is_missing, resembles_number
from mrskel.inputs.rows import (
    COMMENT_MARKS,
    MAYBE_COMMENT,
    Row,
    Sample,
    best_sample,
    rows,
    with_plain_blanks,
)

_HEAD = 2**22  # characters, in which the layout must show
_PLAIN_COMMENT = re.compile(r"[ \t]*(?:[#%][ \t#%]|//\s|```)")
_YEARS = range(1800, 2200)


@dataclass(frozen=True)
class Table:
    """`body` is the text from line `first_line` on, with its comments blanked out."""

    separator: str
    width: int
    numeric: list[int]  # as far as the first rows tell
    headings: list[Row]
    above: list[Row]  # headings and titles, but no comments
    first_line: int
    body: str

    def rows(self) -> Iterator[Row]:
        return rows(self.body, self.separator, self.first_line)


def find_table(text: str, separator: str | None, header: bool | None) -> Table:
    """Lines in `text` must end in a line feed alone."""
    layout = _layout(_head(text), separator)
    separator, width, numeric = layout.separator, layout.width, layout.numeric_columns
    text = with_plain_blanks(text, separator)
    if width == 1:  # how pandas and spreadsheets write a gap, since a blank line is no row
        text = text.replace('\n""\n', "\nNA\n").replace('\n""\n', "\nNA\n")
    plain = _without_comments(text, layout)
    sample = Sample(_head(plain), separator).rows
    start = _start(sample, width, numeric, header)
    first_line = sample[min(start, len(sample) - 1)].line + (start == len(sample))
    preamble = text[: _offset(text, first_line)]
    earlier = rows(MAYBE_COMMENT.sub(_as_heading, preamble), separator)
    headings = [row for row in earlier if _names_columns(row.cells, width)]
    body = plain[_offset(plain, first_line) :]
    return Table(separator, width, numeric, headings, sample[:start], first_line, body)


def _offset(text: str, line: int) -> int:
    offset = 0
    for _ in range(line - 1):
        offset = text.find("\n", offset) + 1 or len(text)
    return offset


def _head(text: str) -> str:
    end = text.find("\n", _HEAD)
    return text if end < 0 else text[:end]


def _layout(head: str, separator: str | None) -> Sample:
    """From the lines that cannot be comments, unless all the data look like comments."""
    uncommented = MAYBE_COMMENT.sub("", head) if _has_comment_marks(head) else head
    sample = best_sample(uncommented, separator)
    if not sample.numeric_columns and uncommented != head:
        doubtful = MAYBE_COMMENT.sub(lambda line: line[0] * (not _is_plain(line[0])), head)
        sample = best_sample(doubtful, separator)
    if sample.numeric_columns:
        return sample
    for number, line in enumerate(uncommented.split("\n"), start=1):
        if line.count('"') % 2:
            raise ValueError(f"it has no column of numbers. Is a quote left open on line {number}?")
    raise ValueError("it has no column of numbers.")


def _has_comment_marks(text: str) -> bool:
    return any(mark[0] in text and mark in text for mark in COMMENT_MARKS)  # one is found fastest


def _is_plain(comment: str) -> bool:
    return bool(_PLAIN_COMMENT.match(comment))


def _without_comments(text: str, layout: Sample) -> str:
    def unless_comment(line: re.Match[str]) -> str:
        """A row of data may start with a label such as "#ff0000"."""
        if _is_plain(line[0]) or 0 in layout.numeric_columns:
            return ""
        row = next(rows(line[0], layout.separator))
        cells = row.at(layout.numeric_columns)
        has_data = any(map(resembles_number, cells)) or all(map(is_missing, cells))
        may_go_on = f'{layout.separator}"' in line[0] and line[0].count('"') % 2
        return line[0] if may_go_on or (has_data and len(row.cells) == layout.width) else ""

    return MAYBE_COMMENT.sub(unless_comment, text) if _has_comment_marks(text) else text


def _as_heading(comment: re.Match[str]) -> str:
    """NumPy writes its heading as a comment."""
    return re.sub(r'^\s*#\s+|"', "", comment[0])


def _names_columns(cells: list[str], width: int) -> bool:
    least_cells = width - 1 if width > 2 else width
    is_wide_enough = len(cells) >= least_cells and 2 * sum(map(bool, cells)) >= width
    return is_wide_enough and not any(cells[width:])


def _start(sample: list[Row], width: int, numeric: list[int], header: bool | None) -> int:
    """The first row of data: before the first complete one may come some with gaps or typos."""
    picked = [row.at(numeric) for row in sample]
    complete = (place for place, cells in enumerate(picked) if all(map(is_meant_as_number, cells)))
    start = next(complete, len(sample))
    while start and _may_be_data(sample[start - 1], width, numeric):
        start -= 1
    above = next((place for place in reversed(range(start)) if any(picked[place])), None)
    has_heading = above is not None and all(picked[above])
    if above is not None and has_heading:  # what looked like titles under it are empty rows
        start = above + 1
    if header is None:
        header = start + 1 < len(sample) and _is_numbering(picked[start], picked[start + 1 :])
    return start + (header and not has_heading)


def _may_be_data(row: Row, width: int, numeric: list[int]) -> bool:
    cells = row.at(numeric)
    is_labelled = len(row.cells) == width and bool(row.cells[0]) and any(row.cells[1:])
    has_gaps_only = all(map(is_missing, cells)) and (any(cells) or is_labelled)
    return has_gaps_only or any(map(resembles_number, cells))


def _is_numbering(cells: list[str], later: list[list[str]]) -> bool:
    """Whether these are years, or pandas's 0, 1, 2, above rows of another kind."""
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
        return False
    numbers = list(map(int, cells))
    if numbers == list(range(len(numbers))):
        return all(any(not cell.lstrip("-").isdigit() for cell in row) for row in later)
    are_years = all(a < b and a in _YEARS and b in _YEARS for a, b in pairwise(numbers))
    years_below = sum(bool(re.fullmatch(r"(18|19|20|21)\d\d", c)) for row in later for c in row)
    return are_years and 4 * years_below < len(later) * len(cells)
