"""Compiler options: no GIL, no bounds checks and no reference counts.

The engine's `kernel` would keep these programs in a cache that does not watch their source.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]

kernel: Compiler = njit(nogil=True, _nrt=False, error_model="numpy")
inline: Compiler = njit(forceinline=True, _nrt=False, error_model="numpy")
