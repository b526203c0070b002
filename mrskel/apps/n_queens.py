"""N-queens: tasks try the first few rows, and each then searches the rest by backtracking.

A row of the board is an integer with a bit for each square. The queens placed so far attack the
next row in three ways: straight down, down to the left, and down to the right.
"""

from typing import Any, NamedTuple

import mrskel as ms
from mrskel.apps.common import whole

_LARGEST = 27  # the largest board that anyone has counted
_QUICK_ROWS = 13  # a search of this many rows takes milliseconds, so a run can be interrupted


class Board(NamedTuple):
    row: int  # a bit for every square
    depth: int  # how many more rows are shared out as tasks
    down: int = 0
    left: int = 0
    right: int = 0


def n_queens(depth: int | None = None) -> ms.Skeleton:
    """n -> the number of ways to put n queens on an n x n board, so that none attacks another.

    There is a task for each way to fill the first `depth` rows: by default 2, or more if n > 15.

    >>> n_queens().run(8)
    92
    """
    depth = None if depth is None else whole("depth", depth, 0)

    def empty_board(n: Any) -> Board:
        n = whole("The number of queens", n, 0, _LARGEST)
        return Board(2**n - 1, min(n, max(2, n - _QUICK_ROWS) if depth is None else depth))

    return ms.Pipe(empty_board, ms.DaC(is_shallow, place_a_queen, count_solutions, sum))


def is_shallow(board: Board) -> bool:
    return board.depth > 0


def place_a_queen(board: Board) -> list[Board]:
    row, depth, down, left, right = board
    squares = (1 << column for column in range(row.bit_length()))
    return [
        Board(row, depth - 1, down | queen, (left | queen) << 1, (right | queen) >> 1)
        for queen in squares
        if not queen & (down | left | right)
    ]


@ms.jit
def count_solutions(board: Board) -> int:
    return search(board.row, board.down, board.left, board.right)


def search(row: int, down: int, left: int, right: int) -> int:
    if down == row:  # a queen in every column
        return 1
    count, free = 0, row & ~(down | left | right)
    while free:
        queen = free & -free  # the lowest bit
        free ^= queen
        count += search(row, down | queen, (left | queen) << 1, (right | queen) >> 1)
    return count
