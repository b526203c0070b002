"""Which store a job gets."""

from mrskel.mapreduce.program import Program
from mrskel.runtime import Options
from mrskel.runtime.caches import caches
from mrskel.runtime.options import did_you_mean
from mrskel.stores import STORES, Job, StagedStore, Store
from mrskel.stores.adaptive import AdaptiveStore
from mrskel.stores.dense import MAX_KEY_RANGE
from mrskel.stores.pooled import PooledStore

_ASKED = "as asked"
_RECORDS_TO_PAY_FOR_A_SLOT = 2
_NEEDS_THE_POOL = "needs the key pool, which counts the distinct keys"
_LANES_OF_AN_ARRAY = 2**12


def check_store(program: Program, options: Options) -> None:
    """Raise unless `options.store` is a store that can hold the program's keys."""
    if options.bypass and options.key_pool is False:
        raise ValueError(f"bypass=True {_NEEDS_THE_POOL}")
    if options.buckets == "keys" and options.key_pool is False:
        raise ValueError(f'buckets="keys" {_NEEDS_THE_POOL}')
    if isinstance(options.store, str) and options.store == "auto":
        return
    if options.buckets == "keys" and not issubclass(_named(options.store), StagedStore):
        raise ValueError('buckets="keys" needs a staged store, such as "phoenix"')
    if _named(options.store).needs_key_range:
        if program.key_range is None:
            raise ValueError(f"store={options.store!r} needs a MapReduce with keys=range(n)")
        if program.key_range > MAX_KEY_RANGE:
            raise ValueError(f"store={options.store!r} takes at most {MAX_KEY_RANGE:,} keys")


def choose_store(job: Job) -> Store:
    """The store that was asked for or, for "auto", the one that the rule starts with."""
    run, options = job.run, job.run.options
    name, why = _by_rule(job) if options.store == "auto" else (options.store, _ASKED)
    is_adaptive = options.store == "auto" and name == "hash"
    scheme = AdaptiveStore if is_adaptive else _named(name)
    run.choose("store", getattr(name, "__name__", name), why)
    if options.buckets is not None:
        run.choose("buckets", str(options.buckets), _ASKED)
    elif is_adaptive:
        run.choose("buckets", "as needed", "a table grows with its keys")
    return PooledStore(job, scheme) if _choose_pool(job, scheme) else scheme(job)


def _choose_pool(job: Job, scheme: type[Store]) -> bool:
    options = job.run.options
    is_asked_for = bool(options.key_pool or options.bypass or options.buckets == "keys")
    if scheme.needs_key_range:
        is_pooled, why = False, "a key in a known range is its own reference"
    elif is_asked_for or options.key_pool is False:
        is_pooled, why = is_asked_for, _ASKED
    elif issubclass(scheme, StagedStore):
        is_pooled, why = False, "the thesis's schemes have it only on request"
    else:
        is_pooled, why = False, "this store keeps a repeated key once, with no shared table"
    job.run.choose("key_pool", "on" if is_pooled else "off", why)
    job.run.choose("bypass", "off", "it needs the pool, and a staged store that has every pair")
    return is_pooled


def _by_rule(job: Job) -> tuple[str, str]:
    if job.run.options.buckets == "keys":
        return "phoenix", 'buckets="keys" sizes the hash array of a staged store'
    if job.run.options.bypass:
        return "cached", "only a staged store has a Store and a Join to bypass"
    if job.layout.fold and job.key_range is not None and job.key_range <= _most_dense_keys(job):
        return "dense", f"an array of {job.key_range:,} keys is small beside the input or the cache"
    return "hash", "no worker met so many keys that it had to think again"


def _most_dense_keys(job: Job) -> float:
    """An array must be cleared and read whole, and cannot be spilled, so it must surely fit."""
    row_bytes = 8 * (_LANES_OF_AN_ARRAY if job.layout.is_array else job.layout.width)
    worth_it = max(caches().level2 / 16, job.records / job.crew.size / _RECORDS_TO_PAY_FOR_A_SLOT)
    return min(worth_it, MAX_KEY_RANGE, job.sink_bytes / row_bytes)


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
