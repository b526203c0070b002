import itertools
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import AnswerMismatchError, LiveSweep, SweepPlan, combinations, sweep
from mrskel.native.clock import compiling
from mrskel.runtime import Call, usable_cores
from mrskel.skeletons import Skeleton

PATIENCE = 30


class OfOptions(Skeleton):
    """Answers `f(options)`, to play a program that depends on how it is run."""

    def __init__(self, f):
        self._set(f=f)

    def plan(self, x, run):
        return (yield Call(self.f, run.options))


def live(skeleton, **options):
    return LiveSweep(skeleton, 0, SweepPlan.of(combinations(**options)), repeats=1)


def test_workers_default_to_every_core_count():
    assert sweep(abs, 1).table["workers"].tolist() == list(range(1, usable_cores() + 1))


@pytest.mark.parametrize("chunks", [[2, 3], (2, 3), range(2, 4), np.array([2, 3]), [2, 3, 2]])
def test_each_combination_is_warmed_up_and_repeated(chunks):
    seen = []
    spy = OfOptions(lambda options: seen.append((options.chunks, options.workers, options.seed)))
    result = sweep(spy, None, repeats=2, chunks=chunks, workers=[4], seed=7)
    assert seen == [(c, workers, 7) for workers in (1, 4) for c in (2, 3) for _ in range(3)]
    assert result.table[["chunks", "workers"]].to_numpy().tolist() == [[2, 4], [3, 4]]
    assert [len(point.times) for point in result.points] == [2] * 4


def compiles_on(calls_that_compile):
    calls = itertools.count(1)

    def muscle(x):
        if next(calls) in calls_that_compile:
            with compiling():
                sum(range(10_000))

    return muscle, calls


def test_a_repeat_that_compiled_is_made_again():
    muscle, calls = compiles_on({1, 3})
    assert len(sweep(muscle, 0, repeats=3, workers=1).points[0].times) == 3
    assert next(calls) - 1 == 1 + 3 + 1


def test_a_program_that_always_compiles_is_refused():
    with pytest.raises(RuntimeError, match="none can be timed"):
        sweep(compiles_on(range(1000))[0], 0, workers=1)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"workers": [1, 0]}, ValueError, "workers must be"),
        ({"workers": []}, ValueError, "no values"),
        ({"wrokers": 2}, TypeError, "Did you mean 'workers'"),
        ({"store": ["auto", "hash"]}, ValueError, "need a MapReduce"),
        ({"repeats": 0}, ValueError, "repeats must be"),
        ({"baseline": {"chunks": -1}}, ValueError, "chunks must be"),
        ({"baseline": "hash"}, TypeError, "baseline must be options"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(arguments, error, words):
    calls = []
    with pytest.raises(error, match=words):
        sweep(calls.append, 0, **arguments)
    assert calls == []


def test_an_input_that_can_be_read_only_once_is_refused():
    with pytest.raises(TypeError, match="make this iterator a list"):
        sweep(sum, iter([1, 2]))


def test_a_mismatch_names_both_configurations_and_the_difference():
    with pytest.raises(AnswerMismatchError) as caught:
        sweep(OfOptions(lambda options: {"n": options.workers}), 0, chunks=4, workers=[1, 2])
    assert str(caught.value).startswith(
        "(chunks=4, 1 worker) and (chunks=4, 2 workers) gave different answers: "
        "result['n'] is 1 in the first and 2 in the second."
    )


def test_an_answer_that_changes_only_on_a_late_repeat_is_caught():
    calls = itertools.count()
    with pytest.raises(AnswerMismatchError, match="a repeat of"):
        sweep(lambda x: next(calls) == 4, 0, workers=1)


def test_seeds_may_change_the_answer_and_the_baseline_shares_the_first():
    result = sweep(OfOptions(lambda options: options.seed), 0, baseline={}, seed=[5, 6], workers=1)
    assert result.baseline.options == {"seed": 5, "workers": 1}
    assert len(result.table) == 2


def test_a_muscles_error_arrives_as_itself_and_names_the_configuration():
    with pytest.raises(ZeroDivisionError, match="While measuring 2 workers"):
        sweep(OfOptions(lambda options: 0 // (options.workers - 2)), 0, workers=2)
    assert len(sweep(abs, 0, workers=1).table) == 1


def test_cancel_between_points_measures_no_more():
    counts, job = [], live(abs, workers=[1, 2, 3])

    def show(so_far):
        counts.append(len(so_far.points))
        if so_far.points:
            job.cancel()

    with pytest.raises(CancelledError):
        job.run(show)
    assert counts == [0, 1]


def test_cancel_ends_an_endless_run():
    job = live(ms.While(lambda x: True, lambda x: job.cancel()), workers=1)
    with pytest.raises(CancelledError):
        job.run()
    assert len(sweep(abs, 0, workers=1).table) == 1


@pytest.mark.parametrize("cancel_first", [False, True])
def test_a_sweep_waits_while_a_muscle_of_another_is_running(cancel_first):
    started, release, second_ran = threading.Event(), threading.Event(), threading.Event()
    first = live(lambda x: (started.set(), release.wait(PATIENCE)), workers=1)
    second, third = (live(lambda x: second_ran.set(), workers=1) for _ in range(2))
    with ThreadPoolExecutor(3) as pool:
        running = pool.submit(first.run)
        assert started.wait(PATIENCE)
        if cancel_first:
            first.cancel()
            assert isinstance(running.exception(PATIENCE), CancelledError)
        waiting, giving_up = pool.submit(second.run), pool.submit(third.run)
        assert not second_ran.wait(0.3)
        third.cancel()
        assert isinstance(giving_up.exception(PATIENCE), CancelledError)
        release.set()
        assert len(waiting.result(PATIENCE).points) == 1


def test_measuring_loads_no_library_for_tables_plots_or_widgets():
    code = (
        "import sys; from mrskel.measure import sweep; sweep(abs, 1);"
        "print({'pandas', 'matplotlib', 'ipywidgets'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
