"""An answer as aligned text, CSV or JSON. Whatever came from a file stays text in each."""

import csv
import io
import json
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

lazy from mrskel.measure.spreadsheet import never_a_formula


@dataclass(frozen=True)
class Answer:
    """A table of strings and numbers. `facts` go with it in JSON, and `summary` says them."""

    summary: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    facts: dict[str, Any] = field(default_factory=dict)


def printable(text: str) -> str:
    r"""With nothing that a terminal would obey.

    >>> print(printable("é\x1b[2J\n"))
    é\x1b[2J\n
    """
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def as_aligned_text(answer: Answer) -> str:
    """Numbers stand to the right, and words to the left."""
    lines = [[_shown(cell) for cell in row] for row in (answer.columns, *answer.rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    are_words = [isinstance(cell, str) for cell in (answer.rows or [answer.columns])[0]]
    table = [
        "  ".join(map(_padded, line, widths, are_words, strict=True)).rstrip() for line in lines
    ]
    return "\n".join([printable(answer.summary), *(["", *table] if answer.rows else []), ""])


def as_csv(answer: Answer) -> str:
    """Text is quoted and numbers are not, so that the word "007" can be told from a count."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
        [never_a_formula(printable(cell)) if isinstance(cell, str) else cell for cell in row]
        for row in (answer.columns, *answer.rows)
    )
    return text.getvalue()


def as_json(answer: Answer) -> str:
    whole = {**answer.facts, "columns": answer.columns, "rows": answer.rows}
    return json.dumps(_strict(whole), allow_nan=False) + "\n"


FORMATS = {"text": as_aligned_text, "csv": as_csv, "json": as_json}


def _strict(value: Any) -> Any:
    """JSON has no infinity, and no way to write the undecodable bytes of a file's name."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, int | float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    return list(map(_strict, value))


def _shown(cell: Any) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:.6g}"


def _padded(text: str, width: int, is_word: bool) -> str:
    gap = " " * (width - _width(text))
    return text + gap if is_word else gap + text


def _width(text: str) -> int:
    """In a terminal a Chinese character takes two places, and an accent none."""
    if text.isascii():
        return len(text)
    letters = [each for each in text if unicodedata.category(each) != "Mn"]
    return len(letters) + sum(unicodedata.east_asian_width(each) in "WF" for each in letters)
