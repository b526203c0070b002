"""numba building blocks: the only home of intrinsics, addresses and atomics.

Its files, from the ground up:

    compiler, cache, clock                  how the engine is compiled, kept and timed
    structs                                 objects that Python and compiled code share
    bits, vectors, atomics, hints           single instructions
    thread_slots                            an address that each thread has its own value of
    write_hints                             one more, for the hand-written threads of `thesis`
    pairs, codec, table                     pairs as rows of lanes, and a hash table of them
    small_files                             many files read in one call
    letters, tokeniser, lexicon             from text to words of two lanes
    word_bytes                              a word's length, order, prefixes and suffixes
    strings, words, word_sets, iterators    text as a user's compiled code sees it
    muscles, capture, arguments, errors     a user's function, compiled
    arithmetic, probe                       our own passes of the compiler
    guards, bounds, ledger, stack, loops    what keeps its mistakes from doing harm
    shipped_code                            which such functions are ours, and may be kept
    emit, mappers, reducers                 that function, joined to the engine
    folds, windows, products                that function, in the loops of Reduce, Scan and Stencil
    simd, neighbours                        vectors of numbers, and `nearest`, which users call
"""

from mrskel.native.compiler import inline, kernel
from mrskel.native.errors import CompileError
from mrskel.native.muscles import Frozen, Jit, jit
from mrskel.native.neighbours import nearest
from mrskel.native.pairs import Layout
from mrskel.native.structs import Array, Struct
from mrskel.native.table import Lanes, Table

__all__ = [
    "Array",
    "CompileError",
    "Frozen",
    "Jit",
    "Lanes",
    "Layout",
    "Struct",
    "Table",
    "inline",
    "jit",
    "kernel",
    "nearest",
]
