"""Times mrskel against its peers: `python -m tests.benchmarks [NAME...]`.

To add a benchmark, put a file in `subjects/` with a `main()` that calls `contest.compare`.
"""
