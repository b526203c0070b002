"""Parsing the rows of a table with pandas, a stretch of lines to each core."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

lazy import pandas as pd

from mrskel.inputs.cells import MISSING
from mrskel.inputs.rows import rows
from mrskel.inputs.tables import Table
from mrskel.runtime.cores import usable_cores

STRETCH = 2**20  # characters, few enough to stay in the cache


def parse(table: Table, mark: str) -> Any:
    """A DataFrame with a row for each row of the table, blank ones too."""
    if len(table.body) > 2 * STRETCH:
        with suppress(pd.errors.ParserError):  # perhaps a cut fell between two quotes
            if _agree(parts := _parse_stretches(table, mark)):
                return pd.concat(parts, ignore_index=True)
    try:
        return _parse(table.body, table, mark)
    except pd.errors.ParserError:
        _refuse_long_rows(table)
        *_, last = table.rows()
        raise ValueError(
            f"a quote on line {last.line} is never closed, or a line ends in many empty cells."
        ) from None


def _parse_stretches(table: Table, mark: str) -> list[Any]:
    body, cuts = table.body, [0]
    while cuts[-1] < len(body):
        cuts.append(body.find("\n", cuts[-1] + STRETCH) + 1 or len(body))
    with ThreadPoolExecutor(usable_cores()) as pool:  # pandas releases the GIL
        return list(pool.map(lambda cut: _parse(body[slice(*cut)], table, mark), pairwise(cuts)))


def _agree(parts: list[Any]) -> bool:
    """A column must be numbers in all of them, or text in all."""
    return len({tuple(each.kind in "iuf" for each in part.dtypes) for part in parts}) == 1


def _parse(text: str, table: Table, mark: str) -> Any:
    # pandas would take the surplus of a long first row for an index, and say nothing.
    first_rows = islice(rows(text, table.separator), 100)
    widest = max([table.width, *(len(row.cells) for row in first_rows)])
    frame = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=table.separator,
        decimal=mark,
        names=range(widest + 1),
        na_values=MISSING,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    if frame.iloc[:, table.width :].notna().to_numpy().any():
        _refuse_long_rows(table)
    return frame.iloc[:, : table.width]


def _refuse_long_rows(table: Table) -> None:
    for line, row in table.rows():
        if any(row[table.width :]):
            raise ValueError(f"line {line} has {len(row)} cells, where most have {table.width}.")
