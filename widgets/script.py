"""The code that repeats an Explorer's sweep."""

import keyword
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from mrskel.widgets.catalogue import Given
from mrskel.widgets.choices import Choices, Grid
from mrskel.widgets.data_sets import Code

_OWN_NAMES = ("ms", "np", "math", "rows", "sweep", "combinations", "SweepPlan", "TolerantSweep")


def sources(choices: Choices, namespace: Mapping[str, Any], path: str) -> tuple[str, str]:
    """Expressions for the program and its input, by the user's own names where they have any.

    What has none is reached through `path`, an expression for the application.
    """
    return (
        _source(choices.application.make_skeleton, namespace) or f"{path}.make_skeleton()",
        _source(choices.input_maker(), namespace) or f"{path}.make_input()",
    )


def _source(make: Callable[[], Any], namespace: Mapping[str, Any]) -> str | None:
    if isinstance(make, Code):
        return make.source
    return name_of(make.value, namespace) if isinstance(make, Given) else None


def name_of(value: object, namespace: Mapping[str, Any]) -> str | None:
    """A notebook calls the output of cell 5 `_5`, for good, and its latest `_`, for a moment."""
    names = [name for name, each in list(namespace.items()) if each is value]
    lasting = [name for name in names if name.strip("_") and name.isidentifier()]
    usable = [name for name in lasting if name not in _OWN_NAMES and not keyword.iskeyword(name)]
    return min(usable, key=lambda name: name.startswith("_"), default=None)


def script(choices: Choices, program: str, data: str, has_failures: bool = False) -> str:
    """Code that leaves the same rows in `sweep`.

    >>> from mrskel.widgets import APPLICATIONS
    >>> print(script(Choices.among(APPLICATIONS, application="N-queens", workers=2), "f", "8"))
    import mrskel as ms
    <BLANKLINE>
    sweep = ms.sweep(
        f,
        8,
        workers=[1, 2],
    )
    sweep.plot()
    """
    grids, repeats = choices.grids(), [f"repeats={choices.repeats}"] * (choices.repeats != 5)
    if len(grids) == 1 and not has_failures:
        body = f"sweep = {_call('ms.sweep', program, data, *repeats, *_arguments(grids[0]))}"
    else:
        rows = "".join(f"    *combinations({', '.join(_arguments(each))}),\n" for each in grids)
        live = _call("TolerantSweep", program, data, "SweepPlan.of(rows)", *repeats)
        body = f"rows = [\n{rows}]\nsweep = {live}.run()"
    return f"{_imports(body)}\n\n{body}\nsweep.plot()"


def _call(function: str, *arguments: str) -> str:
    return f"{function}(\n" + "".join(f"    {each},\n" for each in arguments) + ")"


def _arguments(grid: Grid) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in grid.items()]


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if hasattr(value, "item"):  # one of NumPy's numbers
        return _literal(value.item())
    return "math.inf" if value == math.inf else "1 / 3" if value == 1 / 3 else repr(value)


def _imports(body: str) -> str:
    lines = {
        r"math\.": "import math",
        r"np\.": "import numpy as np",
        r"ms\.": "import mrskel as ms",
        r"TolerantSweep\(": "from mrskel.measure import SweepPlan, TolerantSweep, combinations",
    }
    return "\n".join(line for use, line in lines.items() if re.search(rf"\b{use}", body))
