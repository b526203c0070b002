"""The command line. A wrong answer or a missing input fails it; a missed target is only shown."""

import argparse
import importlib
import os
import pkgutil
import sys

from tests.benchmarks import subjects
from tests.benchmarks.errors import BenchmarkError

NAMES = [module.name for module in pkgutil.iter_modules(subjects.__path__)]


def main():
    names = chosen_names()
    let_openblas_choose()
    sys.stdout.reconfigure(line_buffering=True)
    print(importlib.import_module("tests.benchmarks.machine").description())
    failed = [name for name in names if not completes(name)]
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}")


def chosen_names():
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]!r}. Choose from: {', '.join(NAMES)}")
    return names or NAMES


def let_openblas_choose():
    """These settings can hold a peer to an old kernel, and OpenBLAS reads them as it loads."""
    if "numpy" in sys.modules:
        sys.exit("NumPy was loaded too early for OpenBLAS to choose its own kernel.")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)


def completes(name):
    print(f"\n== {name}")
    try:
        importlib.import_module(f"{subjects.__name__}.{name}").main()
    except BenchmarkError as error:
        print(f"FAILED: {error}")
        return False
    return True


if __name__ == "__main__":
    main()
