import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrskel.measure import LiveStreams, StreamModel, time_stream
from mrskel.measure.stopwatch import Stopwatch
from mrskel.measure.stream_timing import StreamRun

STAGES = st.lists(st.tuples(st.integers(1, 500), st.integers(1, 16)), min_size=1, max_size=6)


def ideal_arrivals(model, items):
    """An item enters a stage once it has left the one before, and the item a width ahead is out."""
    times = [0.0] * items
    for _, seconds, width in model.stages:
        for item in range(items):
            times[item] = max(times[item], times[item - width] if item >= width else 0) + seconds
    return tuple(times)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(STAGES)
def test_the_textbook_and_the_estimate_agree_with_a_simulation(stages):
    model = StreamModel.of((str(n), ms / 1000, width) for n, (ms, width) in enumerate(stages))
    slowest = max(Fraction(*stage) for stage in stages)
    named = [str(n) for n, stage in enumerate(stages) if Fraction(*stage) == slowest]
    assert [stage.name for stage in model.bottlenecks] == named
    assert model.normal_form.service_time <= model.service_time * (1 + 1e-9)
    for form in model, model.normal_form:
        run = StreamRun(form, (), ideal_arrivals(form, LiveStreams(form)._items_for(form)))
        assert run.service_time == pytest.approx(form.service_time, rel=0.1)


def test_both_forms_really_run_every_item_through_every_stage_within_their_widths():
    timed = time_stream([("a", 0.002), ("b", 0.02, 3), ("c", 0.002)], seconds=0.05)
    for run, widths in (timed.pipeline, (1, 3, 1)), (timed.normal_form, (5, 5, 5)):
        assert run.model.workers == 5
        everything = [(item, stage) for item in range(len(run.arrivals)) for stage in range(3)]
        assert [visit[:2] for visit in run.visits] == everything
        for visit in run.visits:
            assert visit.end - visit.start >= 0.99 * (0.002, 0.02, 0.002)[visit.stage]
            assert visit.end <= run.arrivals[visit.item]
            rivals = [each for each in run.visits if each.stage == visit.stage]
            assert sum(v.start <= visit.start < v.end for v in rivals) <= widths[visit.stage]


def test_it_waits_for_the_stopwatch_and_holds_it_while_showing():
    live, began = LiveStreams(StreamModel.of([("a", 0.001)]), 0.001), threading.Event()
    held = []

    def show(_):
        held.append(not pool.submit(Stopwatch._turn.acquire, blocking=False).result())

    with ThreadPoolExecutor(2) as pool:
        with Stopwatch().turn():
            future = pool.submit(live.run, lambda *_: began.set(), show)
            assert not began.wait(0.1)
        assert future.result().pipeline.throughput > 0
    assert held == [True]


def test_cancel_ends_a_stream_in_mid_run():
    live, forms = LiveStreams(StreamModel.of([("a", 0.001)]), 1), set()

    def report(form, share):
        forms.add(form)
        if share:
            live.cancel()

    with pytest.raises(CancelledError):
        live.run(report)
    assert forms == {"pipeline"}


@pytest.mark.parametrize(
    ("stages", "words"),
    [
        ([], "1 to 6 stages"),
        ([("a", 0.01)] * 7, "1 to 6 stages"),
        ([0.01], "A stage is"),
        ([(0.01, 2)], "A stage is"),
        ([("a", 10)], "a must take 0.001 to 0.5 s"),
        ([("a", float("nan"))], "a must take"),
        ([("", 0.01, 0)], "width of stage 1"),
        ([("a", 0.01, 17)], "16"),
    ],
)
def test_bad_stages_are_refused(stages, words):
    with pytest.raises((TypeError, ValueError), match=words):
        time_stream(stages)
