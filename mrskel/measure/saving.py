"""Sweeps as files. The format is the records' own fields, and docs/sweeps.md describes it."""

import json
import os
from pathlib import Path
from typing import Any

from mrskel.measure.atomic import write_atomically
from mrskel.measure.json_fields import decoded, encoded
from mrskel.measure.plan import Configuration, on_one_worker
from mrskel.measure.sweep_results import Sweep
from mrskel.measure.wording import describe
from mrskel.runtime.options import MAX_WORKERS, checked_integer

FORMAT, VERSION = "mrskel sweep", 1
_GLANCE = 2**12  # bytes, by which to refuse a large foreign file without reading it


def save_sweep(sweep: Sweep, path: str | os.PathLike[str]) -> None:
    """`Sweep.save` is the short way to call this."""
    fields = encoded(sweep)
    points = ",\n".join(f"  {_json(point)}" for point in fields.pop("points"))
    head = {"format": FORMAT, "version": VERSION, **fields}
    lines = "".join(f' "{name}": {_json(value)},\n' for name, value in head.items())
    write_atomically(path, f'{{\n{lines} "points": [\n{points}\n ]\n}}\n'.encode())


def load_sweep(path: str | os.PathLike[str]) -> Sweep:
    """Read what `Sweep.save` wrote. Nothing in the file is run.

    >>> import mrskel as ms, tempfile
    >>> measured = ms.sweep(sorted, [2, 1], repeats=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     measured.save(f"{folder}/sorting.json")
    ...     load_sweep(f"{folder}/sorting.json") == measured
    True
    """
    document = _document(Path(path))
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} is a sweep of version {version}, and this mrskel reads up to version "
            f"{VERSION}. Upgrade mrskel."
        )
    try:
        checked_integer("version", version, least=1)
        return _consistent(decoded(Sweep, document, ""))
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _json(value: Any) -> str:
    return json.dumps(value, allow_nan=False)


def _document(path: Path) -> dict[str, Any]:
    foreign = ValueError(f"{path} is not a saved sweep. Those are made by Sweep.save(path).")
    with path.open("rb") as file:
        start = file.read(_GLANCE)
        if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise foreign
        try:
            document: dict[str, Any] = json.loads(start + file.read(), parse_constant=_refuse)
        except (ValueError, RecursionError) as error:
            damaged = ValueError(f"{path} is damaged: {error}")
            raise (damaged if FORMAT.encode() in start else foreign) from None
    if document.get("format") != FORMAT:
        raise foreign
    return document


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _consistent(sweep: Sweep) -> Sweep:
    """Check what the table and the plots rely on."""
    checked_integer("cores", sweep.cores, least=1)
    if not (sweep.plan.rows and sweep.plan.baselines):
        raise ValueError("its plan needs a row and a baseline")
    measured = [point.options for point in sweep.points]
    for options in *sweep.plan.rows, *sweep.plan.baselines, *measured:
        _check_options(options)
    for point in sweep.points:
        if min(point.times, default=0) <= 0 or any(time <= 0 for _, time in point.forecast):
            raise ValueError(f"the times of ({describe(point.options)}) must be above zero")
    for row in sweep.rows:
        if on_one_worker(row.options) not in measured:
            raise ValueError(f"({describe(row.options)}) has no point on one worker")
    return sweep


def _check_options(options: Configuration) -> None:
    """Only those that lie on an axis. The others are just shown, and may be of a later mrskel."""
    checked_integer("workers", options.get("workers"), 1, MAX_WORKERS)
    heap, buckets = options.get("heap"), options.get("buckets")
    if heap is not None and (isinstance(heap, str) or heap < 1):
        raise ValueError(f"heap must be a number of bytes, not {heap!r}")
    if not isinstance(buckets, str | None):
        checked_integer("buckets", buckets, least=1)
