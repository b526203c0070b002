"""How many cores we may use, and how to keep BLAS from using them a second time."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@cache
def usable_cores() -> int:
    """The cores this process may really use, given its affinity and its container's quota.

    >>> usable_cores() >= 1
    True
    """
    from loky import cpu_count  # slow to import, and not needed when `workers` is given

    return int(cpu_count())


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread, so that workers which call it do not fight over the cores.

    The limit holds for the whole process. Blocks may nest and overlap on any threads; the
    last to end restores the old limit. It covers the libraries that are loaded by then, and
    may give way to a limit that you hold with threadpoolctl.

    >>> import numpy as np
    >>> with single_threaded_blas():
    ...     float(np.ones(3) @ np.ones(3))
    3.0
    """
    limit = _blas_limit
    limit.hold()
    try:
        yield
    finally:
        limit.release()


class _BlasLimit:
    """One limit, shared by all who hold it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._restore = ExitStack()
        # threadpoolctl lets only the thread that set a limit lift it, and ignores any other.
        self._keeper = ThreadPoolExecutor(1, "mrskel-blas")

    def hold(self) -> None:
        with self._lock:
            if self._holders == 0:
                self._keeper.submit(self._impose).result()
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                self._keeper.submit(self._restore.close).result()

    def _impose(self) -> None:
        self._restore.enter_context(_controller().limit(limits=1, user_api="blas"))


def _controller() -> Any:
    # SciPy brings a second BLAS, which numba loads only when it first compiles `a @ b`.
    return _find_libraries(with_scipy="scipy.linalg" in sys.modules)


@cache
def _find_libraries(with_scipy: bool) -> Any:
    """Search the loaded libraries, which takes a millisecond or more."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _forget_holders() -> None:
    global _blas_limit
    _blas_limit = _BlasLimit()


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_holders)
