"""How much a fresh process grows while it runs one of `large_jobs`, as Linux counts it."""

import json
import re
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.errors import BenchmarkError


def growth_and_counters(reducer, pairs, **options):
    job = json.dumps([reducer, pairs, options])
    command = [sys.executable, "-m", "tests.benchmarks.large_jobs", job]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        answer(child)
        before = status(child, "VmRSS")
        Path(f"/proc/{child.pid}/clear_refs").write_text("5")  # forgets the compiler's peak
        print(file=child.stdin, flush=True)
        counters = json.loads(answer(child))
        growth = status(child, "VmHWM") - before
    if not counters["is_right"]:
        raise BenchmarkError(f"the job {job} disagrees with the oracle")
    return growth, counters


def answer(child):
    if not (line := child.stdout.readline()):
        raise BenchmarkError("a fresh process failed")
    return line


def status(child, name):
    path = Path(f"/proc/{child.pid}/status")
    if not path.exists():
        raise BenchmarkError("measuring resident memory needs Linux")
    return 1024 * int(re.search(rf"{name}:\s*(\d+) kB", path.read_text())[1])
