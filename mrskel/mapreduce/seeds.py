"""Random numbers that depend on the seed and the chunk, never on the worker."""

import random
import secrets
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np

from mrskel.native.mappers import seed_thread

_plain_generators = threading.RLock()


def chunk_seed(seed: int, chunk: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=(chunk,)).generate_state(1)[0])


def seeded_compiled(seed: int | None, chunk: int) -> AbstractContextManager[None]:
    return nullcontext() if seed is None else _seeded_thread(chunk_seed(seed, chunk))


@contextmanager
def _seeded_thread(seed: int) -> Iterator[None]:
    seed_thread(seed)
    try:
        yield
    finally:
        seed_thread(secrets.randbits(32))  # or this thread's next run would be seeded too


@contextmanager
def seeded_python(seed: int) -> Iterator[None]:
    """Seed `random` and `np.random` for a plain mapper. Threads share them, so they take turns."""
    with _plain_generators:
        before = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])  # noqa: NPY002
