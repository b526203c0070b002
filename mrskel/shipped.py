"""Where the folders that come with mrskel are: inside it if installed, beside it in a checkout."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_CHECKOUT = not (_PACKAGE / "datasets").is_dir()
_ROOT = _PACKAGE.parent if _IN_CHECKOUT else _PACKAGE

DATASETS = _ROOT / "datasets"
NOTEBOOKS = _ROOT / "notebooks"


def link_checkout_folders() -> None:
    """In a checkout, let `mrskel.widgets` and `mrskel.notebooks` import as they do installed."""
    if _IN_CHECKOUT:
        sys.meta_path.insert(0, _CheckoutFinder())


class _CheckoutFinder:
    """Finds two names only. Extending `mrskel.__path__` would also create a `mrskel.mrskel`."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name in ("mrskel.widgets", "mrskel.notebooks"):
            return PathFinder.find_spec(name, [str(_ROOT)])
        return None
