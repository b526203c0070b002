"""The engine's compiled kernels, kept on disk between processes.

numba's own cache watches only the file that defines a function, and its index is not safe
when several processes fill it at once. Here each kernel is one file, written atomically,
in a folder named after all our sources.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_PACKAGES_WITH_KERNELS = ("native", "memory", "stores", "mapreduce")
_DIGEST_BYTES = hashlib.sha256().digest_size
OUTSIDE = "outside"  # in the name of a type that a user defined, whose source we do not watch


class KernelCache(NullCache):
    """The stored versions of one function. A missing or damaged file is compiled again."""

    def __init__(self, name: str) -> None:
        self.name = name

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = _read(self._path(signature, context))
        if stored is None:
            return None
        rtsys.initialize(context)  # and no more of numba, whose compiler takes long to load
        compiled = CompileResult._rebuild(context, *pickle.loads(stored))
        compiled.library._reload_init.update(compiled.reload_init)  # for those that link to it
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not (compiled.library.has_dynamic_globals or OUTSIDE in str(signature)):
            _write(self._path(signature, compiled.target_context), dumps(compiled._reduce()))

    def _path(self, signature: Any, context: Any) -> Path:
        variant = repr((str(tuple(signature)), context.codegen().magic_tuple()))
        return _folder() / f"{self.name}-{hashlib.sha256(variant.encode()).hexdigest()[:24]}"


def remembered[T](name: str | None, find: Callable[[], T]) -> T:
    """`find()`, or what it gave an earlier process. Without a name, it is not kept."""
    if name is None:
        return find()
    if (stored := _read(_folder() / name)) is not None:
        return cast(T, pickle.loads(stored))
    found = find()
    _write(_folder() / name, dumps(found))
    return found


def kept[T](find: Callable[[], T]) -> Callable[[], T]:
    """Like `functools.cache`, for all processes, for a function of ours with no arguments."""
    return functools.cache(lambda: remembered(f"{find.__module__}.{find.__name__}", find))


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return payload if hashlib.sha256(payload).digest() == digest else None


def _write(path: Path, payload: bytes) -> None:
    with contextlib.suppress(OSError):  # without a writable folder, each process compiles
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(payload).digest() + payload)
        Path(file.name).replace(path)


@functools.cache
def _folder() -> Path:
    versions = sys.version, numba.__version__, np.__version__
    build = *versions, numba.config.BOUNDSCHECK, numba.config.OPT
    version = hashlib.sha256(repr(build).encode())
    for package in _PACKAGES_WITH_KERNELS:
        for source in sorted((Path(__file__).parents[1] / package).glob("*.py")):
            version.update(source.read_bytes())
    return _root() / version.hexdigest()[:16]


def _root() -> Path:
    if chosen := os.environ.get("MRSKEL_CACHE"):
        return Path(chosen)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mrskel"
    except RuntimeError:  # a container's user may have no home, and nothing fits under this
        return Path(os.devnull)
