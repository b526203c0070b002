"""What the figures were measured on."""

import platform
import re
from importlib import import_module, metadata
from pathlib import Path

from loky import cpu_count
from threadpoolctl import threadpool_info

CORES = cpu_count()
PACKAGES = "mrskel numba numpy polars duckdb opencv-python-headless pillow scikit-learn faiss-cpu"


def description():
    versions = ", ".join(f"{name} {version_of(name)}" for name in PACKAGES.split())
    return (
        f"{processor()}, {CORES} cores, {platform.system()} {platform.machine()}\n"
        f"Python {platform.python_version()}, {versions}\n"
        f"BLAS: {blas_kernels()}"
    )


def processor():
    listing = Path("/proc/cpuinfo")
    found = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return found[1] if found else platform.processor() or "Unknown processor"


def version_of(package):
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "(not installed)"


def blas_kernels():
    """Every BLAS loaded so far. Call it again after importing a peer that brings its own."""
    import_module("scipy.linalg")  # loads NumPy's and SciPy's
    return "; ".join(
        f"{each['internal_api']} {each['version']}, kernel {each.get('architecture', 'unknown')}"
        for each in threadpool_info()
        if each["user_api"] == "blas"
    )
