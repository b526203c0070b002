"""A table as CSV that a spreadsheet opens without running any of it."""

from pathlib import Path
from typing import Any

lazy import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def to_csv(table: pd.DataFrame, path: str | Path | None) -> str | None:
    """Write the table to `path`, or give the text if that is None."""
    text = str(table.map(never_a_formula).to_csv(index=False, lineterminator="\r\n"))
    if path is None:
        return text
    # Without the byte-order mark, Excel reads the file in the system's own encoding.
    Path(path).write_text(text, encoding="utf-8-sig", newline="")
    return None


def never_a_formula(cell: Any) -> Any:
    """An apostrophe tells a spreadsheet that what follows is no formula.

    >>> never_a_formula("=1+1"), never_a_formula(-1)
    ("'=1+1", -1)
    """
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
