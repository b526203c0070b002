"""The exercises of the lessons: a module for each notebook, and in it one judge for each exercise.

The solutions are not here, but beside the notebooks, in `solutions/`.
"""
