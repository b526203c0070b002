"""Muscles in other processes. The plans stay here; only calls travel.

    this process                                     a worker process
    RemoteBackend.call ── Errand (pickled) ──────▶  serve: calls the muscles
                       ◀─ Reply (results, changes) ──┘

`processes.py` and `cluster.py` differ only in who carries the errand.
"""
