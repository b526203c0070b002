"""The work of `mrskel figures`: ID.png and ID.csv for each experiment, and index.html.

The index is its own record of earlier runs, so the folder needs no other file.
"""

import errno
import time
from collections.abc import Iterable
from pathlib import Path

from mrskel.measure.atomic import write_atomically
from mrskel.measure.spreadsheet import to_csv
from mrskel.thesis import page
from mrskel.thesis.catalogue import EXPERIMENTS, experiment_named
from mrskel.thesis.reproduction import LiveReproduction, Reproduction
from mrskel.thesis.scale import Scale

INDEX = "index.html"


def write_figures(folder: str | Path, ids: Iterable[str] = (), quick: bool = False) -> Path:
    """Run these experiments, or all, and print each verdict. Gives the path of the index.

    Each figure is written as soon as it is measured, and others in the folder are kept.

    >>> write_figures("figures", ["6.1"])
    Traceback (most recent call last):
    ValueError: There is no experiment '6.1'. Choose from: 5-schemes, 5-manual, 5.5, ...
    """
    named = [ids] if isinstance(ids, str) else ids
    chosen = list(dict.fromkeys(experiment_named(id).id for id in named)) or list(EXPERIMENTS)
    folder, scale = Path(folder).expanduser(), Scale.here(quick)
    folder.mkdir(parents=True, exist_ok=True)
    _add_to_index(folder, {})  # A folder that cannot take it is refused before the long wait.
    for number, id in enumerate(chosen, 1):
        heading, start = f"[{number}/{len(chosen)}] {id:9}", time.perf_counter()
        print(heading, EXPERIMENTS[id].title, end=" ", flush=True)
        done = LiveReproduction(id, scale).run(lambda _: print(end=".", flush=True))
        save(done, folder)
        print(f" {done.verdict} ({time.perf_counter() - start:.0f} s)", flush=True)
    return folder / INDEX


def save(done: Reproduction, folder: Path) -> None:
    """All three are made before any is written, so an interrupt rarely falls between them."""
    id, png, table = done.experiment.id, done.png(), str(to_csv(done.table, None))
    section = page.section(done, page.image(png, done.experiment))
    write_atomically(folder / f"{id}.csv", table.encode())
    write_atomically(folder / f"{id}.png", png)
    _add_to_index(folder, {id: section})


def _add_to_index(folder: Path, sections: dict[str, str]) -> None:
    path = folder / INDEX
    earlier = path.read_text("utf-8", "replace") if path.exists() else ""
    if earlier and page.SIGNATURE not in earlier:
        raise OSError(errno.ENOTEMPTY, f"it has an {INDEX} that mrskel did not write", str(path))
    write_atomically(path, page.index(page.sections_of(earlier) | sections).encode())
