import math

import numpy as np
import pytest

import mrskel as ms
from mrskel.plots import to_svg
from mrskel.plots.answers import plot_answer


def test_the_top_words_are_bars_in_falling_order():
    axes = plot_answer(ms.apps.word_count().run("b a b c b a")).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "a", "c"]
    assert [bar.get_width() for bar in axes.patches] == [3, 2, 1]


def test_a_histogram_has_a_line_for_each_channel():
    counts = np.zeros((3, 65536), int)
    counts[[0, 1, 2], [0, 300, 65535]] = 7
    lines = plot_answer(counts).axes[0].patches
    assert [line.get_data().values.argmax() for line in lines] == [0, 1, 255]


def test_clusters_show_the_points_and_the_centres():
    points = np.array([[0.0], [2.0], [9.0]])
    found = ms.apps.Clustering(np.array([[1.0], [9.0]]), np.array([0, 0, 1]), 2.0, 1)
    dots, centres = plot_answer(found, points).axes[0].collections
    assert dots.get_offsets()[:, 0].tolist() == [0, 2, 9]
    assert centres.get_offsets()[:, 0].tolist() == [1, 9]


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ({"$x_$ <script>": 1, "y": -0.5}, "largest values"),
        ({"a": ["$x_$"], "b": []}, "2 of 2 lists"),
        (np.eye(3, dtype=bool), "3 × 3 values"),
        (np.array([1.0, math.nan]), "2 values"),
        *(
            (each, "The answer")
            for each in ({}, {1: math.nan}, {1: 10**400}, None, "$x_$ <script>")
        ),
        (np.empty((0, 3)), "The answer"),
        pytest.param(10**5000, "The answer", id="huge"),
    ],
)
def test_any_answer_can_be_drawn(answer, title):
    figure = plot_answer(answer)
    assert title in figure.axes[0].get_title("left")
    assert "<script>" not in to_svg(figure, "")
