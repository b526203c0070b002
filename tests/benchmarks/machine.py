"""What the figures were measured on."""

from importlib import import_module

from threadpoolctl import threadpool_info

from mrskel.measure.machine import describe_machine, version_of

CORES = describe_machine().cores
PEERS = "polars duckdb opencv-python-headless pillow scikit-learn faiss-cpu"


def description():
    versions = ", ".join(f"{name} {version_of(name)}" for name in PEERS.split())
    return f"{describe_machine()}\nPeers: {versions}\nBLAS: {blas_kernels()}"


def blas_kernels():
    """Every BLAS loaded so far. Call it again after importing a peer that brings its own."""
    import_module("scipy.linalg")  # loads NumPy's and SciPy's
    return "; ".join(
        f"{each['internal_api']} {each['version']}, kernel {each.get('architecture', 'unknown')}"
        for each in threadpool_info()
        if each["user_api"] == "blas"
    )
