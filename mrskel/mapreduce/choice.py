"""Which store a job gets."""

from mrskel.mapreduce.program import Program
from mrskel.runtime import Options
from mrskel.runtime.options import did_you_mean
from mrskel.stores import STORES, Job, Store
from mrskel.stores.dense import MAX_KEYS

_MOST_DENSE_KEYS = 2**18  # beyond this, an array that may be mostly unused is too dear a bet


def check_store(program: Program, options: Options) -> None:
    """Raise unless `options.store` is a store that can hold the program's keys."""
    if isinstance(options.store, str) and options.store == "auto":
        return
    if _named(options.store).needs_key_range:
        if program.key_range is None:
            raise ValueError(f"store={options.store!r} needs a MapReduce with keys=range(n)")
        if program.key_range > MAX_KEYS:
            raise ValueError(f"store={options.store!r} takes at most {MAX_KEYS:,} keys")


def choose_store(job: Job) -> Store:
    """The store that was asked for or, for "auto", the one that the rule picks."""
    store = job.run.options.store
    if store == "auto":
        is_small = job.key_range is not None and job.key_range <= _MOST_DENSE_KEYS
        store = "dense" if is_small and job.layout.fold else "hash"
    job.run.choices["store"] = getattr(store, "__name__", store)
    return _named(store)(job)


def _named(store: object) -> type[Store]:
    if isinstance(store, type) and issubclass(store, Store):
        return store
    if isinstance(store, str) and store in STORES:
        return STORES[store]
    names = ["auto", *STORES]
    raise ValueError(
        f"store must be one of {', '.join(map(repr, names))} or a subclass of Store, "
        f"not {store!r}.{did_you_mean(store, names)}"
    )
