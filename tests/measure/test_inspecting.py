"""A recording must be the real store at work: it is held against ordinary runs, and a Counter."""

import random
from collections import Counter
from html import escape

import numpy as np
import pytest

import mrskel as ms
from mrskel.measure.inspecting import SCHEMES
from mrskel.measure.inspecting.schemes import SENTENCE
from mrskel.native.lexicon import spell
from mrskel.stores import STORES

OTHER_SCRIPTS = "שלום мир 你好 <script>alert(1)</script> $x_$ שלום " + "long" * 60


def random_case(seed, store):
    rng = random.Random(seed)
    vocabulary = [f"w{i}" for i in range(rng.choice([2, 9, 50]))]
    scheme = SCHEMES[store]
    options = {"workers": rng.randint(1, 8)}
    if scheme.usual_buckets:
        options["buckets"] = rng.choice([1, 3, 16, 32])
    if scheme.usual_cache_slots:
        options["cache_slots"] = rng.choice([1, 3, 32])
    return " ".join(rng.choices(vocabulary, k=rng.choice([1, 5, 25, 60]))), options


def total(entry):
    return int(np.sum(entry.value))


def held(step, panel):
    return [
        [[(e.key, total(e)) for e in c.entries] for c in row.cells]
        for row in step.panels[panel].rows
    ]


def keys_and_counts(rows):
    return list(zip(spell(rows[:, :2], []), rows[:, -1].tolist(), strict=True))


def test_every_store_has_a_recorder_and_the_thesis_comes_first():
    assert set(SCHEMES) == set(STORES)
    assert list(SCHEMES)[:4] == ["serial", "concurrent", "cached", "phoenix"]


@pytest.mark.parametrize("store", SCHEMES)
def test_result_phases_and_counts_are_those_of_a_real_run(store):
    for seed in range(12):
        text, options = random_case(seed, store)
        recording = ms.inspect_store(text, store, **options)
        keys = map(len, text.split()) if store == "dense" else text.split()
        assert recording.result == Counter(keys)
        if store == "dense":
            continue
        trace = ms.apps.word_count().trace(text, **recording.setting.options)
        counters = dict(recording[-1].counters)
        if store in ("concurrent", "cached") and options["workers"] > 1:
            del counters["comparisons"], counters["longest_probe"]  # the threads race
        assert counters == {name: trace.counters[name] for name in counters}
        assert recording[-1].phases == tuple(trace.phases)
        assert set(recording[-1].phases) == {step.phase for step in recording}


@pytest.mark.parametrize("store", ["serial", "concurrent", "cached", "phoenix", "hash"])
def test_after_each_pair_the_structures_hold_just_the_pairs_so_far(store):
    for seed in range(6):
        text, options = random_case(seed, store)
        so_far = Counter()
        for step in ms.inspect_store(text, store, **options).steps[1 : len(text.split()) + 1]:
            entries = {
                n: [e for row in p.rows for e in row.entries] for n, p in step.panels.items()
            }
            so_far.update(each.key for each in entries.pop("pairs") if each.mark == "now")
            stored = [each for panel in entries.values() for each in panel]
            assert Counter(e.key for e in stored for _ in range(total(e))) == so_far


def test_the_matrix_and_its_join_are_those_of_a_real_run():
    seen = {}

    class Watched(STORES["phoenix"]):
        def split_columns(self, matrix):
            seen["arrays"] = [
                [keys_and_counts(row.combiners[start:][:n]) for start, n in row.buckets]
                for row in matrix
            ]
            return super().split_columns(matrix)

        def partition(self, groups):
            seen["joined"] = keys_and_counts(np.vstack(groups))
            return super().partition(groups)

    for seed in range(8):
        text, options = random_case(seed, "phoenix")
        last = ms.inspect_store(text, "phoenix", **options)[-1]
        ms.apps.word_count().run(text, store=Watched, **options)
        assert held(last, "arrays") == seen["arrays"]
        assert [each for cell in held(last, "joined")[0] for each in cell] == seen["joined"]


def test_the_caches_are_those_of_a_real_run():
    caches = []

    class Watched(STORES["cached"]):
        def combiners(self, writers):
            caches[:] = [
                [keys_and_counts(slot[None]) if slot[-1] else [] for slot in each.cache]
                for each in writers
            ]
            return super().combiners(writers)

    for seed in range(8):
        text, options = random_case(seed, "cached")
        ms.apps.word_count().run(text, store=Watched, **options)
        assert held(ms.inspect_store(text, "cached", **options)[-1], "caches") == caches


def test_hits_and_evictions_are_told_and_marked():
    steps = ms.inspect_store("a a b", "cached", workers=1, cache_slots=1).steps[1:5]
    assert [step.sentence.split(":")[0] for step in steps] == ["Miss", "Hit", "Eviction", "Flush"]
    assert "a [1 1] <hit>" in repr(steps[1])
    assert "a [1 1] <evicted>" in repr(steps[2])
    assert "b [1] <miss>" in repr(steps[2])


def test_a_table_that_grows_says_so_and_shows_only_its_keys():
    steps = ms.inspect_store("a b c d", "serial", buckets=4).steps
    grown = next(step for step in steps if "grows to 8,192 slots" in step.sentence)
    assert len(grown.panels["table"].rows[0].cells) == grown.number


def test_the_thesis_diagrams():
    assert "<evicted>" in repr(ms.thesis_diagram("cache"))
    (array,) = held(ms.thesis_diagram("4.4"), "arrays")
    assert all(bucket == sorted(bucket) for bucket in array)
    assert dict(each for bucket in array for each in bucket) == Counter(SENTENCE.split())
    assert "join_columns" in ms.thesis_diagram("4.5")._repr_html_()
    rounds = held(ms.thesis_diagram("4.6"), "column")
    assert list(map(len, rounds)) == [4, 2, 1]
    assert rounds[2][0] == sorted(sum(map(Counter, map(dict, rounds[0])), Counter()).items())
    with pytest.raises(ValueError, match="hash array"):
        ms.thesis_diagram("4.7")


@pytest.mark.parametrize("store", SCHEMES)
def test_any_text_stays_text(store):
    recording = ms.inspect_store(OTHER_SCRIPTS, store, workers=3)
    if store != "dense":
        assert recording.result == Counter(ms.words(OTHER_SCRIPTS))
        assert all(escape(word) in recording._repr_html_() for word in recording.result)
    assert not any("<script" in step._repr_html_() for step in recording)
    assert max(len(step.sentence) for step in recording) < 200
    for text in "", " <> $ ":
        (only,) = ms.inspect_store(text, store)
        assert "no words" in only._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": "a " * 61}, "60 words .* has 61 words"),
        ({"text": "a" * 10**7}, "600 characters, .* has 10,000,000"),
        ({"store": "pheonix"}, "Did you mean 'phoenix'"),
        ({"workers": 9}, "from 1 to 8"),
        ({"buckets": 33}, "from 1 to 32"),
        ({"store": "dense", "buckets": 4}, "has no buckets"),
        ({"store": "hash", "cache_slots": 4}, "has no cache_slots"),
    ],
)
def test_limits(arguments, message):
    with pytest.raises(ValueError, match=message):
        ms.inspect_store(**arguments)
