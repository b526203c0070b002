"""The line of the user's program that built a skeleton."""

import linecache
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_RUNTIME = f"{Path(__file__).parent}{os.sep}"


@dataclass(slots=True)
class Origin:
    """A place in the source. Its text is looked up only if an error needs it."""

    file: str
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{_file_name(self.file)}, line {self.line}" + (f": {text}" if text else "")


def origin_of(skeleton: object, frame: FrameType | None) -> Origin | None:
    """The nearest caller outside mrskel. None for a stock skeleton, which a run of ours builds."""
    while frame:
        code = frame.f_code
        if code.co_filename.startswith(_PACKAGE):
            if code.co_name in ("plan", "<module>") or code.co_filename.startswith(_RUNTIME):
                return None
        elif code.co_name != "__init__" or frame.f_locals.get("self") is not skeleton:
            return Origin(code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return None


def _file_name(file: str) -> str:
    """As tracebacks give it. IPython keeps each cell under a name that means nothing to users."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cell = shell and shell.compile.format_code_name(file)
    return " ".join(cell) if cell else f'File "{file}"'
