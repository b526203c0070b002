"""Word count over files on a local cluster of two processes, against `dask.bag`.

Every contender's workers read the files, and its whole answer comes back to the client.
"""

import re
import string
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import dask.bag as db
import regex
from dask import delayed
from dask.bytes import read_bytes
from distributed import Client

import mrskel as ms
from tests.benchmarks import texts
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.word_counters import word_count

# For so many copies of the dictionary, a file each, the peer's best blocks from 5 to 40 MB.
BLOCK_MEGABYTES = {1: (5, 10), 4: (40,)}
ROUNDS = 3

# The peers are spared NFC and curly apostrophes, and `re` is spared Unicode: the text has none.
ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
KEPT = (string.ascii_letters + string.digits + "'").encode()
FOLDED = bytes(each if each in KEPT or each > 127 else 32 for each in range(256)).lower()


def main(copies=tuple(BLOCK_MEGABYTES), rounds=ROUNDS):
    corpus = texts.english()
    counts = texts.expected_counts(corpus)[0]
    shape = {"n_workers": 2, "threads_per_worker": 1}
    with Client(host="127.0.0.1", dashboard_address=None, **shape) as client:
        for count in copies:
            with tempfile.TemporaryDirectory() as folder:
                files = [Path(folder, f"{number}.txt") for number in range(count)]
                for file in files:
                    file.write_text(corpus.text, "utf-8")
                expected = {word: n * count for word, n in counts.items()}
                contest(f"{count} x {corpus.name}", files, expected, client, rounds)


def contest(name, files, expected, client, rounds):
    text = ms.read_text(files)

    def ours(title, backend, read=lambda: text):
        return Contender(title, lambda: word_count.run(read(), backend=backend, workers=2), dict)

    compare(
        f"Word count over files, {name}",
        expected,
        ours=[ours("mrskel on the cluster", client)],
        peers=[*bags("regex", by_regex, files), *bags("bytes.split", by_splitting, files)],
        target=10,
        extras=[
            ours("mrskel on the cluster, with read_text", client, partial(ms.read_text, files)),
            ours("mrskel on processes", "processes"),
            ours("mrskel on threads", "threads"),
        ],
        rounds=rounds,
    )


def bags(name, count_block, files):
    """Whole blocks, which are faster than the lines of `db.read_text`."""

    def run(blocksize):
        _, blocks = read_bytes(list(map(str, files)), b"\n", blocksize=blocksize, sample=False)
        bag = db.from_delayed([delayed([block]) for each in blocks for block in each])
        return bag.reduction(count_block, added).compute()

    for size in BLOCK_MEGABYTES[len(files)]:
        yield Contender(f"dask.bag, {name}", partial(run, int(size * 1e6)), dict, f"{size} MB")


def by_regex(blocks):
    return Counter(ASCII_WORD.findall(b"".join(blocks).decode().lower()))


def by_splitting(blocks):
    """Only the distinct tokens that are more than letters and digits meet a regular expression."""
    tokens, counts = Counter(b"".join(blocks).translate(FOLDED).split()), Counter()
    for token, n in tokens.items():
        plain = token.isalnum()
        for word in (
            [token.decode()] if plain else regex.findall(texts.WORD, token.decode().lower())
        ):
            counts[word] = counts.get(word, 0) + n
    return counts


def added(counters):
    total, *others = counters
    total = total.copy()
    for each in others:
        total.update(each)
    return total
