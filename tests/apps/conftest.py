import sys

import pytest

from mrskel.native import Jit
from mrskel.stores import STORES

STORE_OPTIONS = [
    *({"store": name} for name in STORES),
    {"store": "phoenix", "key_pool": True, "bypass": True},
]


def name_of(options):
    return "-".join(map(str, options.values()))


def holds_any_key(options):
    return not STORES[options["store"]].needs_key_range


@pytest.fixture(params=STORE_OPTIONS, ids=name_of)
def each_store(request):
    """The options for each store in turn, for a program that promises small keys."""
    return request.param


@pytest.fixture(params=list(filter(holds_any_key, STORE_OPTIONS)), ids=name_of)
def general_store(request):
    """The same, without the stores that need that promise."""
    return request.param


@pytest.fixture
def without_jit(monkeypatch):
    """The applications, as if every `@ms.jit` at the top level of their files were deleted."""
    for module in [each for name, each in sys.modules.items() if name.startswith("mrskel.apps.")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, Jit):
                monkeypatch.setattr(module, name, value.plain)
