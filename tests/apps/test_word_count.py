import gzip
import os
from collections import Counter
from pathlib import Path

import pytest

import mrskel as ms
from mrskel.stores import STORES
from tests.oracles import words_of

SAMPLES = """Η ΟΔΟΣ και η οδός. ΣΟΦΟΣ’Σ Σ\r
Достопримечательность — ДОСТОПРИМЕЧАТЕЛЬНОСТЬ, ёж и е\u0308ж\r
नमस्ते दुनिया, क़लम और क\u093cलम। مَرْحَبًا بالعالم שָׁלוֹם
한국어 \u1112\u1161\u11ab\u1100\u116e\u11a8\u110b\u1165 漢字とかな、𠮷野家 𐐀𐐨 😀
İstanbul’da ıslak Straße\xa0STRASSE Tiếng Vie\u0323\u0302t l’été"""


def installed(path, package):
    if not Path(path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs Debian's {package}")
    return Path(path)


def dictionary():
    packed = installed("/usr/share/dictd/gcide.dict.dz", "dict-gcide")
    return ms.Text(gzip.decompress(packed.read_bytes()).decode("latin-1"))


def russian():
    return ms.read_text(
        sorted(installed("/usr/share/games/fortunes/ru", "fortunes-ru").glob("*.u8"))
    )


def many_scripts():
    return ms.Text([SAMPLES * 50, "", f"{'ю' * 10**6} {SAMPLES}"])


@pytest.fixture(scope="module", params=[ms.datasets.novels, dictionary, russian, many_scripts])
def corpus(request):
    text = request.param()
    counts = Counter(words_of(str(text)))
    return text, sorted(counts.items())


@pytest.mark.parametrize("store", [name for name in STORES if not STORES[name].needs_key_range])
def test_counts_equal_the_oracles(corpus, store):
    text, expected = corpus
    for workers, chunks in [(1, 1), (2, None), (7, 37)]:
        counts = ms.apps.word_count().run(text, store=store, workers=workers, chunks=chunks)
        assert list(counts.items()) == expected


def test_plain_python_counts_the_same():
    count_words, text = ms.apps.word_count().mapper.plain, many_scripts()
    assert ms.MapReduce(count_words, "sum").run(text, chunks=9) == Counter(words_of(str(text)))


@pytest.mark.parametrize("text", ["", " ... ", "word", SAMPLES])
def test_every_chunk_count(text):
    for chunks in range(1, len(text) + 2):
        assert ms.apps.word_count().run(text, chunks=chunks) == Counter(words_of(text))
