"""How often some chosen words occur."""

from collections.abc import Iterable

import mrskel as ms
from mrskel.apps.word_count import word_count

_MOST_COMPARISONS = 8  # for each word of the text; one look-up in a store costs about as much


@ms.jit
def count_matches(text: str, query: str, emit: ms.Emit) -> None:
    wanted = list(ms.words(query))
    for word in ms.words(text):
        if word in wanted:
            emit(word, 1)


def string_match(words: str | Iterable[str]) -> ms.Skeleton:
    """Text -> a dict with the count of each of `words`, which match whole words in any case.

    >>> string_match(["Be", "question"]).run("To be, or not to be")
    {'Be': 2, 'question': 0}
    """
    wanted = {each: as_word(each) for each in ([words] if isinstance(words, str) else words)}

    def with_query(text: str | ms.Text) -> tuple[str | ms.Text, ms.Shared]:
        return text, ms.Shared(" ".join(wanted))  # as input, new words need no new compilation

    def pick(counts: ms.Result) -> dict[str, int]:
        return {given: counts.get(word, 0) for given, word in wanted.items()}

    if len(wanted) > _MOST_COMPARISONS:
        return ms.Pipe(word_count(), pick)
    return ms.Pipe(with_query, ms.MapReduce(count_matches, reduce="sum"), pick)


def as_word(string: str) -> str:
    found = list(ms.words(string))
    if len(found) != 1:
        raise ValueError(f"string_match finds single words, but {string!r} holds {len(found)}")
    return found[0]
