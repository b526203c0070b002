"""`backend=client`: each errand is a Dask task. Placing, moving and retrying them is Dask's job."""

import hashlib
import signal
import threading
import uuid
import weakref
from collections import OrderedDict
from typing import Any

import dask
from distributed import Client, Future, LocalCluster, WorkerPlugin

from mrskel.runtime.remote.backend import POLL_SECONDS, RemoteBackend
from mrskel.runtime.remote.errands import Errand, Reply, serve
from mrskel.runtime.remote.mirrors import LARGE_BYTES
from mrskel.runtime.run import Cancelled, Run

# Dask advises scattering large inputs. But it can recompute only from those sent with the task.
_NO_ADVICE = {"distributed.admin.large-graph-warning-threshold": "1PB"}
_configuring = threading.Lock()
_MOST_BYTES_KEPT = 2**29
_shielded: weakref.WeakSet[Client] = weakref.WeakSet()


class Cluster(RemoteBackend):
    token_type = Future

    def __init__(self, client: Client) -> None:
        self.client = client
        self._sent: OrderedDict[bytes, tuple[Future, int]] = OrderedDict()  # by digest, with size
        if isinstance(client.cluster, LocalCluster) and client.cluster.processes:
            _check_alive(client.cluster)
            _shield(client)

    def carry(
        self, errand: Errand, tokens: list[Any], keep: int | None, run: Run
    ) -> tuple[Reply, list[Any]]:
        inputs = [
            each if isinstance(each, Future) else self.client.compute(each) for each in tokens
        ]
        blocks = list(map(self._once, errand.parcel.blocks))
        sealed = _Sealed(errand._replace(parcel=errand.parcel._replace(blocks=[])))
        with _configuring, dask.config.set(_NO_ADVICE):
            served = self._submit(sealed, blocks, inputs)
        if keep is None:
            return _result(served, run)[0], []
        parts = [self._submit(_part, served, number) for number in range(keep)]
        reply = self._submit(_reply, served)
        del served  # so that the worker can drop it once the parts are taken out
        return _result(reply, run), parts

    def close(self) -> None:
        self._sent.clear()

    def _once(self, block: Any) -> Any:
        """A large block stays on the cluster, since the next round of a loop may need it too."""
        if len(block) < LARGE_BYTES:
            return block
        digest = hashlib.sha256(block).digest()
        with _configuring, dask.config.set(_NO_ADVICE):
            entry = self._sent.pop(digest, None) or (self._submit(bytes, block), len(block))
            while sum(size for _, size in self._sent.values()) > _MOST_BYTES_KEPT:
                self._sent.popitem(last=False)
            self._sent[digest] = entry
        return entry[0]

    def _submit(self, function: Any, *arguments: Any) -> Future:
        name = getattr(function, "__name__", "muscles").strip("_")
        return self.client.submit(function, *arguments, key=f"mrskel_{name}-{uuid.uuid4().hex}")


def _check_alive(cluster: LocalCluster) -> None:
    """Dask would wait for ever for workers that have ended, as they do on Ctrl-C."""
    if cluster.scheduler.workers:
        return
    states = {each.status.name for each in list(cluster.workers.values())}
    if states and states <= {"closed", "closing", "closing_gracefully"}:
        raise RuntimeError("This cluster's workers have ended. Start a new Client().")
    cluster.scale(len(cluster.worker_spec))  # it starts again any that it has forgotten by now


def _shield(client: Client) -> None:
    if client not in _shielded:
        client.register_plugin(_IgnoreCtrlC())
        _shielded.add(client)


class _IgnoreCtrlC(WorkerPlugin):  # type: ignore[misc]
    """It reaches every process of a terminal or a kernel, and would end the workers for good."""

    name = "mrskel-ignore-ctrl-c"

    def setup(self, worker: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


class _Sealed:
    """An errand, out of the sight of Dask, which searches lists and tuples for its own tasks."""

    def __init__(self, errand: Errand) -> None:
        self.errand = errand

    def __call__(self, blocks: list[Any], fetched: list[Any]) -> tuple[Reply, list[Any]]:
        parcel = self.errand.parcel._replace(blocks=blocks)
        return serve(self.errand._replace(parcel=parcel), fetched)


def _reply(served: tuple[Reply, list[Any]]) -> Reply:
    return served[0]


def _part(served: tuple[Reply, list[Any]], number: int) -> Any:
    reply, parts = served
    return None if reply.error else parts[number]


def _result(future: Future, run: Run) -> Any:
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(POLL_SECONDS):
        if run.stopped:
            future.cancel()
            raise Cancelled
    return future.result()
