"""numba building blocks: the only home of intrinsics, addresses and atomics."""
