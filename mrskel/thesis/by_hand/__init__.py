"""Specialised numba programs on threads. Of mrskel they use only a few machine instructions."""
