"""The steps of `mrskel lab`: copy the notebooks, compile the engine, start JupyterLab."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mrskel import apps
from mrskel.shipped import NOTEBOOKS
from mrskel.stores import STORES

FIRST_NOTEBOOK = "00_explorer.ipynb"


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the shipped notebooks that `folder` lacks, and return the new files."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = (folder / notebook.name for notebook in sorted(NOTEBOOKS.glob("*.ipynb")))
    missing = [copy for copy in copies if not os.path.lexists(copy)]
    for copy in missing:
        # Contents alone: a copy from a read-only install must still be writable.
        copy.write_bytes((NOTEBOOKS / copy.name).read_bytes())
    return missing


def compile_engine() -> None:
    """Run every store once, so that a notebook's first run finds the engine in the disk cache."""
    text = "One line of words,\nи ещё одна.\n"
    image = np.zeros((2, 2, 3), np.uint8)
    for name, store in STORES.items():
        # Two chunks on two workers, so that merging is compiled too.
        apps.histogram().run(image, store=name, workers=2, chunks=2)
        if not store.needs_key_range:
            apps.word_count().run(text, store=name, workers=2, chunks=2)


def start_jupyter(folder: Path, arguments: Sequence[str]) -> int:
    """Hand over to this interpreter's JupyterLab, opened on the first notebook in `folder`."""
    command = [
        sys.executable,
        "-P",  # A student's own random.py in the current folder must not replace Python's.
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}",
        *arguments,
    ]
    if os.name == "posix":  # Replacing this process frees the compiler's memory. Windows cannot.
        os.execv(sys.executable, command)
    return subprocess.call(command)
