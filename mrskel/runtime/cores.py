"""How many cores we may use, and how to keep BLAS from using them a second time."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.core import event
lazy from loky import cpu_count
lazy from threadpoolctl import ThreadpoolController


@cache
def usable_cores() -> int:
    """The cores this process may really use, given its affinity and its container's quota.

    >>> usable_cores() >= 1
    True
    """
    return int(cpu_count())


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread. Runs do this by themselves while muscles run side by side.

    The limit holds for the whole process. Blocks may nest and overlap on any threads; the
    last to end restores the old limit. It covers the libraries that are loaded by then, and
    gives way to a limit that another thread holds with threadpoolctl.

    >>> import numpy as np
    >>> with single_threaded_blas():
    ...     float(np.ones(3) @ np.ones(3))
    3.0
    """
    holder = object()
    limit_blas(holder, cores=1, muscles=1)
    try:
        yield
    finally:
        release_blas(holder)


def limit_blas(holder: object, cores: int, muscles: int) -> None:
    """Give each of `muscles` its share of `cores` for BLAS, until `holder` releases the limit."""
    with _blas.lock:
        if muscles > _blas.wishes.get(holder, (0, 0))[1]:
            _blas.wishes[holder] = cores, muscles
            _blas.apply()


def release_blas(holder: object) -> None:
    """Lift `holder`'s limit, if it has one."""
    if holder in _blas.wishes:
        with _blas.lock:
            _blas.wishes.pop(holder, None)
            _blas.apply()


class _BlasLimit:
    """One limit for the process: the lowest that anyone wishes for."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.wishes: dict[object, tuple[int, int]] = {}
        self._usual: dict[Any, int] = {}  # the threads that each library had before we cut them

    def apply(self) -> None:
        if not self.wishes:
            while self._usual:
                _set_threads(*self._usual.popitem())
            return
        for library in _libraries(with_scipy="scipy.linalg" in sys.modules):
            now = library.get_num_threads() or 1
            usual = self._usual.get(library, now)
            shares = (min(cores, usual) // muscles for cores, muscles in self.wishes.values())
            if (limit := max(1, min(shares))) != now:
                _set_threads(library, limit)
                if library.get_num_threads() != now:  # else someone else is in charge of it
                    self._usual[library] = usual


class _AfterCompiling(event.Listener):  # type: ignore[misc]
    """SciPy brings a second BLAS, which numba loads when it first compiles: maybe in mid-run."""

    def on_start(self, _: object) -> None:
        pass

    def on_end(self, _: object) -> None:
        with _blas.lock:
            _blas.apply()


def _set_threads(library: Any, count: int) -> None:
    library.set_num_threads(count)
    if library.internal_api == "openblas":
        library.clear_controlling_thread()  # or no other thread could lift the limit


_found: dict[str, Any] = {}  # by path, so that each library has one controller for good


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """The loaded libraries whose limit is the whole process's. The search takes milliseconds."""
    every = ThreadpoolController().select(user_api="blas").lib_controllers
    return [_found.setdefault(each.filepath, each) for each in every if not _is_per_thread(each)]


def _is_per_thread(library: Any) -> bool:
    """A limit of this kind would stay on the worker that set it, and reach no other."""
    return bool(
        library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"
    )


def _forget_holders() -> None:
    global _blas
    _blas = _BlasLimit()


_blas = _BlasLimit()
event.register("numba:compile", _AfterCompiling())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_holders)
