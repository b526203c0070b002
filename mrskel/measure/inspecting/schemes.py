"""Check a sentence and its options, and have the scheme's recorder go through it."""

from mrskel.inputs import words
from mrskel.measure.inspecting.folding import DenseRecorder, HashRecorder, PartitionedRecorder
from mrskel.measure.inspecting.one_table import CachedRecorder, ConcurrentRecorder, SerialRecorder
from mrskel.measure.inspecting.phoenix import PhoenixRecorder
from mrskel.measure.inspecting.recorder import MOST_SLOTS_SHOWN, Recorder
from mrskel.measure.inspecting.steps import Recording, Setting, Step
from mrskel.runtime.options import checked_integer, did_you_mean

SENTENCE = "the cat sat on the mat and the dog sat on the cat on the mat"
MOST_WORDS, MOST_CHARACTERS, MOST_THREADS, MOST_SLOTS = 60, 600, 8, MOST_SLOTS_SHOWN

SCHEMES: dict[str, type[Recorder]] = {
    "serial": SerialRecorder,
    "concurrent": ConcurrentRecorder,
    "cached": CachedRecorder,
    "phoenix": PhoenixRecorder,
    "hash": HashRecorder,
    "partitioned": PartitionedRecorder,
    "dense": DenseRecorder,
}


def inspect_store(
    text: str = SENTENCE,
    store: str = "cached",
    *,
    workers: int = 2,
    buckets: int | None = None,
    cache_slots: int | None = None,
) -> Recording:
    """Count the words of a sentence one pair at a time, and keep every state of the store.

    A notebook draws any step as ordinary output. Sizes default to ones that fit a screen.

    >>> recording = inspect_store("to be or not to be", "cached", workers=1, cache_slots=1)
    >>> recording[2].sentence
    "Eviction: “be” needs slot 0 of thread 0's cache, so the list of “to” is written back ..."
    >>> recording[-1].counters["evictions"], recording.result["be"]
    (5, 2)
    """
    setting = checked_setting(text, store, workers, buckets, cache_slots)
    scheme = SCHEMES[store]
    if not any(words(text)):
        sentence = "The text has no words, so there are no pairs to store."
        step = Step(setting, 0, "map", scheme.phases, sentence, {}, {"pairs": 0})
        return Recording(setting, (step,), {})
    return scheme(setting).record()


def checked_setting(
    text: str, store: str, workers: int, buckets: int | None, cache_slots: int | None
) -> Setting:
    """The arguments of `inspect_store` with their defaults, or an error that states a limit."""
    _check_text(text)
    if not isinstance(store, str) or store not in SCHEMES:
        names, hint = ", ".join(map(repr, SCHEMES)), did_you_mean(store, SCHEMES)
        raise ValueError(f"store must be one of {names}, not {store!r}.{hint}")
    return Setting(
        text,
        store,
        checked_integer("workers", workers, 1, MOST_THREADS),
        _size(store, "buckets", buckets, SCHEMES[store].usual_buckets),
        _size(store, "cache_slots", cache_slots, SCHEMES[store].usual_cache_slots),
    )


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"The text must be a str, not {type(text).__name__}")
    limit = f"A picture has room for {MOST_WORDS} words in {MOST_CHARACTERS} characters"
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{limit}, but this text has {len(text):,} characters")
    if (count := len(list(words(text)))) > MOST_WORDS:
        raise ValueError(f"{limit}, but this text has {count} words")


def _size(store: str, name: str, given: int | None, usual: int | None) -> int | None:
    if given is not None and usual is None:
        raise ValueError(f"store={store!r} has no {name}")
    return usual if given is None else checked_integer(name, given, 1, MOST_SLOTS)
