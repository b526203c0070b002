import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrskel as ms

each_sort = pytest.mark.parametrize("sort", [ms.apps.merge_sort, ms.apps.quicksort])
RAMP = np.arange(20_000)
PATTERNS = {
    "random": np.random.default_rng(0).permutation(RAMP),
    "equal": RAMP * 0,
    "two values": RAMP % 2,
    "sorted": RAMP,
    "reversed": RAMP[::-1].copy(),
    "organ pipe": np.minimum(RAMP, RAMP[::-1]),
    "sawtooth": RAMP % 1000,
    "all NaN": RAMP * math.nan,
}
LISTS = st.one_of(
    st.lists(items)
    for items in (
        st.integers(),
        st.integers(-(2**63), 2**63 - 1),
        st.floats(allow_nan=False),
        st.sampled_from([0.0, -0.0, 1.0, -1.0]),
        st.sampled_from([0, 0.0, False, 1, 1.0, True, 2**53 + 1, 2.0**53]),
        st.text(max_size=3),
        st.tuples(st.integers(0, 3), st.text(max_size=1)),
    )
)


@dataclass
class Card:
    rank: int
    dealt: int

    def __lt__(self, other):
        return self.rank < other.rank


@each_sort
@given(items=LISTS, cutoff=st.sampled_from([None, 1, 2, 5]))
def test_lists_sort_as_in_python(sort, items, cutoff):
    before = repr(items)
    assert repr(sort(cutoff).run(items)) == repr(sorted(items))
    assert repr(items) == before


@each_sort
@pytest.mark.parametrize("cutoff", [None, 7])
def test_equal_items_keep_their_order(sort, cutoff):
    cards = [Card(i * 7 % 5, i) for i in range(101)]
    assert sort(cutoff).run(cards) == sorted(cards)
    zeros = np.random.default_rng(1).choice([0.0, -0.0, 1.0, -1.0], 1001)
    assert sort(cutoff).run(zeros).tobytes() == np.sort(zeros, kind="stable").tobytes()


@each_sort
@pytest.mark.parametrize("dtype", ["f8", "u8", "f2", ">i4", "?", "U3", "S3", "T", "M8[s]", "O"])
def test_arrays_sort_as_in_numpy(sort, dtype):
    items = np.random.default_rng(2).integers(-50, 50, 99).astype(dtype)
    before = items.copy()
    for cutoff in (None, 8):
        result = sort(cutoff).run(items)
        assert np.array_equal(result, np.sort(before))
        assert result.dtype.kind == items.dtype.kind
        assert not np.shares_memory(result, items)
    assert np.array_equal(items, before)


@each_sort
def test_a_strided_read_only_array(sort):
    items = PATTERNS["random"][::-3]
    items.flags.writeable = False
    assert np.array_equal(sort(500).run(items), np.sort(items))


@each_sort
@pytest.mark.parametrize("cutoff", [None, 1])
def test_nan_goes_last(sort, cutoff):
    items = [2.0, math.nan, math.inf, -1.0, math.nan, -math.inf]
    expected = [-math.inf, -1.0, 2.0, math.inf, math.nan, math.nan]
    assert repr(sort(cutoff).run(items)) == repr(expected)
    assert repr(sort(cutoff).run(np.array(items)).tolist()) == repr(expected)
    assert repr(sort(cutoff).run([3, math.nan, 1.5, 1])) == "[1, 1.5, 3, nan]"
    dates = np.array(["NaT", "2001", "1999"], "M8[Y]")
    assert sort(cutoff).run(dates).astype(str).tolist() == ["1999", "2001", "NaT"]


@each_sort
@pytest.mark.parametrize("pattern", PATTERNS)
def test_no_pattern_makes_much_more_work(sort, pattern):
    trace = sort(cutoff=1000).trace(PATTERNS[pattern])
    assert np.array_equal(trace.result, np.sort(PATTERNS[pattern]), equal_nan=True)
    assert len(trace.tasks) < 400


@each_sort
def test_each_worker_gets_a_part_by_default(sort):
    items = np.random.default_rng(3).random(300_000)
    for workers, splits in ((1, 0), (2, 1), (4, 3)):
        trace = sort().trace(items, workers=workers)
        assert np.array_equal(trace.result, np.sort(items))
        assert sum(task.name in ("halves", "around_a_pivot") for task in trace.tasks) == splits


@each_sort
def test_any_iterable_gives_a_list(sort):
    assert sort(1).run(iter((3, 1, 2))) == sort().run(range(3, 0, -1)) == [1, 2, 3]
    assert sort().run(np.array([])).shape == (0,)


@each_sort
def test_works_without_the_compiler(sort, without_jit):
    assert np.array_equal(sort(10).run(RAMP[100::-1]), RAMP[:101])


@each_sort
@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        (5, TypeError, "a list or a 1-D array"),
        (np.ones((2, 2)), ValueError, "one dimension"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, "masked"),
        (np.array([1j, 2]), TypeError, "complex128"),
        ([1, "a", 2], TypeError, "'<' not supported"),
    ],
)
def test_bad_input_is_refused(sort, items, error, message):
    with pytest.raises(error, match=message):
        sort(1).run(items)


@each_sort
def test_a_bad_cutoff_is_refused(sort):
    with pytest.raises(ValueError, match="cutoff must be at least 1"):
        sort(0)
