"""Record a scheme at work on a sentence, and find the thesis's diagrams among the steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mrskel.inputs import words
from mrskel.measure.inspecting.folding import DenseRecorder, HashRecorder, PartitionedRecorder
from mrskel.measure.inspecting.phoenix import PhoenixRecorder
from mrskel.measure.inspecting.recorder import MOST_SLOTS_SHOWN, Recorder
from mrskel.measure.inspecting.steps import Recording, Setting, Step
from mrskel.measure.inspecting.tables import CachedRecorder, ConcurrentRecorder, SerialRecorder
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


def _marks(step: Step, mark: str, panel: str) -> int:
    rows = step.panels[panel].rows if panel in step.panels else ()
    return sum(entry.mark == mark for row in rows for entry in row.entries)


def _fullest_column(step: Step) -> tuple[int, int, int]:
    rows = step.panels["column"].rows if "column" in step.panels else ()
    keys = len(rows[0].entries) if rows else 0
    return len(rows), keys, _marks(step, "merged", "column")


@dataclass(frozen=True)
class ThesisDiagram:
    """The options of a recording, and how well each of its steps would serve as the diagram."""

    title: str
    options: dict[str, Any]
    merit: Callable[[Step], Any]

    def step_in(self, recording: Recording) -> Step:
        return max(reversed(recording.steps), key=self.merit)


THESIS_DIAGRAMS = {
    "4.3": ThesisDiagram(
        "cache",
        {"store": "cached", "workers": 2},
        lambda step: (_marks(step, "evicted", "table"), step.phase == "store"),
    ),
    "4.4": ThesisDiagram(
        "hash array", {"store": "phoenix", "workers": 1}, lambda step: step.phase == "store"
    ),
    "4.5": ThesisDiagram("pipeline", {"store": "phoenix", "workers": 2}, lambda step: step.number),
    "4.6": ThesisDiagram("join", {"store": "phoenix", "workers": 4, "buckets": 2}, _fullest_column),
}


def find_diagram(name: str) -> ThesisDiagram:
    """A diagram, by its number or its title."""
    for number, diagram in THESIS_DIAGRAMS.items():
        if str(name) in (number, diagram.title):
            return diagram
    names = ", ".join(f"{number!r} ({each.title!r})" for number, each in THESIS_DIAGRAMS.items())
    raise ValueError(f"The diagrams are {names}, not {name!r}")


def thesis_diagram(name: str, text: str = SENTENCE) -> Step:
    """One of the thesis's diagrams, as a step of a real store's work on `text`.

    They are "4.3" or "cache", "4.4" or "hash array", "4.5" or "pipeline", and "4.6" or "join".

    >>> [row.label for row in thesis_diagram("4.6").panels["column"].rows]
    ['column ...', 'round 1', 'round 2']
    """
    diagram = find_diagram(name)
    return diagram.step_in(inspect_store(text, **diagram.options))
