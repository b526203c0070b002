""" "cached": a direct-mapped cache for each thread, before the shared table of "concurrent".

    thread 0  -->  [ the: 1 1 1 |  .  | cat: 1 ]  --evict--.
                                                            >--  shared table
    thread 1  -->  [ the: 1 1   | mat: 1 |  .  ]  --evict--'

A key has one slot in the cache. A hit adds to the slot's list, with no lock. A miss writes
the slot's whole list back to the table, for the price of one lock. A last stage flushes
the caches. Frequent keys mostly hit, and they are the ones that threads collide on.
"""

from mrskel.native import Array, kernel
from mrskel.native.pairs import has_key, hash_key, key_at, set_key, set_value, share_of, value_at
from mrskel.skeletons import Map, Phase, Pipe, Skeleton
from mrskel.stores.concurrent import ConcurrentStore, Writer

DEFAULT_SLOTS = 4096


class CachingWriter(Writer):
    cache: Array  # combiners; a count of zero marks an empty slot
    hits: int
    misses: int
    evictions: int

    def __init__(self, store: CachedStore) -> None:
        super().__init__(store)
        job, width = store.job, store.lists.combiners.width
        slots = job.run.options.cache_slots or job.rows_for_a_block(DEFAULT_SLOTS, width)
        self.cache = job.new_rows(slots, width)
        self.cache.fill(0)

    @kernel
    def store(self, pairs: Array, first: int) -> None:
        layout, cache = self.lists.combiners, self.cache
        for i in range(len(pairs)):
            key, chain = key_at(self.lists.pairs, pairs, i), (first + i, first + i, 1)
            slot = share_of(hash_key(key), len(cache))
            held = value_at(layout, cache, slot)
            if held[2] and has_key(layout, cache, slot, key):
                self.hits += 1
                self.lists.extend(cache, slot, chain)
                continue
            self.misses += 1
            if held[2]:
                self.evictions += 1
                self.add(key_at(layout, cache, slot), held)
            set_key(layout, cache, slot, key)
            set_value(layout, cache, slot, chain)

    @kernel
    def write_all_back(self) -> None:
        layout, cache = self.lists.combiners, self.cache
        for slot in range(len(cache)):
            if value_at(layout, cache, slot)[2]:
                self.add(key_at(layout, cache, slot), value_at(layout, cache, slot))


class CachedStore(ConcurrentStore):
    def storing(self) -> Skeleton:
        return Pipe(
            Phase("store", Map(self.open_table, self.store_stretch, list)),
            Phase("flush", Map(list, self.flush, self.combiners)),
        )

    def new_writer(self) -> Writer:
        return CachingWriter(self)

    def flush(self, writer: CachingWriter) -> Writer:
        with writer.visitor:
            writer.write_all_back()
        for name in ("hits", "misses", "evictions"):
            self.job.run.count(name, getattr(writer, name))
        return writer
