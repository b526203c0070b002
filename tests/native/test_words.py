"""What compiled code can do with a word. Plain Python, where a word is a str, is the oracle."""

import pytest

import mrskel as ms
from tests.oracles import assert_same_pairs

LONG = "antidisestablishmentarianism"
TEXT = f"""The cat and the {LONG} of a Cat; {LONG}s, sixteenbyteslong seventeenbyteslong
été Достопримечательность ça 𝒳𝒴 漢字 the the {"z" * 5000} un unto"""
PREFIXES = ["un", "дост", LONG]
STOP_WORDS = frozenset({"a", "the", "été", "漢字", "𝒳𝒴", LONG})


def bigrams_from_an_empty_string(text, emit):
    previous = ""
    for word in ms.words(text):
        emit((previous, word), (len(previous), previous < word, bool(previous)))
        if (previous, word) == ("the", "cat") or (previous, word) in (("of", "a"), ("the", LONG)):
            emit(("found", word), (0, False, False))
        previous = word


def bigrams_from_none(text, emit):
    previous = None
    for word in ms.words(text):
        facts = previous == word, previous == "the", previous in ("a", LONG), bool(previous)
        emit((word, word), (*facts, 0))
        if previous is not None:
            emit((previous, word), (*facts, len(previous)))
        previous = word


def comparisons(text, emit):
    for word in ms.words(text):
        order = word < "cat", word <= LONG, word > "seventeenbyteslon", word >= "ça", word != LONG
        ends = word.startswith("anti"), word.endswith(("ism", "ость")), word.startswith("")
        emit(word, (len(word), order, ends, word in ("a", "the", LONG)))


def globals_of_strings(text, emit):
    for word in ms.words(text):
        for prefix in PREFIXES:
            if word.startswith(prefix):
                emit(prefix, word)
        if word in STOP_WORDS and "the" in STOP_WORDS:
            emit("A long constant, kept as it is written", word)


def as_a_string(text, emit):
    for word in ms.words(text):
        if word not in {"été", "漢字", "𝒳𝒴", "the", LONG}:
            emit(str(word)[0], str(word))
    emit("all", str(text))


def distinct_words(text, emit):
    for line in ms.lines(text):
        for word in set(ms.words(line)):
            emit(word, len(line))


def pairs_of_words(text):
    previous = ""
    for word in ms.words(text):
        yield previous, word
        previous = word


def from_a_generator(text, emit):
    for i, pair in enumerate(pairs_of_words(text)):
        emit(pair, i)


def loops_in_loops(text, emit):
    for line in ms.lines(text):
        for first in ms.words(line):
            for second in ms.words(line):
                if first == second:
                    break
                emit(first, second)


@pytest.mark.parametrize(
    "mapper",
    [
        bigrams_from_an_empty_string,
        bigrams_from_none,
        comparisons,
        globals_of_strings,
        as_a_string,
        distinct_words,
        from_a_generator,
        loops_in_loops,
    ],
)
def test_a_mapper_does_the_same_compiled_and_plain(mapper):
    compiled, plain = (ms.MapReduce(each).run(TEXT) for each in (ms.jit(mapper), mapper))
    assert len(plain) > 2
    assert_same_pairs(compiled.items(), plain.items())


@pytest.mark.parametrize("wanted", [("the", LONG), ["the", LONG], {"the", LONG}, []])
def test_shared_words(wanted):
    @ms.jit
    def count_wanted(text, wanted, emit):
        for word in ms.words(text):
            if word in wanted:
                emit(word, 1)

    counts = ms.MapReduce(count_wanted, "sum").run((TEXT, ms.Shared(wanted)))
    assert dict(counts) == ({"the": 4, LONG: 1} if wanted else {})


def test_a_set_of_words_may_be_large_or_empty_and_change_between_runs():
    wanted = {f"word{i}" for i in range(5000)} | {LONG}
    count = ms.jit(lambda text: len([word for word in ms.words(text) if word in wanted]))
    assert count(f"{TEXT} word4999 word5000") == 2
    wanted.add("the")
    assert count(TEXT) == 5
    wanted.clear()
    assert count(TEXT) == 0


def test_a_shared_prefix_may_change_between_runs():
    @ms.jit
    def count_starting(text, prefix, emit):
        for word in ms.words(text):
            if word.startswith(prefix):
                emit(word, 1)

    program = ms.MapReduce(count_starting, "sum")
    assert list(program.run((TEXT, ms.Shared("un")))) == ["un", "unto"]
    assert list(program.run((TEXT, ms.Shared(LONG)))) == [LONG, f"{LONG}s"]


def test_a_reducer_reads_long_words_that_other_workers_met():
    @ms.jit
    def by_first_word(text, emit):
        for line in ms.lines(text):
            first = ""
            for word in ms.words(line):
                first = first or word
                emit(first, word)

    @ms.jit
    def describe(key, words):
        return len(key), words[-1], words[-1].startswith(LONG), "A constant made by the reducer"

    text = "".join(f"{LONG}{i % 50} {LONG}{i}\n" for i in range(200))
    result = ms.MapReduce(by_first_word, describe).run(text, workers=7, chunks=20)
    assert dict(result) == {
        f"{LONG}{i}": (
            len(f"{LONG}{i}"),
            f"{LONG}{150 + i}",
            True,
            "A constant made by the reducer",
        )
        for i in range(50)
    }


@pytest.mark.parametrize(("name", "choose"), [("min", min), ("max", max)])
def test_the_least_and_greatest_word(name, choose):
    @ms.jit
    def by_length(text, emit):
        for word in ms.words(text):
            emit(len(word) > 16, word)

    long = [word for word in ms.words(TEXT) if len(word) > 16]
    short = [word for word in ms.words(TEXT) if len(word) <= 16]
    assert ms.MapReduce(by_length, name).run(TEXT) == {False: choose(short), True: choose(long)}


def against_each_other(text, emit):
    for word in ms.words(text):
        for other in ms.words(text):
            emit((word, other), (word.startswith(other), word.endswith(other), len(word)))
        emit((word, ""), (word.startswith("\0"), word.endswith(""), len(word)))


def test_affixes_and_lengths_at_every_size_around_the_two_lanes():
    wholes = "abcabcabcabcabcabc", "aéя漢𝒳aéя漢𝒳"
    text = " ".join({part: 0 for w in wholes for i in range(len(w)) for part in (w[:i], w[i:])})
    plain, compiled = (ms.MapReduce(f(against_each_other)).run(text) for f in (lambda m: m, ms.jit))
    assert dict(compiled) == dict(plain)
