"""A scheme from outside that breaks the contract gets an error, never a wrong answer."""

import numpy as np
import pytest

from mrskel.stores import BlockSink, PairRun
from tests.memory.pressure import HEAP, lists, scattered
from tests.stores.own_schemes import SortingStore

FAULTS = {
    "not a list": lambda run: None,
    "not a PairRun": lambda run: [run.rows],
    "`rows` of shape": lambda run: [PairRun(run.rows[:, :1], run.values)],
    "`values` of shape": lambda run: [PairRun(run.rows, run.values.ravel())],
    "do not add up": lambda run: [PairRun(run.rows * [1, 10**6], run.values)],
    "do not fold": lambda run: [PairRun(run.rows)],
    "0 values for": lambda run: [],
    "twice": lambda run: [PairRun(run.rows * [0, 1], run.values)],
    "bounds": lambda run: [PairRun(run.rows, run.values, np.array([0, 10**9]))],
    "int64 lanes": lambda run: [PairRun(run.rows, run.values / 2)],
}


def spoiled(spoil):
    class Faulty(SortingStore):
        def sort(self, runs):
            return spoil(*super().sort(runs))

    return Faulty


@pytest.mark.parametrize("options", [{}, {"heap": HEAP}, {"key_pool": True}])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_run_is_refused(fault, options):
    with pytest.raises((ValueError, TypeError), match=fault):
        lists.run(scattered(50_000, 100), store=spoiled(FAULTS[fault]), **options)


def test_a_key_that_is_not_in_the_pool():
    store = spoiled(lambda run: [PairRun(run.rows + np.array([10**9, 0]), run.values)])
    with pytest.raises(ValueError, match="never given"):
        lists.run(scattered(100, 10), store=store, key_pool=True)


class Unreliable(BlockSink):
    def drain(self):
        """Forgets to make room."""

    def as_run(self, pairs):
        return PairRun(pairs[:, :1])


class WithUnreliableSink(SortingStore):
    def sink(self):
        return Unreliable(self.job)


@pytest.mark.parametrize(("pairs", "fault"), [(10_000, "must set `used`"), (5, "of shape")])
def test_a_bad_sink_is_refused(pairs, fault):
    with pytest.raises(ValueError, match=fault):
        lists.run(scattered(pairs, 10), store=WithUnreliableSink, chunks=1)
