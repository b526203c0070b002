"""Where the files that come with mrskel are: inside it once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IN_CHECKOUT = not (_PACKAGE / "datasets").is_dir()
ROOT = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE
DATASETS = ROOT / "datasets"
NOTEBOOKS = ROOT / "notebooks"
