"""Compiler options: no GIL, no bounds checks and no reference counts."""

from numba import njit

kernel = njit(nogil=True, _nrt=False, error_model="numpy")
inline = njit(forceinline=True, _nrt=False, error_model="numpy")
