import math

import numpy as np
import pytest

import mrskel as ms


def by_definition(height, width, max_iter, region=(-2, 1, -1.5, 1.5)):
    def steps(c):
        z, count = 0j, 0
        while count < max_iter and abs(z) <= 2:
            z, count = z * z + c, count + 1
        return count

    left, right, bottom, top = region
    xs, ys = np.linspace(left, right, width), np.linspace(top, bottom, height)
    return [[steps(complex(x, y)) for x in xs] for y in ys]


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("bands", [None, 1, 2, 5, 1000])
def test_no_cut_changes_the_image(bands, interleaved):
    region = (-1.7, 0.6, -0.2, 1.1)
    trace = ms.apps.mandelbrot(40, region, bands, interleaved).trace((23, 131))
    assert trace.result.tolist() == by_definition(23, 131, 40, region)
    assert sum(task.name == "escape_counts" for task in trace.tasks) == min(bands or 1, 23)


@pytest.mark.parametrize("side", [1, 2, 64, 65])
def test_one_number_gives_a_square(side):
    assert ms.apps.mandelbrot(30).run(side).tolist() == by_definition(side, side, 30)


def test_works_without_the_compiler(without_jit):
    assert ms.apps.mandelbrot(20).run((5, 9)).tolist() == by_definition(5, 9, 20)


@pytest.mark.parametrize(
    ("size", "error"),
    [(0, ValueError), (10**6, ValueError), ((1, 2, 3), ValueError), (2.5, TypeError)],
)
def test_bad_sizes_are_refused(size, error):
    with pytest.raises(error, match="side"):
        ms.apps.mandelbrot().run(size)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_iter", 0),
        ("max_iter", 2**31),
        ("bands", 0),
        ("interleaved", "no"),
        *(("region", each) for each in (3, "abcd", (0, 1, 0), (1, 0, 0, 1), (0, math.nan, 0, 1))),
    ],
)
def test_bad_settings_are_refused(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        ms.apps.mandelbrot(**{name: value})
