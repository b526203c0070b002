"""Inputs that were surely not meant, and what to pass instead."""

import io
import os
import re
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

from mrskel.inputs.text import Text

_LONGEST_PATH = 1024
_TEXT_FILE = re.compile(r"\S+\.txt", re.IGNORECASE)
_FOLDER = re.compile(r"\w[/\\]|[/\\]\w")  # a bare word, such as "data", is too likely to be text
_READERS = "ms.read_text(path), ms.read_image(path) or ms.read_points(path)"


def refuse_file_names(part: Any) -> None:
    """Raise if `part` is a text whose every document is only the name of a file."""
    if type(part) is Text and part.documents and all(map(_is_file_name, part.documents)):
        name = part.documents[0]
        raise ValueError(
            f"{name!r} is the name of a file or folder, but would be taken for the text itself.\n"
            f"Read it first, with ms.read_text({name!r}). If it is the text, end it with '\\n'."
        )


def _is_file_name(text: str) -> bool:
    if len(text) > _LONGEST_PATH or "\n" in text:
        return False
    # Unlike Path's methods, these take any string that is no possible name for False.
    is_folder = os.path.isdir(text) and _FOLDER.search(text)  # noqa: PTH112
    return bool(is_folder or _TEXT_FILE.fullmatch(text) or os.path.isfile(text))  # noqa: PTH113


def cannot_cut(part: Any) -> TypeError:
    what = reprlib.repr(part) if isinstance(part, Number) else f"this {type(part).__name__}"
    return TypeError(
        f"MapReduce cannot cut {what}. {_instead_of(part)}\n"
        "It takes text, an array, a list, a range or a tuple of those; or anything, with split=."
    )


def _instead_of(part: Any) -> str:
    if isinstance(part, os.PathLike | io.IOBase):
        return f"Read the file with {_READERS}."
    if isinstance(part, bytes):
        return "Pass data.decode(), or read the file with ms.read_text(path)."
    if hasattr(part, "to_numpy"):
        return "Pass table.to_numpy() for numbers, or ms.Text(column) for a column of text."
    if hasattr(part, "getbands"):
        return "Read the image with ms.read_image(path), which gives an array of its colours."
    if isinstance(part, Mapping):
        return "Pass list(mapping.items()), or ms.Shared(mapping) if every chunk needs it whole."
    if isinstance(part, Iterable):
        return "Pass list(items)."
    return "Put records in a list, not a tuple. Wrap what every chunk needs whole in ms.Shared."
