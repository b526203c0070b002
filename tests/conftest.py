import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import mrskel as ms

ROOT = Path(__file__).parents[1]

# A first example may wait for the compiler, so no example has a deadline.
settings.register_profile(
    "quick",
    max_examples=50,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

# Kernels are kept between test runs, but not among the user's own.
os.environ.setdefault("MRSKEL_CACHE", str(ROOT / ".pytest_cache" / "kernels"))

pytest.register_assert_rewrite("tests.oracles")


@pytest.fixture(params=[ms.jit, lambda function: function], ids=["compiled", "plain"])
def muscle(request):
    """Run a test with `@ms.jit`, and again with the decorator deleted."""
    return request.param


@pytest.fixture(scope="session")
def client():
    """A Dask cluster of two worker processes."""
    from distributed import Client

    shape = {"n_workers": 2, "threads_per_worker": 1}
    with Client(
        host="127.0.0.1", dashboard_address="127.0.0.1:0", set_as_default=False, **shape
    ) as client:
        yield client


@pytest.fixture(scope="session", params=["processes", "dask"])
def remote(request):
    """Each back end that has other processes."""
    return request.getfixturevalue("client") if request.param == "dask" else request.param


@pytest.fixture
def start_python():
    """Start a script in a fresh process, with some environment variables changed."""
    started = []

    def start(script, **variables):
        process = subprocess.Popen(
            [sys.executable, "-c", textwrap.dedent(script)],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()
