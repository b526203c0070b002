"""Options and sizes in words, for legends, tables and messages."""

import math
from typing import Any

from mrskel.measure.plan import Configuration
from mrskel.tables import counted


def describe(configuration: Configuration) -> str:
    """A configuration in a few words, for legends and messages.

    >>> describe({"workers": 2, "heap": 16_000_000, "buckets": 256, "store": "phoenix"})
    'phoenix, buckets=256, 16 MB heap, 2 workers'
    """
    others = dict(configuration)
    store = [option_text(others.pop("store"))] if "store" in others else []
    size, count = others.pop("heap", None), others.pop("workers", 0)
    heap = [f"{size_text(size)} heap" if size < math.inf else "no heap limit"] if size else []
    workers = [counted(count, "worker")] if count else []
    named = (f"{name}={option_text(value)}" for name, value in others.items())
    return ", ".join([*store, *named, *heap, *workers])


def plain(options: Configuration) -> dict[str, Any]:
    """A store's class or a Client goes into a table or a file by its name."""
    return {name: plain_value(value) for name, value in options.items()}


def plain_value(value: Any) -> Any:
    return value if isinstance(value, str | int | float | None) else option_text(value)


def option_text(value: Any) -> str:
    """An option's value as text. A store given as a class goes by its name."""
    if hasattr(value, "scheduler_info"):  # A Client's own text changes as its workers work.
        return f"Dask ({getattr(value.scheduler, 'address', 'closed')})"
    if isinstance(value, float):
        return f"{value:.3g}"
    return value.__name__ if isinstance(value, type) else str(value)


def size_text(size: float) -> str:
    """A number of bytes, to three digits.

    >>> size_text(1_234_567), size_text(999_999), size_text(math.inf)
    ('1.23 MB', '1 MB', 'no limit')
    """
    if size == math.inf:
        return "no limit"
    rounded = float(f"{size:.3g}")
    power = min(int(math.log10(max(rounded, 1))) // 3, 4)
    return f"{rounded / 1000**power:g} {('B', 'kB', 'MB', 'GB', 'TB')[power]}"
