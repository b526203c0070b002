"""Reading the numeric columns of a table. pandas is imported on first use.

`rows` finds the separator and `tables` the first line of data. `frames` parses the rest, `grid`
knows the line of each row, and `columns` turns the chosen ones into numbers.
"""

import os
import warnings
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from mrskel.inputs import cells
from mrskel.inputs.columns import Columns, Floats, Wanted
from mrskel.inputs.grid import Grid
from mrskel.inputs.rows import SEPARATORS
from mrskel.inputs.tables import Table, find_table
from mrskel.inputs.text_files import read_text


class Reading(NamedTuple):
    points: Floats
    names: list[str]
    gaps: list[int]  # the lines that were left out for lack of a value


def read_points(
    path: str | os.PathLike[str],
    columns: Wanted = None,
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
    return read_table(path, columns, separator, decimal, header, encoding).points


def read_table(
    path: str | os.PathLike[str],
    wanted: Wanted,
    separator: str | None,
    decimal: str | None,
    header: bool | None,
    encoding: str | None,
) -> Reading:
    """`read_points`, with what it found out on the way."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if separator not in (None, *SEPARATORS):
        raise ValueError(f"separator must be one of {SEPARATORS}, not {separator!r}")
    text = _text_of(path, encoding)
    try:
        table = find_table(text, separator, header)
        if separator is None and decimal is None:
            _refuse_two_readings(table)
        columns = Columns(Grid(table, decimal or _decimal_mark(table)))
        chosen = columns.choose(wanted)
        points = columns.points(chosen)
    except ValueError as error:
        raise ValueError(f"Cannot read points from {path}: {error}") from None
    if remarks := columns.remarks + (_doubts_on_headings(table) if header is None else []):
        warnings.warn(f"{path}: {' '.join(remarks)}", stacklevel=3)
    names = [columns.name(column) or f"column_{column}" for column in chosen]
    return Reading(points, names, columns.gaps)


def _text_of(path: str | os.PathLike[str], encoding: str | None) -> str:
    if Path(path).expanduser().is_dir():
        raise ValueError(f"{path} is a folder, but points are read from one file.")
    # Digits are alike in every encoding that needs no mark, so a stray byte can spoil only text.
    text = read_text([path], encoding, errors="replace").documents[0]
    text = text.removesuffix("\x1a")  # how DOS ended a file
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _refuse_two_readings(table: Table) -> None:
    """Between whole numbers, a comma may be a decimal mark."""
    if table.separator != ",":
        return
    data = [row.cells for row in islice(table.rows(), 100) if any(row.cells)]
    if (
        data
        and (doubt := _doubt_on_commas(table, data))
        and all(map(_may_hold_decimal_comma, data))
    ):
        raise ValueError(
            f"in {','.join(data[0])!r}, what a comma joins may be one number or two, since "
            f"{doubt}. Pass separator=',' for two. For one, save the file with semicolons or, if "
            "it has one column, pass separator=';'."
        )


def _doubt_on_commas(table: Table, data: list[list[str]]) -> str:
    line, named = table.above[-1] if table.above else (0, [])
    are_numbered = len(named) > 1 and all(row[0] == str(n) for n, row in enumerate(data, start=1))
    if all(named) and len(named) < table.width <= 2 * len(named) and not are_numbered:
        return f"line {line} has too few headings"
    has_padding = any(len(row[-1]) > 1 and row[-1].startswith("0") for row in data)
    return "some have a zero after the comma" * (table.width == 2 and not named and has_padding)


def _may_hold_decimal_comma(row: list[str]) -> bool:
    if any(cells.marks_that_fit(cell) == ["."] for cell in row):
        return False
    return any(a and b.isdigit() and cells.is_number(f"{a},{b}") for a, b in pairwise(row))


def _decimal_mark(table: Table) -> str:
    if table.separator == "," and '"' not in table.body:
        return "."
    doubtful = ".," if table.separator == ";" else ","
    if not any(mark in table.body for mark in doubtful):
        return "."
    if mark := cells.likeliest_mark(cell for row in table.rows() for cell in row.cells):
        return mark
    for line, row in table.rows():
        for cell in row:
            if any(mark in cell for mark in doubtful) and cells.is_number(cell):
                raise ValueError(
                    f"on line {line}, {cell!r} may hold a fraction or thousands. "
                    "Pass decimal='.' or decimal=','."
                )
    return "."


def _doubts_on_headings(table: Table) -> list[str]:
    """Numbers may be a point. So may a word under a heading, if one number would make it one."""
    if not table.headings:
        return []
    last = table.headings[-1]
    if all(map(cells.is_number, last.at(table.numeric))):
        return [f"Took line {last.line} for headings; header=False makes it a point."]
    is_second = any(row.line == last.line - 1 and row in table.headings for row in table.above)
    if is_second and len(table.numeric) == 1 and all(last.cells):
        return [f"Took line {last.line} for headings; header=True confirms that."]
    return []
