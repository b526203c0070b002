"""Right answers, worked out slowly and without mrskel."""

import re
import unicodedata

import numpy as np
import regex

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}\p{N}]+)*")


def words_of(text):
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    # `regex` may know letters that this Python's Unicode does not.
    unknown = {ord(each): " " for each in set(text) if unicodedata.category(each) == "Cn"}
    return [word.lower() for word in _WORD.findall(text.translate(unknown) if unknown else text)]


def lines_of(text):
    return [line.rstrip("\r\n") for line in re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)]


def grouped(pairs):
    """Each key with its values in input order, in key order."""
    groups = {}
    for key, value in pairs:
        groups.setdefault(_rank(key), (_without_negative_zero(key), []))[1].append(value)
    return [groups[rank] for rank in sorted(groups)]


def _rank(key):
    if isinstance(key, tuple):
        return tuple(map(_rank, key))
    return (1,) if key != key else (0, key)


def _without_negative_zero(key):
    if isinstance(key, tuple):
        return tuple(map(_without_negative_zero, key))
    return 0.0 if isinstance(key, float) and key == 0 else key


def assert_same_pairs(pairs, expected):
    """Compare as text, which tells 1 from 1.0 and True, and lets NaN equal NaN."""
    pairs, expected = list(pairs), list(expected)
    for got, wanted in zip(pairs, expected, strict=False):
        assert _written(got) == _written(wanted)
    assert len(pairs) == len(expected)


def _written(pair):
    key, value = pair
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        value = np.array(value)
    return repr((key, ("array", value.tolist()) if isinstance(value, np.ndarray) else value))
