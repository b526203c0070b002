"""What one cell of a table holds: a number, nothing, or text."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

MISSING = frozenset(
    spelling
    for word in (
        "",
        "-",
        "–",
        "—",
        "?",
        ".",
        "#N/A",
        "<NA>",
        "N/A",
        "N.A.",
        "NA",
        "NaN",
        "None",
        "Null",
    )
    for spelling in (word, word.lower(), word.upper())
)

_GAPS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_VOTES = 200


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}{_GAPS}][0-9]{{3}})+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{mark}][0-9]+)?|[{mark}][0-9]+|[0-9]+\.)(?:[eE][-+]?[0-9]+)?"
    )


_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {mark: _number_pattern(mark, other) for mark, other in _OTHER_MARK.items()}
_AS_PYTHON = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(other + _GAPS))
    for mark, other in _OTHER_MARK.items()
}
_DECORATION = "$€£¥%() \N{NO-BREAK SPACE}"


def marks_that_fit(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number.

    >>> marks_that_fit("1,5"), marks_that_fit("1,500"), marks_that_fit("1,500.5")
    ([','], ['.', ','], ['.'])
    """
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell.strip())]


def is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def is_meant_as_number(cell: str) -> bool:
    """Also with a currency or per cent sign, so that such a column is not taken for text."""
    return is_number(cell.strip(_DECORATION).replace("-$", "-"))


def value_of(cell: str, mark: str) -> float | None:
    """The number in a cell, if it holds one.

    >>> value_of("1.234,5", ",")
    1234.5
    """
    cell = cell.strip()
    return float(cell.translate(_AS_PYTHON[mark])) if _NUMBER[mark].fullmatch(cell) else None


def likeliest_mark(cells: Iterable[str]) -> str | None:
    """By the vote of the first cells that only one mark fits."""
    fits = (marks_that_fit(cell) for cell in cells if "." in cell or "," in cell)
    votes = Counter(islice((each[0] for each in fits if len(each) == 1), _VOTES))
    return max(votes, key=votes.__getitem__, default=None)
