"""A student's first minute. `subjects/start_up.py` runs this as a script.

It counts a novel. With `--edit` it then counts again with another mapper, as a notebook would.
"""

import json
import sys
import time

import mrskel as ms


@ms.jit
def count(text, emit):
    for word in ms.words(text):
        emit(word, 1)


@ms.jit
def count_long(text, emit):
    for word in ms.words(text):
        if len(word) > 5:
            emit(word, 1)


def report(mapper):
    start = time.perf_counter()
    top = ms.MapReduce(mapper, reduce="sum").run(ms.datasets.novel("emma")).top(10)
    print(json.dumps({"top": top, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    report(count)
    if "--edit" in sys.argv:
        report(count_long)
