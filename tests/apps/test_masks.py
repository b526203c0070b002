"""No application takes the values behind a mask for data."""

import numpy as np
import pytest

import mrskel as ms

MASKED = np.ma.masked_equal(np.uint8([[1, 2], [3, 4]]), 4)


@pytest.mark.parametrize(
    ("program", "x"),
    [
        (ms.apps.histogram(), MASKED),
        (ms.apps.life(), MASKED),
        (ms.apps.linear_regression(), MASKED),
        (ms.apps.matmul(), (MASKED, MASKED)),
        (ms.apps.pca(), MASKED),
        (ms.apps.quicksort(), MASKED.ravel()),
        (ms.apps.strassen(), (MASKED, MASKED)),
    ],
)
def test_a_masked_array_is_refused(program, x):
    with pytest.raises(ValueError, match="no masked values"):
        program.run(x)
