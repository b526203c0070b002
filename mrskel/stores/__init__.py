"""Where pairs go between the mappers and the reducers: one file for each scheme."""

from mrskel.memory import PairRun
from mrskel.stores.buffering import BlockSink
from mrskel.stores.cached import CachedStore
from mrskel.stores.concurrent import ConcurrentStore
from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.dense import DenseStore
from mrskel.stores.hash import HashStore
from mrskel.stores.partitioned import PartitionedStore
from mrskel.stores.phoenix import PhoenixStore
from mrskel.stores.serial import SerialStore
from mrskel.stores.staging import StagedStore

STORES: dict[str, type[Store]] = {
    "hash": HashStore,
    "partitioned": PartitionedStore,
    "dense": DenseStore,
    "serial": SerialStore,
    "concurrent": ConcurrentStore,
    "cached": CachedStore,
    "phoenix": PhoenixStore,
}

__all__ = ["STORES", "BlockSink", "Job", "PairRun", "Sink", "StagedStore", "Store"]
