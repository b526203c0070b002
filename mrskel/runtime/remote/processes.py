"""`backend="processes"`: workers on this machine, with a temporary folder for what is large."""

import pickle
import shutil
import weakref
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from mrskel.runtime.remote import pool
from mrskel.runtime.remote.backend import RemoteBackend
from mrskel.runtime.remote.errands import Errand, Reply, serve
from mrskel.runtime.remote.mirrors import Mirrors, new_path
from mrskel.runtime.run import Run


class KeptFile:
    """The token for a kept part. The file lasts as long as the token."""

    def __init__(self, path: Path) -> None:
        self.path = path
        weakref.finalize(self, path.unlink, missing_ok=True)


class Processes(RemoteBackend):
    mirrors: Mirrors
    token_type = KeptFile

    def __init__(self) -> None:
        pool.retire_outdated()
        folder = Path(mkdtemp(prefix="mrskel-"))
        self._remove_folder = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.mirrors = Mirrors(folder)

    def carry(
        self, errand: Errand, tokens: list[Any], keep: int | None, run: Run
    ) -> tuple[Reply, list[Any]]:
        sources = [each.path if isinstance(each, KeptFile) else each for each in tokens]
        reply, paths = pool.call_in_worker(run, _serve_from_files, errand, sources)
        return reply, list(map(KeptFile, paths))

    def settle(self) -> None:
        self.mirrors.settle(at_end=False)

    def close(self) -> None:
        try:
            self.mirrors.settle(at_end=True)
        finally:
            self._remove_folder()


def _serve_from_files(errand: Errand, sources: list[Any]) -> tuple[Reply, list[Path]]:
    assert errand.folder is not None
    reply, parts = serve(errand, list(map(_fetch, sources)))
    paths = [new_path(errand.folder) for _ in parts]
    for path, part in zip(paths, parts, strict=True):
        with path.open("wb") as file:
            pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
    return reply, paths


def _fetch(source: Any) -> Any:
    if not isinstance(source, Path):
        return source.compute(scheduler="synchronous")  # a block of a Dask array or bag
    with source.open("rb") as file:
        return pickle.load(file)
