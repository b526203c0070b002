"""Which store a job gets."""

from mrskel.mapreduce.program import Program
from mrskel.runtime import Options
from mrskel.runtime.options import did_you_mean
from mrskel.stores import STORES, Job, Store
from mrskel.stores.adaptive import AdaptiveStore
from mrskel.stores.dense import MAX_KEYS
from mrskel.stores.pooled import PooledStore

_MOST_DENSE_KEYS = 2**18  # beyond this, an array that may be mostly unused is too dear a bet
_LANES_OF_AN_ARRAY = 2**12


def check_store(program: Program, options: Options) -> None:
    """Raise unless `options.store` is a store that can hold the program's keys."""
    if options.bypass and options.key_pool is False:
        raise ValueError("bypass=True needs the key pool, which counts the distinct keys")
    if isinstance(options.store, str) and options.store == "auto":
        return
    if _named(options.store).needs_key_range:
        if program.key_range is None:
            raise ValueError(f"store={options.store!r} needs a MapReduce with keys=range(n)")
        if program.key_range > MAX_KEYS:
            raise ValueError(f"store={options.store!r} takes at most {MAX_KEYS:,} keys")


def choose_store(job: Job) -> Store:
    """The store that was asked for or, for "auto", the one that the rule picks."""
    options, choices = job.run.options, job.run.choices
    name, scheme = _by_rule(job) if options.store == "auto" else (options.store, None)
    scheme = scheme or _named(name)
    # A key in a known range is its own reference, so the pool would have nothing to do.
    is_pooled = bool(options.key_pool or options.bypass) and not scheme.needs_key_range
    choices["store"] = getattr(name, "__name__", name)
    choices["key_pool"] = "on" if is_pooled else "off"
    return PooledStore(job, scheme) if is_pooled else scheme(job)


def _by_rule(job: Job) -> tuple[str, type[Store]]:
    if job.run.options.bypass:  # only a staged store has a Store and a Join to skip
        return "cached", STORES["cached"]
    if job.layout.fold and job.key_range is not None and job.key_range <= _most_dense_keys(job):
        return "dense", STORES["dense"]
    return "hash", AdaptiveStore


def _most_dense_keys(job: Job) -> float:
    """An array cannot be spilled, so it must surely fit. Array values may be of any width."""
    lanes = _LANES_OF_AN_ARRAY if job.layout.is_array else job.layout.width
    return min(_MOST_DENSE_KEYS, job.sink_bytes / (8 * lanes))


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
