"""How results are shown."""

import html
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import types

import mrskel as ms
from mrskel.apps.kmeans import Clustering
from mrskel.apps.linear_regression import Fit
from mrskel.apps.pca import PrincipalComponents
from mrskel.mapreduce.columns import LaneColumn, ObjectColumn
from mrskel.mapreduce.first_keys import first_rows

QUICK = settings(max_examples=60, derandomize=True, deadline=None)
SMALL = st.integers(-3, 3)


def cells(result):
    rows = re.findall("<tr>(.*?)</tr>", result._repr_html_())
    return [list(map(html.unescape, re.findall("<t[hd]>(.*?)</t", row))) for row in rows]


@QUICK
@given(st.sets(st.tuples(st.sampled_from([-math.inf, -1.5, 0.0, 2.0, math.nan]), SMALL)))
def test_the_first_compiled_keys_are_those_of_a_full_sort(keys):
    firsts, seconds = np.array(list(keys)).reshape(-1, 2).T.copy()
    lanes = np.c_[firsts.view(np.int64), seconds.astype(np.int64)]
    column = LaneColumn(types.Tuple([types.float64, types.int64]), np.array_split(lanes, 2), [])
    assert first_rows(column, 3).tolist() == np.lexsort([seconds, firsts])[:3].tolist()


@QUICK
@given(st.lists(st.tuples(st.sampled_from([0, 7, 15, 16]), st.text("abé", min_size=1, max_size=3))))
def test_the_first_words_are_the_least_whatever_their_length(parts):
    words = ["a" * length + end for length, end in parts]
    counts = ms.apps.word_count().run(" ".join(words))
    assert [key for key, _ in counts._first] == sorted(set(words))[:8]


@QUICK
@given(
    st.sets(st.integers())
    | st.sets(st.text(max_size=2))
    | st.sets(st.tuples(SMALL, SMALL | st.none()))
    | st.sets(SMALL | st.text(max_size=1) | st.tuples())
)
def test_the_first_plain_keys_are_those_of_a_full_sort(keys):
    column = ObjectColumn(list(keys))
    assert first_rows(column, 3).tolist() == column.order()[:3].tolist()


def test_showing_a_result_does_not_sort_it(monkeypatch):
    keys = np.random.default_rng(0).permutation(5000)[:, None]
    column, sizes, order = LaneColumn(types.int64, [keys], []), [], LaneColumn.order
    monkeypatch.setattr(
        LaneColumn, "order", lambda c, rows: sizes.append(len(rows)) or order(c, rows)
    )
    result = ms.Result(column, column)
    assert cells(result)[1:] == [[str(n), str(n)] for n in range(8)]
    assert "The first 8 of 5,000 keys" in result._repr_html_()
    assert sizes == [8]


def test_the_applications_results_show_their_figures():
    clusters = Clustering(np.array([[1.5], [9.0], [7.0]]), np.array([0, 0, 1]), 2.0, 3)
    assert cells(clusters)[1:] == [["0", "2", "1.5"], ["1", "1", "9"], ["2", "0", "7"]]
    assert cells(Fit(2.0, -1.0, 0.5)) == [["slope", "intercept", "R²"], ["2", "-1", "0.5"]]
    found = PrincipalComponents(
        mean=np.zeros(2), covariance=np.eye(2), components=np.eye(2), variances=np.array([3.0, 1])
    )
    assert cells(found)[1:] == [["0", "3", "75.0%", "1", "0"], ["1", "1", "25.0%", "0", "1"]]


@pytest.mark.parametrize(
    "result",
    [
        Clustering(np.ones((100, 100)), np.zeros(10, int), 0.0, 1),
        Fit(np.ones(100), 0.0, 1.0),
        PrincipalComponents(
            mean=None, covariance=None, components=np.eye(100), variances=np.zeros(100)
        ),
    ],
)
def test_large_results_are_cut_and_say_so(result):
    head, *rows = cells(result)
    assert len(rows) <= 8
    assert "…" in head
    assert {len(row) for row in rows} == {len(head)}
    assert " 100 " in result._repr_html_()
