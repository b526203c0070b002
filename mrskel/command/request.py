"""What the user asked for: the files, read as the flags say, and the options of the run."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mrskel.inputs import Text, read_text
from mrskel.inputs.points import Reading, read_table
from mrskel.native import Array

ROWS_SHOWN = 20


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    names: list[str]  # of the same files, as the answer calls them
    flags: Namespace
    options: dict[str, Any]  # of the run

    def given(self, *names: str) -> dict[str, Any]:
        flags = vars(self.flags)
        return {name: flags[name] for name in names if flags[name] is not None}

    def text(self) -> Text:
        return read_text(self.paths, **self.given("encoding", "errors"))

    def tables(self) -> list[Reading]:
        flags = self.flags
        settings = flags.columns, flags.separator, flags.decimal, flags.header, flags.encoding
        return [read_table(path, *settings) for path in self.paths]

    def points(self) -> tuple[Array, list[str]]:
        """The rows of all the files, and the names of their columns."""
        first, *_ = tables = self.tables()
        for name, table in zip(self.names, tables, strict=True):
            if table.names != first.names:
                raise ValueError(
                    f"{name} has the columns {table.names}, but {self.names[0]} has "
                    f"{first.names}. Choose the same from each with --columns."
                )
        return np.concatenate([table.points for table in tables]), first.names

    @property
    def is_for_reading(self) -> bool:
        return bool(self.flags.format == "text")

    def most_rows(self, available: int) -> int:
        usual = ROWS_SHOWN if self.is_for_reading else available
        return min(self.flags.top or usual, available)
