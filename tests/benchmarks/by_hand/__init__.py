"""Specialised numba programs on threads, which use nothing of mrskel."""
