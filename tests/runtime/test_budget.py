"""One budget of threads: BLAS, and a container's quota."""

import io
import os
import threading

import numpy as np
import pytest
from loky.backend import context
from threadpoolctl import ThreadpoolController, threadpool_limits

import mrskel as ms
from mrskel.runtime import Options, usable_cores
from tests.runtime.test_workers import output_of


def blas_threads():
    return {each["num_threads"] for each in ThreadpoolController().select(user_api="blas").info()}


@pytest.fixture
def four_threads():
    with threadpool_limits(4, "blas"):
        before = blas_threads()
    if before != {4}:
        pytest.skip("this BLAS has no threads to limit")
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    usual = [each.get_num_threads() for each in libraries]
    set_threads([4] * len(libraries), libraries)
    yield
    set_threads(usual, libraries)


def set_threads(counts, libraries):
    """On a thread that ends, since threadpoolctl obeys only the last living one to set them."""
    for library, count in zip(libraries, counts, strict=True):
        setter = threading.Thread(target=library.set_num_threads, args=(count,))
        setter.start()
        setter.join()


def product(_):
    assert (np.ones((8, 8)) @ np.ones((8, 8))).sum() == 512
    return max(blas_threads())


@pytest.mark.usefixtures("four_threads")
def test_muscles_side_by_side_share_the_threads_and_a_lone_one_has_them_all():
    parts = ms.Map(range, product, set)
    assert parts.run(9, workers=4) == parts.run(2, workers=2) == {1}
    assert parts.run(2, workers=4) == parts.run(2, workers=16) == {2}
    assert set(ms.Farm(product).stream(range(9), workers=4)) == {1}
    assert set(ms.Pipe(abs, product).stream(range(9), workers=2)) == {1}
    assert set(ms.Seq(product).stream(range(3))) == {4}
    assert ms.Seq(product).run(0) == ms.Pipe(parts, product).run(9, workers=4) == 4
    assert blas_threads() == {4}


@pytest.mark.usefixtures("four_threads")
def test_blas_is_restored_after_a_failure_and_after_an_abandoned_stream():
    with pytest.raises(ZeroDivisionError):
        ms.Map(range, lambda x: 1 / x, set).run(9, workers=4)
    assert blas_threads() == {4}
    with ms.Farm(product).stream(range(99), workers=4) as results:
        next(results)
    assert blas_threads() == {4}


@pytest.mark.usefixtures("four_threads")
def test_the_users_own_limit_stands():
    with threadpool_limits(3, "blas"):
        ms.Map(range, product, set).run(9, workers=4)
        assert blas_threads() == {3}
    assert blas_threads() == {4}


def test_a_blas_that_the_compiler_loads_in_mid_run_is_limited_too():
    script = """
        import numpy as np, mrskel as ms
        from threadpoolctl import threadpool_info
        square = ms.jit(lambda a: a @ a)
        def most(_):
            return max(each["num_threads"] for each in threadpool_info())
        print(*Map(list, Pipe(square, most), set).run([np.eye(2)] * 4, workers=2))
    """
    assert output_of(script) == ["1"]


def test_a_quota_of_one_and_a_half_cpus_gives_two_workers(monkeypatch, request):
    exists, quota = os.path.exists, "/sys/fs/cgroup/cpu.max"
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(context, "open", lambda _: io.StringIO("150000 100000\n"), raising=False)
    usable_cores.cache_clear()
    request.addfinalizer(usable_cores.cache_clear)
    assert Options().workers == ms.Farm(abs).stream([]).workers == 2
