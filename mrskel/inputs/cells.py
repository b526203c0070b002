"""What one cell of a table holds: a number, something like one, nothing, or text."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

MISSING = frozenset(
    spelling
    for word in ("", *"-–—?.", "#N/A", "<NA>", "N/A", "N.A.", "NA", "NaN", "None", "Null")
    for spelling in (word, word.lower(), word.upper())
)
SPREADSHEET_ERROR = r"#[A-Z/0]+[!?]"

_GAPS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUS = "-−－"
_VOTES = 200


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{grouping}{_GAPS}]\d{{3}})+"
    size = rf"(?:(?:{whole})(?:[{mark}]\d+)?|[{mark}]\d+|\d+\.)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[{_MINUS}+]?{size}|\({size}\)|{size}-")


_NUMBER = {".": _number_pattern(".．", ","), ",": _number_pattern(",", ".")}
_AS_PYTHON = {
    mark: str.maketrans({mark: ".", "．": "."} | dict.fromkeys(other + _GAPS))
    for mark, other in (".,", ",.")
}
# Letters straight after a whole number, as in "12B", more often make a name than a measure.
_UNIT = re.compile(
    r"[$€£¥]|(?:(?<=\d)\s|(?<=\d)(?=°)|(?<=[.,]\d)|(?<=[.,]\d\d))"
    r"(?!(?i:[ap]m|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(?:[^\W\d_]|[°/]){1,4}$"
)
_DECORATION = "%<>≤≥~' \N{NO-BREAK SPACE}"
_FAILED_NUMBER = re.compile(rf"{SPREADSHEET_ERROR}|[-+]?(?i:inf|infinity)")
_MISTYPED = re.compile(r"\W{0,3}(?!0\d)(?:\d|[^\W\d][.,]\d)[\W\d]*+(?:\w[\W\d]*+){0,2}")
_DATE_OR_TIME = re.compile(r"\d[-/:]\d|\d\.\d\d?\.\d\d")


def marks_that_fit(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number.

    >>> marks_that_fit("1,5"), marks_that_fit("1,500"), marks_that_fit("1,500.5")
    ([','], ['.', ','], ['.'])
    """
    bare = cell.replace(unit_of(cell), "", 1).strip()
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(bare)]


def is_number(cell: str) -> bool:
    """With either decimal mark, and perhaps with a unit."""
    return bool(marks_that_fit(cell))


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def is_meant_as_number(cell: str) -> bool:
    """Also "5%", "<0.1" and "#DIV/0!", so that a column of them is not taken for text."""
    return is_number(cell.strip(_DECORATION)) or bool(_FAILED_NUMBER.fullmatch(cell))


def resembles_number(cell: str) -> bool:
    """Also with a slip of the finger.

    >>> [resembles_number(cell) for cell in ("4o", "O.5", "3;4", "x1", "2024-01-02")]
    [True, True, True, False, False]
    """
    is_mistyped = _MISTYPED.fullmatch(cell) and not _DATE_OR_TIME.search(cell)
    return bool(is_mistyped) or is_meant_as_number(cell)


def unit_of(cell: str) -> str:
    """The currency sign or unit that would go with a number in this cell.

    >>> unit_of("-$5"), unit_of("5 kg"), unit_of("5 May"), unit_of("5")
    ('$', 'kg', '', '')
    """
    found = _UNIT.search(cell)
    return found[0].strip() if found else ""


def value_of(cell: str, mark: str, unit: str = "") -> float | None:
    """The number in a cell, if it holds one in this unit. Accountants bracket what is negative.

    >>> value_of("1.234,5", ","), value_of("($2)", ".", "$"), value_of("2 g", ".", "kg")
    (1234.5, -2.0, None)
    """
    bare = cell.replace(unit, "", 1).strip()
    if unit not in cell or not _NUMBER[mark].fullmatch(bare):
        return None
    size = float(bare.strip(_MINUS + "()").translate(_AS_PYTHON[mark]))
    return -size if bare[0] in _MINUS or bare[-1] in "-)" else size


def likeliest_mark(cells: Iterable[str]) -> str | None:
    """By the vote of the first cells that only one mark fits."""
    fits = (marks_that_fit(cell) for cell in cells if "." in cell or "," in cell)
    votes = Counter(islice((each[0] for each in fits if len(each) == 1), _VOTES))
    return max(votes, key=votes.__getitem__, default=None)
