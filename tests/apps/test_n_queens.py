from itertools import permutations

import pytest

import mrskel as ms


def by_brute_force(n):
    def diagonals(columns, sign):
        return len({row + sign * column for row, column in enumerate(columns)})

    return sum(diagonals(each, 1) == diagonals(each, -1) == n for each in permutations(range(n)))


@pytest.mark.parametrize(("n", "count"), [(8, 92), (10, 724), (12, 14_200)])
def test_published_counts(n, count):
    assert ms.apps.n_queens().run(n, workers=2) == count


@pytest.mark.parametrize("n", range(8))
def test_every_depth_agrees_with_brute_force(n):
    counts = {ms.apps.n_queens(depth).run(n) for depth in (None, 0, 1, n, 100)}
    assert counts == {by_brute_force(n)}


def test_depth_sets_the_number_of_searches():
    traces = [ms.apps.n_queens(depth).trace(8) for depth in (0, 1, 2)]
    searches = [sum(task.name == "count_solutions" for task in each.tasks) for each in traces]
    assert searches == [1, 8, 42]


def test_works_without_the_compiler(without_jit):
    assert ms.apps.n_queens().run(8) == 92


@pytest.mark.parametrize(
    ("n", "error"), [(-1, ValueError), (28, ValueError), (8.0, TypeError), (True, TypeError)]
)
def test_bad_boards_are_refused(n, error):
    with pytest.raises(error, match="number of queens"):
        ms.apps.n_queens().run(n)


def test_a_bad_depth_is_refused():
    with pytest.raises(ValueError, match="depth must be at least 0"):
        ms.apps.n_queens(-1)
