"""What a check says of blanks, mistakes and errors."""

import numpy as np
import pytest

import mrskel as ms
from mrskel.course.exercise import exercise, expect
from mrskel.stores import Store


@exercise(hint="Try <b>twice</b> x.")
def doubling(double):
    for x in 2, 0:
        expect(double(x), 2 * x, f"for {x}")
    return "Doubled."


def only_dots(x): ...


def described(x):
    """Twice x."""
    ...  # noqa: PIE790


def half_written(x):
    for _ in range(2):
        ...
    return x


class HalfAStore(Store):
    def skeleton(self): ...


def without_source():
    names = {}
    exec('def double(x):\n    "Twice x."\n    ...', names)
    return names["double"]


@pytest.mark.parametrize(
    "blank",
    [
        ...,
        {"workers": ...},
        only_dots,
        described,
        half_written,
        ms.jit(half_written),
        without_source(),
        ms.Pipe(abs, ms.Map(list, described, sum)),
        ms.MapReduce(lambda chunk, emit: ...),
        HalfAStore,
    ],
)
def test_a_blank_is_unsolved_rather_than_wrong(blank):
    feedback = doubling.check(blank)
    assert (feedback.status, bool(feedback)) == ("unsolved", False)


def test_dots_in_an_index_or_a_string_are_no_blank():
    def double(x):
        """Twice..."""
        return int(np.array([x, 2 * x])[..., 1])

    assert doubling.check(double)


def test_a_forgotten_return_is_wrong_rather_than_unsolved():
    def double(x):
        x *= 2

    assert "Got None for 2, but expected 4." in repr(doubling.check(double))


def test_an_error_becomes_feedback_with_the_hint():
    assert doubling.check(lambda x: 8 // x).lines == (
        "Your answer raised ZeroDivisionError: division by zero",
        "Hint: Try <b>twice</b> x.",
    )


def test_a_long_answer_is_told_where_it_differs():
    counting = exercise(hint="")(lambda answer: expect(answer, [*range(50)], "for 50"))
    assert "result[49] is 0 in the first and 49" in repr(counting.check([*range(49), 0]))


def test_answers_and_hints_stay_text_in_html():
    html = doubling.check(lambda x: "<script>")._repr_html_()
    assert "&lt;script&gt;" in html
    assert "&lt;b&gt;twice" in html
    assert "<script>" not in html
