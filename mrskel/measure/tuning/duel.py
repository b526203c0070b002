"""Whether a challenger really beats the default, by rounds in which each ran once."""

import math
import statistics
from collections.abc import Sequence

LEAST_GAIN = 1.05
_MOST_LUCK = 1 / 32  # five wins out of five
_BEYOND_DOUBT = 1.5


def gain(default: Sequence[float], challenger: Sequence[float]) -> float:
    return statistics.median(default) / statistics.median(challenger)


def wins(default: Sequence[float], challenger: Sequence[float]) -> bool:
    """By a sign test or, if there was time for only a few rounds, by a wide margin in all.

    >>> wins([10, 11, 10], [9, 9, 9]), wins([10, 11, 10], [5, 6, 5]), wins([10] * 5, [9] * 5)
    (False, True, True)
    """
    rounds = len(default)
    if rounds < 2 or gain(default, challenger) < LEAST_GAIN:
        return False
    won = sum(ours < theirs for theirs, ours in zip(default, challenger, strict=True))
    luck: float = sum(math.comb(rounds, more) for more in range(won, rounds + 1)) / 2**rounds
    return luck <= _MOST_LUCK or _BEYOND_DOUBT * max(challenger) < min(default)
