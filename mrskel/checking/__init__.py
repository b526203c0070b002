"""`ms.check`, a second pair of eyes. Start with `verdict.py`."""

from mrskel.checking.report import Problem, Report
from mrskel.checking.verdict import check

__all__ = ["Problem", "Report", "check"]
