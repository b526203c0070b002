"""Time spent compiling, kept apart so that measurements can leave it out."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Clock(threading.local):
    seconds = 0.0


_clock = _Clock()


def compile_seconds() -> float:
    """How long the calling thread has compiled, or waited for the compiler, so far."""
    return _clock.seconds


def add_compile_seconds(seconds: float) -> None:
    """Charge the calling thread for the compiling of a process that it waited for."""
    _clock.seconds += seconds


@contextmanager
def compiling() -> Iterator[None]:
    """Charge the block to the calling thread's compile time. Blocks may nest."""
    before, start = _clock.seconds, time.perf_counter()
    try:
        yield
    finally:
        _clock.seconds = before + time.perf_counter() - start
