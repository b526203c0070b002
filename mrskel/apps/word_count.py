"""How often each word occurs."""

import mrskel as ms


@ms.jit
def count_words(text: str, emit: ms.Emit) -> None:
    for word in ms.words(text):
        emit(word, 1)


def word_count() -> ms.Skeleton:
    """Text -> the count of each word.

    >>> word_count().run("To be, or not to be").top(2)
    [('be', 2), ('to', 2)]
    """
    return ms.MapReduce(count_words, reduce="sum")
