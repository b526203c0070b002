"""Values as bytes, by cloudpickle, with their arrays set aside to travel another way."""

import io
import linecache
import marshal
import pickle
import random
import sys
import weakref
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial, update_wrapper
from types import CodeType, FunctionType, LazyImportType, TracebackType
from typing import Any, NamedTuple, cast

import cloudpickle
import numpy as np
from numpy.typing import NDArray
from tblib.pickling_support import pickle_exception, pickle_traceback

_Cached = type(cache(abs))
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


def load(
    pickled: Pickled, arrays: Sequence[NDArray[Any]] = (), classes: list[type] | None = None
) -> Any:
    """The value. Classes that arrive as copies, as a notebook's do, are appended to `classes`."""
    linecache.cache.update(pickled.sources)
    return _Unpickler(io.BytesIO(pickled.data), arrays, [] if classes is None else classes).load()


def is_plain_array(value: Any) -> bool:
    """Whether its bytes are all there is to it."""
    return type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject and value.nbytes > 0


def _array_numbered(number: int) -> None:
    """Stands in a pickle for an array. The unpickler swaps it for a look-up."""


def _made_anew(value: Any) -> tuple[Any, ...] | None:
    """How to get the other process's own version of what cannot, or should not, be copied."""
    if isinstance(value, random.Random | np.random.RandomState):
        shared = shared_generators()
        return (_shared_generator, (shared.index(value),)) if value in shared else None
    if isinstance(value, LazyImportType):
        return _as_it_is, (value.resolve(),)
    if isinstance(value, cached_property):
        return cached_property, (value.func,), {"attrname": value.attrname}
    if isinstance(value, _Cached) and not _is_importable(value):
        return _cached, (value.__wrapped__, value.cache_parameters())
    return None


def _as_it_is(value: Any) -> Any:
    return value


def shared_generators() -> list[Any]:
    """`from random import choice` gives a method of the one that `random.choice` draws from."""
    return [each.__self__ for each in cast(Any, (random.choice, np.random.choice))]


def _shared_generator(number: int) -> Any:
    return shared_generators()[number]


def _without_annotations(function: FunctionType) -> Any:
    twin = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    kept = "__module__", "__name__", "__qualname__", "__defaults__", "__kwdefaults__"
    update_wrapper(twin, function, kept)
    del vars(twin)["__wrapped__"]
    return twin


def _is_importable(function: Any) -> bool:
    module = sys.modules.get(function.__module__) if function.__module__ != "__main__" else None
    return getattr(module, function.__qualname__, None) is function


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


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
        if isinstance(value, type):
            return self._reduce_class(value)
        if isinstance(value, FunctionType):
            return self._reduce_function(value)
        return _made_anew(value) or super().reducer_override(value)

    def _reduce_function(self, function: FunctionType) -> Any:
        try:
            return super().reducer_override(function)
        except NameError:  # cloudpickle evaluates annotations, which Python itself leaves alone
            return super().reducer_override(_without_annotations(function))

    def _reduce_class(self, kind: type) -> Any:
        if kind not in _foreign_classes:
            _own_classes.add(kind)
        match reduced := super().reducer_override(kind):
            case (_, (_, _, _, namespace, _, _), *_) if vars(kind).get("__slots__"):
                # cloudpickle's copy would have none, and so its instances could not come home.
                namespace["__slots__"] = vars(kind)["__slots__"]
        return reduced

    def _note_source(self, filename: str) -> None:
        match linecache.cache.get(filename):
            case (_, None, _, _) as entry:  # no time of change, so no file
                self.sources[filename] = entry


class _Unpickler(pickle.Unpickler):
    def __init__(
        self, file: io.BytesIO, arrays: Sequence[NDArray[Any]], classes: list[type]
    ) -> None:
        super().__init__(file)
        self.arrays, self.classes = arrays, classes

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _array_numbered.__name__):
            return self.arrays.__getitem__
        found = super().find_class(module, name)
        return partial(_fill_class, found, self.classes) if name == "_class_setstate" else found


def _fill_class(
    fill: Callable[[type, Any], Any], classes: list[type], kind: type, state: Any
) -> None:
    """cloudpickle would give a class that comes home methods that see copies of its globals."""
    if kind not in _own_classes:
        _foreign_classes.add(kind)
        fill(kind, state)
        classes.append(kind)
