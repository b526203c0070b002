"""Small HTML tables, for the rich displays of results. Whatever is put in them stays text.

>>> "&lt;b&gt;" in table(["tag"], [["<b>"]], "One row.")
True
"""

import html
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

MOST_ROWS, MOST_COLUMNS = 8, 6

# Jupyter typesets whatever stands between two dollar signs, unless these classes forbid it.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


def table(head: Sequence[Any], rows: Iterable[Sequence[Any]], remark: str = "") -> str:
    """A table with a remark below it. Numbers get five figures, or thousands separators.

    >>> print(table(["key", "value"], [["<b>", 12345]]))
    <div ...><th>key</th>...<td>&lt;b&gt;</td><td>12,345</td>...</div>
    """
    body = "".join(_row("td", row) for row in rows)
    grid = f"<table><thead>{_row('th', head)}</thead><tbody>{body}</tbody></table>"
    style = "overflow-x: auto"
    return f'<div class="{NO_FORMULAS}" style="{style}">{grid}{paragraph(remark)}</div>'


def paragraph(text: str) -> str:
    """A paragraph, or nothing if there is no text.

    >>> paragraph("1 < 2")
    '<p class="..." style="...">1 &lt; 2</p>'
    """
    style = "overflow-wrap: anywhere; margin: 0.4em 0"
    return text and f'<p class="{NO_FORMULAS}" style="{style}">{html.escape(text)}</p>'


def first_cells(cells: Any) -> list[Any]:
    """As many of a row's cells as fit, and then a sign that there are more.

    >>> first_cells(range(100))
    [0, 1, 2, 3, 4, 5, '…']
    """
    return [*cells[:MOST_COLUMNS], *["…"] * (len(cells) > MOST_COLUMNS)]


def counted(count: int, noun: str, shown: int | None = None) -> str:
    """How many there are, and whether the table shows fewer.

    >>> counted(1, "key"), counted(2000, "key", shown=8)
    ('1 key', 'The first 8 of 2,000 keys')
    """
    part = f"The first {shown} of " if shown is not None and shown < count else ""
    return f"{part}{count:,} {noun}{'s' * (count != 1)}"


def _row(tag: str, cells: Sequence[Any]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(_text(cell))}</{tag}>' for cell in cells)}</tr>"


def _text(cell: Any) -> str:
    if isinstance(cell, numbers.Integral):
        return f"{cell:,}"
    return f"{cell:.5g}" if isinstance(cell, numbers.Real) else str(cell)
