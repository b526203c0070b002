import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import mrskel as ms
from mrskel.apps.life import lives

PADDING = {"nearest": "edge", "wrap": "wrap", "zero": "constant"}
KERNEL = np.arange(9.0).reshape(3, 3)
GRID = np.random.default_rng(1).random((9, 70))


def by_hand(f, x, radius=1, edge="nearest"):
    padded = np.pad(x, radius, PADDING[edge])
    windows = (tuple(slice(i, i + 2 * radius + 1) for i in at) for at in np.ndindex(x.shape))
    return np.reshape([f(padded[window]) for window in windows], x.shape)


def weighted(window):
    total = 0
    for place, cell in enumerate(window.flat):
        total += (place + 1) * cell
    return total


@pytest.mark.parametrize("compiled", [True, False])
@given(
    x=arrays(np.uint8, array_shapes(max_dims=2, max_side=5)),
    radius=st.sampled_from([1, 6]),
    edge=st.sampled_from(list(PADDING)),
    chunks=st.sampled_from([None, 2, 11]),
)
def test_every_edge_radius_and_cut(compiled, x, radius, edge, chunks):
    stencil = ms.Stencil(ms.jit(weighted) if compiled else weighted, radius, edge)
    expected = by_hand(weighted, x.astype(int), radius, edge)
    np.testing.assert_array_equal(stencil.run(x, chunks=chunks), expected, strict=True)


@pytest.mark.parametrize(
    "f",
    [
        lambda w: w.mean() + w.max() + w.sum() / 9,
        lambda w: (w * KERNEL).sum() - np.sum(w * w) + (w * KERNEL[0]).sum(),
    ],
)
def test_natural_code_on_any_layout(muscle, f):
    for x in (GRID, GRID.T, GRID[::2, ::-3], np.broadcast_to(GRID[0], (3, 70))):
        np.testing.assert_allclose(ms.Stencil(muscle(f)).run(x), by_hand(f, x))


def test_booleans_add_up_and_negate(muscle):
    x = np.array([True, True, False, True])
    assert ms.Stencil(muscle(lambda w: w[0] + w[1] + w[2])).run(x).tolist() == [3, 2, 2, 2]
    np.testing.assert_array_equal(ms.Stencil(muscle(lambda w: ~w[1])).run(x), ~x, strict=True)


def test_a_window_is_a_copy(muscle):
    def spoil(window, by=10):
        window[1] += by
        return window[0] + window[1]

    x = np.arange(3)
    assert ms.Stencil(muscle(spoil)).run(x).tolist() == [10, 11, 13]
    assert x.tolist() == [0, 1, 2]
    assert ms.Stencil(muscle(spoil)).run(x[:0]).shape == (0,)


def test_an_index_beyond_the_window(muscle):
    with pytest.raises(IndexError):
        ms.Stencil(muscle(lambda w: w[3, 0])).run(GRID)


def test_bad_input_is_explained():
    with pytest.raises(ms.CompileError, match="one number for each window"):
        ms.Stencil(ms.jit(lambda w: w)).run(GRID)
    with pytest.raises(ms.CompileError, match="`open` is not available"):
        ms.Stencil(ms.jit(lambda w: open(w))).run(GRID)  # noqa: PTH123, SIM115
    with pytest.raises(ValueError, match="Did you mean 'wrap'"):
        ms.Stencil(sum, edge="warp")
    with pytest.raises(ValueError, match="1-D or 2-D"):
        ms.Stencil(sum).run(np.ones((2, 2, 2)))


def test_a_glider_crosses_the_torus():
    board = np.zeros((8, 8), int)
    board[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 1
    moved = np.roll(board, (7, 7), (0, 1)) == 1
    np.testing.assert_array_equal(ms.apps.life(28).run(board), moved, strict=True)
    undecorated = ms.For(28, ms.Stencil(lives.plain, edge="wrap"))
    np.testing.assert_array_equal(undecorated.run(board == 1), moved, strict=True)
