"""The wait for a first result, in units of a process that has numba compile one trivial loop."""

import json
import os
import subprocess
import sys
import tempfile
import time

import mrskel as ms
from tests.benchmarks import texts
from tests.benchmarks.contest import verdict
from tests.benchmarks.errors import BenchmarkError
from tests.benchmarks.timing import Timing

ROUNDS = 3
COUNT_A_NOVEL = "-m", "tests.benchmarks.fresh_process"
TRIVIAL_LOOP = """
import numba

@numba.njit
def total(n):
    result = 0
    for i in range(n):
        result += i
    return result

print(total(10))
"""


def main():
    unit(cache="")  # so that the first timing does not read numba from a cold disk
    steps = [
        ("the unit", unit, None),
        ("fresh process, empty cache", count_a_novel, 10),
        ("fresh process, engine cached", count_a_novel, 2),
        ("edited mapper, in a running process", edit_the_mapper, 1),
    ]
    rounds = [one_round([step for _, step, _ in steps]) for _ in range(ROUNDS)]
    timings = [Timing.of(seconds) for seconds in zip(*rounds, strict=True)]
    print("\nCounting a novel")
    for (name, _, target), timing in zip(steps, timings, strict=True):
        units = timing.median / timings[0].median
        judged = f"target {target} or less: {verdict(units <= target)}" if target else ""
        print(f"  {name:46}{timing}  {units:6.2f} units  {judged}".rstrip())


def one_round(steps):
    with tempfile.TemporaryDirectory() as cache:
        return [step(cache) for step in steps]


def unit(cache):
    seconds, printed = python(["-c", TRIVIAL_LOOP], cache)
    require(printed, sum(range(10)))
    return seconds


def count_a_novel(cache):
    seconds, printed = python(COUNT_A_NOVEL, cache)
    require(printed["top"], commonest_words(longer_than=0))
    return seconds


def edit_the_mapper(cache):
    _, printed = python([*COUNT_A_NOVEL, "--edit"], cache)
    require(printed["top"], commonest_words(longer_than=5))
    return printed["seconds"]


def python(arguments, cache):
    """The seconds from a process's start to its exit, and its last line, which is JSON."""
    command, environment = [sys.executable, *arguments], os.environ | {"MRSKEL_CACHE": cache}
    start = time.perf_counter()
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise BenchmarkError(f"a fresh process failed:\n{process.stderr}")
    return seconds, json.loads(process.stdout.splitlines()[-1])


def commonest_words(longer_than):
    novel = ms.datasets.path("books/emma.txt").read_text(encoding="utf-8")
    counts, _, _ = texts.expected_counts(texts.Corpus("Emma", novel, "emma"))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return [[word, counts[word]] for word in ranked if len(word) > longer_than][: texts.TOP]


def require(answer, expected):
    if answer != expected:
        raise BenchmarkError(f"a fresh process printed {answer}, and the oracle has {expected}")
