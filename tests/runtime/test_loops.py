"""A Map of very many parts runs as a shared loop, which must not show."""

import threading

import pytest

import mrskel as ms


@pytest.mark.parametrize("workers", [1, 2, 7, 300])
@pytest.mark.parametrize("parts", [255, 256, 1000, 10_007])
def test_each_part_is_done_once_and_results_keep_their_order(parts, workers):
    seen = []
    program = ms.Map(range, lambda i: seen.append(i) or -i, list)
    assert program.run(parts, workers=workers) == [-i for i in range(parts)]
    assert sorted(seen) == list(range(parts))


@pytest.mark.parametrize("first", [0, 500, 996])
def test_slow_neighbours_still_run_side_by_side(first):
    together = threading.Barrier(4, timeout=30)
    program = ms.Map(range, lambda i: first <= i < first + 4 and together.wait() + 1, sum)
    assert program.run(1000, workers=4) == 10


def test_an_error_names_the_muscle_and_ends_the_loop():
    seen = []

    def refuse(i):
        seen.append(i)
        if i == 300:
            raise StopIteration

    with pytest.raises(StopIteration) as caught:
        ms.Map(range, refuse, list).run(100_000, workers=1)
    assert caught.value.__notes__[0].startswith("Raised inside Map > Seq > refuse\n")
    assert len(seen) == 301
