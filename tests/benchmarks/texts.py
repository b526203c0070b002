"""Real texts from Debian's packages, and the oracle for their words."""

import gzip
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex

from tests.benchmarks.errors import BenchmarkError

WORD = r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}\p{N}]+)*"
TOP = 10


class Corpus(NamedTuple):
    name: str
    text: str
    wanted: str  # the word that every contender looks up


@cache
def english():
    """Three bytes are not UTF-8. Their replacements make Python use two bytes per character."""
    packed = installed("/usr/share/dictd/gcide.dict.dz", "dict-gcide").read_bytes()
    return sized("dict-gcide", gzip.decompress(packed).decode(errors="replace"), "skeleton")


@cache
def russian():
    files = sorted(installed("/usr/share/games/fortunes/ru", "fortunes-ru").iterdir())
    texts = [file for file in files if file.suffix not in (".dat", ".u8")]  # indexes and links
    return sized("fortunes-ru", b"".join(map(Path.read_bytes, texts)).decode(), "человек")


def installed(path, package):
    if not Path(path).exists():
        raise BenchmarkError(f"{path} is missing. Install Debian's package {package}.")
    return Path(path)


def sized(name, text, wanted):
    return Corpus(f"{name}, {len(text.encode()) / 1e6:.1f} MB", text, wanted)


@cache
def expected_counts(corpus):
    """All the counts, the commonest words, and the count of the wanted word."""
    text = unicodedata.normalize("NFC", corpus.text).replace("’", "'")
    counts = Counter(map(str.lower, regex.findall(WORD, text)))
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return dict(counts), ranked[:TOP], counts[corpus.wanted]
