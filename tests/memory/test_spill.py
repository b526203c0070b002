"""The spill file is private and leaves nothing behind, however the run ends."""

import errno
import io
import os
import signal
import stat
import tempfile
import threading

import pytest

import mrskel as ms
from tests.memory.pressure import HEAP, assert_lists, emit_rows, lists, named_heap, scattered

PAIRS = scattered(200_000, 1000)


@pytest.fixture
def files(monkeypatch, tmp_path):
    """The temporary files that are opened. At the end, all must be closed and gone."""
    opened = []

    def noted(make=tempfile.TemporaryFile, **options):
        opened.append(make(dir=tmp_path, **options))
        return opened[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", noted)
    yield opened
    assert opened
    assert all(file.closed for file in opened)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="permissions are POSIX's")
def test_only_its_owner_can_read_the_file_and_it_has_no_name(files):
    def status(key, values):
        found = os.fstat(files[0].fileno())
        return stat.S_IMODE(found.st_mode), found.st_nlink

    assert set(ms.MapReduce(emit_rows, status).run(PAIRS, heap=HEAP).values()) == {(0o600, 0)}


def test_after_an_error(files):
    with pytest.raises(ZeroDivisionError):
        ms.MapReduce(emit_rows, lambda key, values: 1 // 0).run(PAIRS, heap=HEAP)


def test_after_an_error_inside_a_collection(files):
    keys, values = scattered(200_000, 10**9)
    keys[-2:], values[-2:] = 5, 2**62
    with pytest.raises(OverflowError):
        ms.MapReduce(emit_rows, "sum").run((keys, values), heap=HEAP, store="partitioned")


@pytest.mark.parametrize("workers", [1, 7])
def test_after_cancelling_in_a_collection(files, monkeypatch, workers):
    spilling, cancelled = threading.Event(), threading.Event()

    def held_up(make=tempfile.TemporaryFile, **options):
        spilling.set()
        cancelled.wait(60)
        return make(**options)

    monkeypatch.setattr(tempfile, "TemporaryFile", held_up)
    future = lists.submit(PAIRS, heap=HEAP, workers=workers)
    assert spilling.wait(60)
    assert future.cancel()
    cancelled.set()
    assert future.wait_stopped(60)


def test_after_an_interrupt(files):
    program = ms.MapReduce(emit_rows, lambda key, values: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        program.run(PAIRS, heap=HEAP, backend="sequential")


class SmallDisk(io.BytesIO):
    def write(self, data):
        """As a real disk does, it takes what fits, and refuses only the next write."""
        if not (room := 300_000 - self.tell()):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return super().write(data[:room])


@pytest.mark.parametrize("options", [{}, {"store": "phoenix", "chunks": 1}, {"young": 0.9}])
def test_a_full_disk_names_a_heap_that_needs_none(monkeypatch, options):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: SmallDisk())
    with pytest.raises(OSError, match="TMPDIR") as raised:
        lists.run(PAIRS, heap=HEAP, **options)
    assert raised.value.errno == errno.ENOSPC
    trace = lists.trace(PAIRS, heap=named_heap(raised.value), **options)
    assert trace.counters["spilled_bytes"] == 0
    assert_lists(trace.result, PAIRS)
