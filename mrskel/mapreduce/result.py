"""What a MapReduce returns."""

import reprlib
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas

from mrskel import tables
from mrskel.mapreduce.columns import Column, ObjectColumn
from mrskel.mapreduce.first_keys import first_rows
from mrskel.mapreduce.values import are_equal, canonical
from mrskel.native import Array
from mrskel.runtime.options import checked_integer

_SCANS = 32  # after this many look-ups, building a dict is the cheaper way
_SHOWN = 8
_SAMPLED = 2048
_BY_KEY = "A result is looked up by key, not by place. Use result.top(n) or list(result.items())."


class Result(Mapping[Any, Any]):
    """A read-only mapping from each key to its answer, in key order.

    The pairs stay in arrays. They are sorted, and become Python objects, only when you ask.

    >>> import mrskel as ms
    >>> counts = ms.apps.word_count().run("to be or not to be")
    >>> counts
    Result({'be': 2, 'not': 1, 'or': 1, 'to': 2})
    >>> counts["to"], len(counts)
    (2, 4)
    """

    def __init__(self, keys: Column, values: Column) -> None:
        self._keys, self._values, self._lookups = keys, values, 0

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._sorted_keys)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            raise TypeError(f"A result cannot be sliced. {_BY_KEY}")
        self._lookups += 1
        pairs = self._as_dict if self._lookups > _SCANS else self._near(canonical(key))
        try:
            return pairs[key] if key in pairs else pairs[canonical(key)]
        except KeyError as error:
            if isinstance(key, int):
                error.add_note(_BY_KEY)
            elif isinstance(key, str) and key != key.lower():
                error.add_note("Words from ms.words are in lower case.")
            raise

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        theirs = {canonical(key): value for key, value in other.items()}
        return len(self) == len(other) and all(
            key in theirs and are_equal(value, theirs[key]) for key, value in self.items()
        )

    def items(self) -> ItemsView[Any, Any]:
        """The pairs, in key order.

        >>> import mrskel as ms
        >>> list(ms.apps.word_count().run("to be or not to be").items())
        [('be', 2), ('not', 1), ('or', 1), ('to', 2)]
        """
        return self._as_dict.items()

    def values(self) -> ValuesView[Any]:
        """The answers, in the order of their keys.

        >>> import mrskel as ms
        >>> sum(ms.apps.word_count().run("to be or not to be").values())
        6
        """
        return self._as_dict.values()

    def top(self, n: int = 10) -> list[tuple[Any, Any]]:
        """The `n` pairs with the largest values, largest first, ties in key order.

        >>> import mrskel as ms
        >>> ms.apps.word_count().run("to be or not to be").top(3)
        [('be', 2), ('to', 2), ('not', 1)]
        """
        n, numbers = checked_integer("n", n, least=0), self._values.numbers()
        if numbers is None:
            return sorted(self.items(), key=_size_of_value, reverse=True)[:n]
        rows = _contenders(numbers, n)
        rows = rows[self._keys.order(rows)]
        return self._pairs(rows[np.argsort(_falling(numbers[rows]), kind="stable")[:n]])

    def columns(self) -> tuple[Array, ...]:
        """The keys, then the values, as arrays in key order. Tuples take one for each part.

        >>> import mrskel as ms
        >>> ms.apps.word_count().run("to be or not to be").columns()
        (array(['be', 'not', 'or', 'to'], dtype=object), array([2, 1, 1, 2]))
        """
        return *self._keys.arrays(self._order), *self._values.arrays(self._order)

    def to_pandas(self) -> pandas.DataFrame:
        """A table with the columns `key` and `value`, in key order.

        >>> import mrskel as ms
        >>> ms.apps.word_count().run("to be or not to be").to_pandas().head(1)
          key  value
        0  be      2
        """
        columns = {"key": self._keys, "value": self._values}
        table = {name: self._for_pandas(column) for name, column in columns.items()}
        return pandas.DataFrame(table, copy=False)

    def __repr__(self) -> str:
        shown = [f"{reprlib.repr(key)}: {reprlib.repr(value)}" for key, value in self._first]
        more = [f"... {len(self):,} keys in all"] if len(self) > _SHOWN else []
        return f"Result({{{', '.join(shown + more)}}})"

    def _repr_html_(self) -> str:
        rows = ([reprlib.repr(each) for each in pair] for pair in self._first)
        return tables.table(["key", "value"], rows, tables.counted(len(self), "key", _SHOWN))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_pairs, (self._sorted_keys, list(self.values()))

    @cached_property
    def _order(self) -> Array:
        return self._keys.order()

    @cached_property
    def _sorted_keys(self) -> list[Any]:
        return self._keys.objects(self._order)

    @cached_property
    def _as_dict(self) -> dict[Any, Any]:
        return dict(zip(self._sorted_keys, self._values.objects(self._order), strict=True))

    def _near(self, key: Any) -> dict[Any, Any]:
        rows = self._keys.candidates(key)
        return self._as_dict if isinstance(rows, slice) else dict(self._pairs(rows))

    @cached_property
    def _first(self) -> list[tuple[Any, Any]]:
        return self._pairs(first_rows(self._keys, _SHOWN))

    def _pairs(self, rows: Array) -> list[tuple[Any, Any]]:
        return list(zip(self._keys.objects(rows), self._values.objects(rows), strict=True))

    def _for_pandas(self, column: Column) -> Any:
        numbers = column.numbers()
        if numbers is not None:
            return numbers[self._order]
        objects = column.objects(self._order)
        is_mixed = len(set(map(type, objects))) > 1  # pandas would round integers beside floats
        return np.fromiter(objects, object, len(objects)) if is_mixed else objects


def _contenders(numbers: Array, n: int) -> Array:
    """The rows of the `n` largest numbers and their ties. A sample rules out most rows."""
    if not 0 < n < len(numbers):
        return np.arange(len(numbers) if n else 0)
    sample = numbers[:: max(1, len(numbers) // max(n, _SAMPLED))]
    rows = np.flatnonzero(~(numbers < _nth_largest(sample, n)))
    return rows[~(numbers[rows] < _nth_largest(numbers[rows], n))]  # type: ignore[no-any-return]


def _nth_largest(numbers: Array, n: int) -> Any:
    return numbers[np.argpartition(_falling(numbers), n - 1)[n - 1]]


def _falling(numbers: Array) -> Array:
    """Numbers that sort the other way. NaN still sorts last."""
    return -numbers if numbers.dtype.kind == "f" else ~numbers


def _size_of_value(pair: tuple[Any, Any]) -> tuple[bool, Any]:
    if isinstance(pair[1], np.ndarray):
        raise TypeError("top needs values that can be ordered, and arrays cannot")
    return pair[1] == pair[1], pair[1]  # NaN goes last


def _from_pairs(keys: list[Any], values: list[Any]) -> Result:
    return Result(ObjectColumn(list(map(canonical, keys))), ObjectColumn(values))
