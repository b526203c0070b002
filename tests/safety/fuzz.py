"""Random text, tokeniser against oracle. For a long run: python -m tests.safety.fuzz SECONDS"""

import itertools
import random
import sys
import time

import mrskel as ms
from mrskel.native.tokeniser import WINDOW
from tests.oracles import lines_of, words_of

ALPHABETS = [
    "abcXYZ019",
    " \n\r\t.-_\0",
    "'’",
    "ßéÉÿµ\xa0\xad²",
    "İıΣσςΑΟǅЯя\u212b\u2adc≠=\ufeff\u200d\ud800",
    "e\u0301\u0323\u0338\u0345\u0316\u0344",
    "\u1100\u1161\u11a8가각क\u093c\u094d\u093f\u0958\u0b47\u0b3e",
    "𝒳𐐀😀\U0001d15e\U0002f800",
]
LENGTHS = [0, 16, 32, 64, 128, WINDOW, 2 * WINDOW]  # where the tokeniser changes step


def random_text(seed):
    """A few alphabets in very unequal shares, so that words and gaps come in every length."""
    draw = random.Random(seed)
    alphabets = draw.sample(ALPHABETS, draw.randint(1, 4)) + ALPHABETS[: draw.randint(0, 3)]
    if draw.random() < 0.2:
        top = draw.choice([0x100, 0x3100, 0x10000, 0x110000])
        alphabets.append([chr(draw.randrange(top)) for _ in range(30)])
    shares = [draw.random() ** 4 / len(each) for each in alphabets]
    weights = [share for share, each in zip(shares, alphabets, strict=True) for _ in each]
    length = max(0, draw.choice(LENGTHS) + draw.randint(-20, 20))
    return "".join(draw.choices([*itertools.chain(*alphabets)], weights, k=length))


@ms.jit
def in_order(text, emit):
    for word in ms.words(text):
        emit(0, word)
    for line in ms.lines(text):
        emit(1, line)
        for word in ms.words(line):
            emit(2, word)


def check(x, string, chunks=1):
    """That the input `x` has the words and lines of `string`."""
    found = ms.MapReduce(in_order).run(x, chunks=chunks, backend="sequential")
    words = words_of(string)
    assert [found.get(key, []) for key in range(3)] == [words, lines_of(string), words], string


def fuzz(seeds, as_input=str):
    """Gives the number of cases and of characters."""
    lengths = []
    for seed in seeds:
        string = random_text(seed)
        check(as_input(string), string, chunks=1 + seed % 3)
        lengths.append(len(string))
    return len(lengths), sum(lengths)


if __name__ == "__main__":
    from tests.safety.guard_pages import Guards

    guards, seeds = Guards(), itertools.count(10**6)
    for side in guards.sides():
        end = time.monotonic() + float(sys.argv[1]) / 2
        in_time = itertools.takewhile(lambda _, end=end: time.monotonic() < end, seeds)
        print(
            "Guards at the {}: {:,} cases, {:,} characters".format(
                side, *fuzz(in_time, guards.text)
            )
        )
