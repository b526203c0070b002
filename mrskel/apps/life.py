"""Conway's Game of Life."""

from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import InPlace, bands_to_copy


@ms.jit
def lives(window: Any) -> Any:
    """Three neighbours make a cell live, and two keep it so."""
    neighbours = window.sum() - window[1, 1]
    return (neighbours == 3) | (window[1, 1] & (neighbours == 2))


def as_board(cells: Any) -> Any:
    if np.ma.is_masked(cells):
        raise ValueError("A board must have no masked values. Fill them first")
    board = np.asarray(cells)
    if board.ndim != 2 or board.dtype.kind not in "biuf":
        raise ValueError(
            f"A board is a 2-D array of numbers, not one of shape {board.shape} and {board.dtype}"
        )
    return board


def bands(cells: Any) -> tuple[Any, list[Any]]:
    board = np.empty(cells.shape, bool)
    return board, [(cells[rows], board[rows]) for rows in bands_to_copy(cells)]


def find_living(cells: Any, board: Any) -> None:
    np.not_equal(cells, cells.dtype.type(0), out=board)


def life(generations: int = 1, edge: str = "wrap") -> ms.Skeleton:
    """A board, whose cells are alive unless 0 -> the board of booleans `generations` later.

    With `edge="wrap"` the board is a torus, and with `"zero"` all beyond it is dead.

    >>> life(1, edge="zero").run([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).astype(int)
    array([[0, 1, 0],
           [0, 1, 0],
           [0, 1, 0]])
    """
    living = ms.For(generations, ms.Stencil(lives, edge=edge))
    return ms.Pipe(as_board, InPlace(bands, find_living), living)
