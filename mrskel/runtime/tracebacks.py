"""A muscle's traceback, without the frames that only carried the call there and back.

Frames are known by their file, since those from another process are rebuilt from text.
MRSKEL_FULL_TRACEBACK=1 in the environment keeps them all.
"""

import os
import re
from collections.abc import Iterator
from itertools import dropwhile
from types import FrameType, TracebackType

from mrskel.native import CompileError

_RUNTIME = re.compile(r"/mrskel/(runtime/|skeletons/base\.py|mapreduce/tasks\.py)")
_TRANSPORT = re.compile(r"/(concurrent/futures|loky|distributed|tornado)/")
_OURS = re.compile(r"/mrskel/(mapreduce|skeletons|native)/")
_COMPILED = re.compile(r"/mrskel/native/")
_LIBRARY = re.compile(r"/(site-packages|dist-packages|lib/python3[.\d]+t?|Lib)/|^<frozen")
_ENTRANCES = re.compile(
    r"/mrskel/(skeletons/base|runtime/(launch|progress|streams))\.py"
    r"|/concurrent/futures/_base\.py|/threading\.py"
)


def trim(error: BaseException, from_muscle: bool) -> None:
    """Drop the scheduler's frames, unless it is the scheduler itself that failed."""
    entries = list(_entries(error))
    if not entries or (not from_muscle and _is_in(_RUNTIME, entries[-1])):
        return
    entries = [each for each in entries if not _is_in(_RUNTIME, each)]
    entries = list(dropwhile(lambda each: _is_in(_TRANSPORT, each), entries))
    # Stock muscles, as around a mapper, go too, but only if they lead to the user's code.
    beyond = list(dropwhile(lambda each: _is_in(_OURS, each), entries))
    if isinstance(error, CompileError) or (entries and _is_in(_COMPILED, entries[-1])):
        entries = [each for each in entries if is_users(each.tb_frame)]  # compiled code has none
    _keep(error, beyond if beyond and is_users(beyond[0].tb_frame) else entries)


def hide_entrance(error: BaseException) -> None:
    """Drop the frames that `error` gained on its way out. A bare `raise` then adds none."""
    _keep(error, list(dropwhile(lambda each: _is_in(_ENTRANCES, each), _entries(error))))


def is_users(frame: FrameType) -> bool:
    """Whether `frame` is neither ours nor that of an installed library."""
    module = str(frame.f_globals.get("__name__"))
    return not module.startswith("mrskel.") and not is_library(frame.f_code.co_filename)


def is_library(file: str) -> bool:
    """Whether the file is Python's own, or was installed."""
    return bool(_LIBRARY.search(file.replace("\\", "/")))


def _entries(error: BaseException) -> Iterator[TracebackType]:
    entry = error.__traceback__
    while entry:
        yield entry
        entry = entry.tb_next


def _is_in(files: re.Pattern[str], entry: TracebackType) -> bool:
    return bool(files.search(_file(entry.tb_frame)))


def _file(frame: FrameType) -> str:
    return frame.f_code.co_filename.replace("\\", "/")


def _keep(error: BaseException, entries: list[TracebackType]) -> None:
    if os.environ.get("MRSKEL_FULL_TRACEBACK") != "1":
        chain = None
        for each in reversed(entries):
            chain = TracebackType(chain, each.tb_frame, each.tb_lasti, each.tb_lineno)
        BaseException.with_traceback(error, chain)  # a frozen dataclass refuses an assignment
