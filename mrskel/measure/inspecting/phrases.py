"""Pieces of the sentences that tell what a store did."""

from collections.abc import Sequence

_LONGEST_QUOTE = 24


def growth(before: int, after: int) -> str:
    """The end of a sentence, for a table that had so many slots before a step and after it."""
    return "." if before == after else f"; the table fills, and grows to {after:,} slots."


def some(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def quoted(key: str) -> str:
    return f"“{key if len(key) <= _LONGEST_QUOTE else key[: _LONGEST_QUOTE - 1] + '…'}”"


def in_words(keys: Sequence[str]) -> str:
    """A few keys, for a sentence."""
    *others, last = map(quoted, keys) if len(keys) <= 4 else [some(len(keys), "key")]
    return f"{', '.join(others)} and {last}" if others else last
