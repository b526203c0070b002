"""How many more keys a worker will meet, judged by how fast new ones have been coming.

    keys |        ....····   new keys grow rarer at the rate seen so far
         |    ..*'
         |  *'               * a review
         | /
         +---------------- pairs

That is exact for keys drawn evenly, and for sorted keys, whose rate never falls. For skewed keys
it is too low, which the next review corrects.
"""

import math

_EVIDENCE = 16


class Forecast:
    """Tell it the counts now and then.

    >>> forecast = Forecast()
    >>> for pairs, keys in (1000, 952), (2000, 1813):  # drawn from 10,000
    ...     forecast.note(pairs, keys)
    >>> round(forecast.keys + forecast.new_keys_in(10**6), -3)
    10000.0
    """

    def __init__(self, pairs: int = 0) -> None:
        """Counting starts after so many `pairs`, with no keys."""
        self._marks = [(pairs, 0)]

    @property
    def keys(self) -> int:
        return self._marks[-1][1]

    @property
    def pairs(self) -> int:
        return self._marks[-1][0] - self._marks[0][0]

    def is_sure_about(self, pairs: float) -> bool:
        """Whether, had that many pairs few keys, a good many would have repeated by now."""
        return len(self._marks) > 2 and self.keys**2 > _EVIDENCE * pairs

    def note(self, pairs: int, keys: int) -> None:
        self._marks.append((max(pairs, self._marks[-1][0] + 1), keys))

    def new_keys_in(self, pairs: float) -> float:
        (p0, k0), (p1, k1), (p2, k2) = self._marks[-3:]
        earlier, later = (k1 - k0) / (p1 - p0), (k2 - k1) / (p2 - p1)
        if later >= earlier:
            return later * pairs
        decay = math.log(earlier / later) / ((p2 - p0) / 2)
        now = later * math.exp(-decay * (p2 - p1) / 2)
        return now * -math.expm1(-decay * pairs) / decay
