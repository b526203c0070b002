"""What stops one benchmark and lets the others go on."""


class BenchmarkError(Exception):
    """An input is missing, or a contender's answer is wrong."""
