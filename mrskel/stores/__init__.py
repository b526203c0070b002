"""Where pairs go between the mappers and the reducers: one file for each scheme."""

from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.dense import DenseStore
from mrskel.stores.hash import HashStore
from mrskel.stores.phoenix import PhoenixStore

STORES: dict[str, type[Store]] = {
    "hash": HashStore,
    "dense": DenseStore,
    "phoenix": PhoenixStore,
}

__all__ = ["STORES", "Job", "Sink", "Store"]
