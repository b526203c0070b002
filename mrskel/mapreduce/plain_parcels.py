"""The two halves of a plain MapReduce whose pairs cross between processes.

A parcel is a pickled list of keys with their values. So a reduce task that is run again starts
from the same values, even if `combine` changes them in place.
"""

import reprlib
import zlib
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from mrskel.inputs.cutting import Numbered
from mrskel.mapreduce.columns import ObjectColumn
from mrskel.mapreduce.plain import Groups, PlainMuscles
from mrskel.mapreduce.result import Result
from mrskel.mapreduce.terms import Terms
from mrskel.mapreduce.values import canonical
from mrskel.runtime.remote.pickling import Pickled, dump, load


class Sender(PlainMuscles):
    terms: Terms

    def split(self, x: list[Numbered]) -> list[Numbered]:
        return x

    def partition(self, groups: Groups) -> list[list[tuple[Hashable, list[Any]]]]:
        shares: list[list[Any]] = [[] for _ in range(self.terms.receivers)]
        opaque = []
        for key, values in groups.items():
            hashed = portable_hash(key)
            if hashed is None:
                opaque.append(key)
            shares[(hashed or 0) % len(shares)].append((key, values))
        _check_copies_are_equal(opaque)
        self.terms = replace(self.terms, has_opaque_keys=bool(opaque))
        return shares

    def reduce(self, items: list[tuple[Hashable, list[Any]]]) -> Any:
        return dump([(key, self.reduction.joined(values)) for key, values in items])

    def merge(self, parts: list[Any]) -> Any:
        return parts

    def met(self) -> Terms:
        return self.terms


class Receiver(PlainMuscles):
    terms: Terms

    def split(self, x: list[Pickled]) -> list[Any]:
        return x

    def map(self, numbered: Any) -> Groups:
        return {_as_here(key): values for key, values in load(numbered)}

    def merge(self, parts: list[dict[Hashable, Any]]) -> Any:
        return [pair for part in parts for pair in part.items()]


def result_of(answers: list[list[tuple[Hashable, Any]]]) -> Result:
    keys = ObjectColumn([_as_here(key) for pairs in answers for key, _ in pairs])
    return Result(keys, ObjectColumn([value for pairs in answers for _, value in pairs]))


def _as_here(key: Any) -> Any:
    """A NaN that has travelled is no longer the one NaN that a dict would find."""
    return key if type(key) is str else canonical(key)


def portable_hash(key: Any) -> int | None:
    """Equal for equal keys in every process, which `hash` is not. `None` for an unknown type.

    >>> portable_hash((1, "a")) == portable_hash((True, "a")), portable_hash(range(3))
    (True, None)
    """
    equality: Any = type(key).__eq__  # a subclass that keeps it, such as a named tuple, is known
    if equality is str.__eq__:
        return zlib.crc32(key.encode(errors="surrogatepass"))
    if equality is bytes.__eq__:
        return zlib.crc32(key)
    if equality is int.__eq__ or equality is float.__eq__:
        return hash((key + 0,)) >> 16 if key == key else 0  # the tuple's hash stirs the bits
    if equality is tuple.__eq__ or equality is frozenset.__eq__:
        parts: list[Any] = list(map(portable_hash, key))
        if None not in parts:
            return hash(tuple(parts) if isinstance(key, tuple) else frozenset(parts)) >> 16
    return 0 if key is None else None


def _check_copies_are_equal(keys: list[Hashable]) -> None:
    for key, copy in zip(keys, load(dump(keys)), strict=True):
        if len({key, canonical(copy)}) > 1:
            raise TypeError(
                f"The key {reprlib.repr(key)} is not equal to a copy of itself, so another process "
                "could not group it. Give its class __eq__ and __hash__, as "
                "@dataclass(frozen=True) does, or emit a name or a number in its place."
            )
