"""Values as bytes, by cloudpickle, with their arrays set aside to travel another way."""

import io
import linecache
import marshal
import pickle
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType, TracebackType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from numpy.typing import NDArray
from tblib.pickling_support import pickle_exception, pickle_traceback

_own_classes: weakref.WeakSet[type] = weakref.WeakSet()
_foreign_classes: weakref.WeakSet[type] = weakref.WeakSet()


class Pickled(NamedTuple):
    """`sources` has the text of notebook cells, which no file holds and messages quote."""

    data: bytes
    sources: dict[str, Any]


def dump(value: Any, arrays: list[NDArray[Any]] | None = None) -> Pickled:
    """Pickle `value`. If there is a list of `arrays`, its arrays are appended there instead."""
    file = io.BytesIO()
    pickler = _Pickler(file, arrays)
    pickler.dump(value)
    return Pickled(file.getvalue(), pickler.sources)


def load(pickled: Pickled, arrays: Sequence[NDArray[Any]] = ()) -> Any:
    linecache.cache.update(pickled.sources)
    return _Unpickler(io.BytesIO(pickled.data), arrays).load()


def is_plain_array(value: Any) -> bool:
    """Whether its bytes are all there is to it."""
    return type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject and value.nbytes > 0


def _array_numbered(number: int) -> None:
    """Stands in a pickle for an array. The unpickler swaps it for a look-up."""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, arrays: list[NDArray[Any]] | None) -> None:
        super().__init__(file)
        self.arrays = arrays
        self.sources: dict[str, Any] = {}

    def reducer_override(self, value: Any) -> Any:
        if self.arrays is not None and is_plain_array(value):
            self.arrays.append(value)
            return _array_numbered, (len(self.arrays) - 1,)
        if isinstance(value, BaseException):
            return pickle_exception(value)
        if isinstance(value, TracebackType):
            return pickle_traceback(value)
        if isinstance(value, CodeType):  # cloudpickle would drop the file's name
            self._note_source(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, type) and value not in _foreign_classes:
            _own_classes.add(value)
        return super().reducer_override(value)

    def _note_source(self, filename: str) -> None:
        match linecache.cache.get(filename):
            case (_, None, _, _) as entry:  # no time of change, so no file
                self.sources[filename] = entry


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, arrays: Sequence[NDArray[Any]]) -> None:
        super().__init__(file)
        self.arrays = arrays

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _array_numbered.__name__):
            return self.arrays.__getitem__
        found = super().find_class(module, name)
        return partial(_fill_class, found) if name == "_class_setstate" else found


def _fill_class(fill: Callable[[type, Any], Any], kind: type, state: Any) -> None:
    """cloudpickle would give a class that comes home methods that see copies of its globals."""
    if kind not in _own_classes:
        _foreign_classes.add(kind)
        fill(kind, state)
