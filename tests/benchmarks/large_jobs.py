"""Jobs over a range, whose input takes no memory but for the chunk that each worker has.

`resident.py` runs this as a script, and watches it from outside.
"""

import json
import sys

import mrskel as ms

KEYS = 1000
WARM_UP_PAIRS = 400_000


@ms.jit
def deal(numbers, emit):
    for number in numbers:
        emit(number % KEYS, number)


def spread(key, values):
    """It needs all the values, and in order."""
    return values[-1] - values[0] + len(values) * values[len(values) // 2]


PROGRAMS = {"compiled": ms.MapReduce(deal, ms.jit(spread)), "plain": ms.MapReduce(deal, spread)}


def expected(pairs):
    return {key: spread(key, range(key, pairs, KEYS)) for key in range(KEYS)}


def serve(reducer, pairs, options):
    """Compile first, and say so: the compiler's memory is not the job's."""
    program = PROGRAMS[reducer]
    program.run(range(WARM_UP_PAIRS), **options | {"heap": "1MB"})
    print(flush=True)
    input()
    trace = program.trace(range(pairs), **options)
    print(json.dumps(trace.counters | {"is_right": dict(trace.result) == expected(pairs)}))
    sys.stdout.flush()
    sys.stdin.read()  # stay until we have been measured


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
