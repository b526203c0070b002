"""The sample data that comes with mrskel. Its credits are in `path("README.md")`.

>>> novel("persuasion").names
('persuasion',)
"""

from collections.abc import Sequence
from pathlib import Path

from mrskel.inputs.images import Pixels, read_image
from mrskel.inputs.text import Text
from mrskel.inputs.text_files import read_text
from mrskel.shipped import DATASETS

__all__ = ["NOVELS", "novel", "novels", "path", "photograph"]

NOVELS = (
    "emma",
    "mansfieldpark",
    "northangerabbey",
    "persuasion",
    "prideprejudice",
    "sensesensibility",
)


def novel(name: str = "emma") -> Text:
    """One of Jane Austen's novels, by its name in `NOVELS`.

    >>> novel("persuasion").documents[0][:10]
    'Persuasion'
    """
    _require_among(NOVELS, name, kind="novel")
    return _read_novels([name])


def novels() -> Text:
    """All six novels, a document each, in the order of `NOVELS`.

    >>> novels().names[:2]
    ('emma', 'mansfieldpark')
    """
    return _read_novels(NOVELS)


def photograph() -> Pixels:
    """A colour photograph of a cup of coffee.

    >>> photograph().shape
    (400, 600, 3)
    """
    return read_image(DATASETS / "coffee.png")


def path(name: str) -> Path:
    """Where a shipped file or folder is, for reading it yourself.

    >>> path("books/emma.txt").is_file()
    True
    """
    shipped = sorted(file.relative_to(DATASETS).as_posix() for file in DATASETS.rglob("*"))
    _require_among(shipped, name, kind="shipped file")
    return DATASETS / name


def _read_novels(names: Sequence[str]) -> Text:
    text = read_text(DATASETS / "books" / f"{name}.txt" for name in names)
    return Text(text.documents, names)


def _require_among(choices: Sequence[str], name: str, kind: str) -> None:
    if name not in choices:
        raise ValueError(f"There is no {kind} {name!r}. Choose from: {', '.join(choices)}.")
